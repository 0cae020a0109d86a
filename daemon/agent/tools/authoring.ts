// From one example to a batch: record, ask for activation, and run the rows without a model.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { MIB } from '../../contract/config/limits.ts';
import { ConiferError } from '../../contract/errors.ts';
import { FilePath } from '../../contract/files.ts';
import { describeCounts } from '../../contract/run-words.ts';
import { FinishRecording, type Skill } from '../../contract/skills.ts';
import { NOT_ALLOWED } from '../changes/approvals.ts';
import { defineTool, type Tool, type ToolCall, type ToolHost, withPatience } from './tool.ts';

const LARGEST_BATCH_MIB = 32;

const describeDraft = ({ name, version, params, steps, warnings }: Skill) =>
  [
    `Saved as version ${version} of ${name}, a draft. Parameters: ${Object.keys(params).join(', ') || 'none'}.`,
    ...steps.map(({ summary }, index) => `${index + 1}. ${summary}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
    'Try it with run_skill, dry_run and other values. Then call request_activation.',
  ].join('\n');

async function followBatch({ batches, files }: ToolHost, id: string, call: ToolCall) {
  const batch = await batches.follow(id, call);
  const { skill, state, rows, reason = '' } = batch;
  const said =
    `The batch ${id} of ${skill}, with ${rows} rows, ${state === 'ended' ? 'has' : 'is'} ${state}: ${describeCounts(batch)}. ${reason}`.trim();
  const facts = { skill: { name: skill } };
  if (state === 'running') return { text: `${said}\nCall run_batch with its id to wait on.`, facts };
  const { relative_path } = await files.write(
    `batch-${id.slice(0, 8)}.csv`,
    Readable.from(await batches.results(id)),
  );
  const failed = batches.note(batch);
  return { text: `${said}\nEach row's result is in ${relative_path}.`, facts, failed };
}

export const authoringTools = (host: ToolHost): Tool[] => [
  defineTool({
    name: 'start_recording',
    description:
      'Start recording page actions as a skill, which repeats them without a model. Do one example, from opening its page.',
    input: z.strictObject({}),
    additive: true,
    local: true,
    kind: 'skill',
    title: 'Start recording a skill',
    run() {
      host.skills.startRecording();
      return { text: 'Recording. Do the task once with the page tools, and then call finish_recording.' };
    },
  }),
  defineTool({
    name: 'finish_recording',
    description:
      'Save the recording as a draft, named like add-contact. params has the values of the example by name; each becomes a parameter.',
    input: FinishRecording,
    additive: true,
    local: true,
    kind: 'skill',
    title: 'Save the recording',
    async run(input, { signal }) {
      const draft = await host.skills.finishRecording(input, signal);
      return { text: describeDraft(draft), facts: { skill: { name: draft.name } } };
    },
  }),
  defineTool({
    name: 'request_activation',
    description: 'Have a person review and activate your draft, and wait for that.',
    input: z.strictObject({ name: z.string().describe('A draft that this session recorded.') }),
    additive: true,
    local: true,
    kind: 'tool',
    title: 'Ask to activate a skill',
    async run({ name }, call) {
      const ending = await withPatience(host.skills.requestActivation(name, call), call);
      const facts = { skill: { name } };
      if (!ending)
        return { text: 'Nobody has decided yet. Tell the user, and call this again to wait on.', facts };
      const refusal = NOT_ALLOWED[ending];
      return { text: refusal ?? `${name} is active.`, failed: refusal !== undefined, facts };
    },
  }),
  defineTool({
    name: 'run_batch',
    description:
      'Run an active skill for each row of a CSV or xlsx file whose header names its parameters, and wait for the results. Leave out the row that you did as the example. With id alone, wait on.',
    input: z.strictObject({
      name: z.string().optional().describe("An active skill's name."),
      file: FilePath.optional().describe('CSV, xlsx or JSON lines, in the working directory.'),
      dry_run: z.boolean().optional().describe('Try each row without saving.'),
      id: z.string().optional().describe('Of a batch that was started before.'),
    }),
    kind: 'tool',
    title: 'Run a batch',
    async run({ name, file, dry_run, id }, call) {
      if (id) return followBatch(host, id, call);
      if (!name || !file)
        throw new ConiferError('invalid-field', 'Give name and file, or the id of a batch.');
      const { size, stream, name: filename } = await host.files.read(file);
      if (size > LARGEST_BATCH_MIB * MIB) {
        stream.destroy();
        throw new ConiferError('file-too-large', `The file is over ${LARGEST_BATCH_MIB} MiB. Split it.`);
      }
      const started = await host.batches.start(
        { skill: name, filename, content: (await buffer(stream)).toString('base64'), dry_run },
        call,
      );
      return followBatch(host, started.id, call);
    },
  }),
];
