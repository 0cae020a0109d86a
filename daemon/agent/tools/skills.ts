import { z } from 'zod';
import { describeSent } from '../../contract/run-words.ts';
import { RunSkill, type SkillRun, type SkillVersion } from '../../contract/skills.ts';
import { clip } from './clip.ts';
import { defineTool, type Tool, type ToolHost } from './tool.ts';

const name = z.string().describe("An active skill's name.");

export const skillLine = ({ name, description }: SkillVersion) => `- ${name}: ${description}`;

export function describeRun(run: SkillRun): string {
  const { name, outputs, steps_total, url, stopped } = run;
  const read = Object.keys(outputs).length ? `\nOutputs: ${JSON.stringify(outputs)}` : '';
  if (!stopped)
    return `The skill ${name} did all ${steps_total} steps. ${describeSent(run)} The page is ${url}${read}`;
  const { step, item, summary, reason, message } = stopped;
  const where = `The skill ${name} stopped at step ${step} of ${steps_total}${item ? `, item ${item}` : ''} (${summary}). ${reason}: ${message}`;
  const isFinal =
    /^(dry_run|refused|value_changed|unconfirmed)$/.test(reason) || run.sent.state === 'unknown';
  if (isFinal)
    return `${where}\n${describeSent(run)} Do not send it again or in another way unless the user says so.${read}`;
  const onwards = item
    ? `from_step ${step} and from_item ${item + 1}`
    : step < steps_total && `from_step ${step + 1}`;
  const rest = onwards ? `, then call run_skill with ${onwards} for the rest` : '';
  return `${where}
${describeSent(run)} The steps before it are done; do not repeat them. Look at the page, which is ${url}, and do that step yourself if it can be done${rest}.${read}`;
}

export const skillTools = ({ skills, hasWindow }: ToolHost): Tool[] => [
  defineTool({
    name: 'list_skills',
    description: 'List the reviewed workflows that this Computer has learned.',
    input: z.strictObject({}),
    readOnly: true,
    kind: 'skill',
    title: 'List skills',
    run: () => ({ text: clip(skills.list().map(skillLine).join('\n'), 'See /skills.') || 'No skills.' }),
  }),
  defineTool({
    name: 'read_skill',
    description: "Read a skill's instructions, parameters and steps.",
    input: z.strictObject({ name }),
    readOnly: true,
    kind: 'skill',
    title: 'Read a skill',
    run({ name }) {
      const { body, params, secrets, steps, runnable } = skills.read(name);
      const plan = [
        `Parameters: ${JSON.stringify(params)}`,
        `Secrets, taken from the session's by name: ${Object.keys(secrets).join(', ') || 'none'}`,
        'What run_skill does:',
        ...steps.map(({ summary, inner = [] }, index) =>
          [`${index + 1}. ${summary}`, ...inner].join('\n   '),
        ),
      ];
      const how = runnable ? plan.join('\n') : 'It has no steps to run. Follow its instructions yourself.';
      return {
        text: clip(`${body}\n\n${how}`, `Read /skills/${name}/ with the shell.`),
        facts: { skill: { name } },
      };
    },
  }),
  ...(hasWindow ? [runSkillTool(skills)] : []),
];

const runSkillTool = (skills: ToolHost['skills']) =>
  defineTool({
    name: 'run_skill',
    description: "Run a skill's steps in the browser. It stops rather than guess, and says where.",
    input: z.strictObject({
      name,
      ...RunSkill.pick({ params: true, from_step: true, from_item: true, dry_run: true }).shape,
    }),
    kind: 'skill',
    title: 'Run a skill',
    async run({ name, ...request }, { signal }) {
      const run = await skills.run(name, request, signal);
      const data = run.stopped?.screenshot;
      return {
        text: clip(describeRun(run), 'Read the page for the rest.'),
        image: data ? { data, mediaType: 'image/png' } : undefined,
        failed: run.status === 'stopped',
        facts: { skill: { name } },
      };
    },
  });
