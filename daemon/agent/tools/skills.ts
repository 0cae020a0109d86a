import { z } from 'zod';
import { describeSent } from '../../contract/run-words.ts';
import { type Param, ParamValue } from '../../contract/skill-steps.ts';
import { RunSkill, type SkillRun, type SkillVersion } from '../../contract/skills.ts';
import { clip } from './clip.ts';
import { defineTool, type Tool, type ToolCall, type ToolHost, type ToolResult } from './tool.ts';

const name = z.string().describe("An active skill's name.");

/** Any other stop is the decision of a person, the site or a check, which is not to be worked around. */
export const MENDABLE =
  /^(not_found|ambiguous|covered|not_ready|check_failed|dialog_open|navigation_failed|signed_out|failed)$/;

export const skillLine = ({ name, description }: SkillVersion) => `- ${name}: ${description}`;

export function describeRun(run: SkillRun): string {
  const { name, outputs, steps_total, url, stopped } = run;
  const read = Object.keys(outputs).length ? `\nOutputs: ${JSON.stringify(outputs)}` : '';
  if (!stopped)
    return `The skill ${name} did all ${steps_total} steps. ${describeSent(run)} The page is ${url}${read}`;
  const { step, item, summary, reason, message } = stopped;
  if (reason === 'dry_run')
    return `The dry run of ${name} reached its save, at step ${step}. ${message}${read}`;
  const where = `The skill ${name} stopped at step ${step} of ${steps_total}${item ? `, item ${item}` : ''} (${summary}). ${reason}: ${message}`;
  return `${where}\n${describeSent(run)} The page is ${url}\n${adviceAfter(run, stopped)}${read}`;
}

/** Going on at the next step helps only where the page is the one that the skill expects. */
function adviceAfter(
  run: SkillRun,
  { step, item, reason, belongs_on }: NonNullable<SkillRun['stopped']>,
): string {
  if (run.sent.state === 'unknown' || !MENDABLE.test(reason))
    return 'Do not send it again or in another way unless the user says so.';
  const done = step > 1 ? 'The steps before it are done; do not repeat what they sent. ' : '';
  if (reason === 'signed_out') return `${done}Sign in, and then go on.`;
  if (reason === 'navigation_failed' || belongs_on || step === 0)
    return `${done}The skill is not on the page that it needs. Running it again, also from a later step, would stop too. Do the rest by hand if you can tell where it went, and tell the user.`;
  const onwards = item
    ? `from_step ${step} and from_item ${item + 1}`
    : step < run.steps_total && `from_step ${step + 1}`;
  const rest = onwards
    ? ` If the page is then as that step would leave it, call run_skill with the same params and ${onwards}. If that stops too, finish by hand.`
    : '';
  const now =
    reason === 'check_failed'
      ? 'That step was carried out, and the page is not as expected: look before you repeat it.'
      : 'Look at the page, and do that step yourself if it can be done.';
  return done + now + rest;
}

export const skillTools = ({ skills, hasWindow }: ToolHost): Tool[] => [
  defineTool({
    name: 'list_skills',
    description: 'List the reviewed workflows that this Computer has learned.',
    input: z.strictObject({}),
    readOnly: true,
    local: true,
    kind: 'skill',
    title: 'List skills',
    run: () => ({ text: clip(skills.list().map(skillLine).join('\n'), 'See /skills.') || 'No skills.' }),
  }),
  defineTool({
    name: 'read_skill',
    description: "Read a skill's instructions, parameters and steps.",
    input: z.strictObject({ name }),
    readOnly: true,
    local: true,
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

async function runSkill(
  skills: ToolHost['skills'],
  name: string,
  request: RunSkill,
  call: ToolCall,
): Promise<ToolResult> {
  const run = await skills.run(name, request, call);
  const failed = run.stopped !== undefined && run.stopped.reason !== 'dry_run';
  const data = failed && run.stopped?.screenshot;
  return {
    text: clip(describeRun(run), 'Read the page for the rest.'),
    image: data ? { data, mediaType: 'image/png' } : undefined,
    failed,
    reason: failed
      ? `it stopped at step ${run.stopped?.step}: ${run.stopped?.reason.replaceAll('_', ' ')}`
      : undefined,
    facts: { skill: { name } },
  };
}

const runSkillTool = (skills: ToolHost['skills']) =>
  defineTool({
    name: 'run_skill',
    description:
      "Run an active skill's steps, or with dry_run try it or your draft without saving. It stops rather than guess.",
    input: z.strictObject({
      name,
      ...RunSkill.pick({ params: true, from_step: true, from_item: true, dry_run: true }).shape,
    }),
    kind: 'skill',
    title: 'Run a skill',
    run: ({ name, ...request }, call) => runSkill(skills, name, request, call),
  });

const MOST_TYPED = 20;

export const toolNameOf = ({ name }: SkillVersion) => `skill_${name.replaceAll('-', '_')}`;

/** The skills that get a tool of their own. Providers refuse a whole request for one name beyond these limits. */
export const typedSkills = (skills: SkillVersion[]) =>
  skills
    .filter(
      (skill) =>
        skill.runnable &&
        [toolNameOf(skill), ...Object.keys(skill.params)].every((name) => /^\w{1,64}$/.test(name)),
    )
    .slice(0, MOST_TYPED);

function schemaOf({ type, description, choices, example }: Param): object {
  const form = { date: 'YYYY-MM-DD', time: 'HH:MM', file: 'A path in the working directory.' }[
    type as string
  ];
  const said =
    description ??
    form ??
    (example === undefined || choices ? undefined : `Such as ${JSON.stringify(example).slice(0, 60)}`);
  const one = {
    type: type === 'number' || type === 'boolean' ? type : 'string',
    enum: type === 'number' ? undefined : choices,
  };
  return { ...(type === 'list' ? { type: 'array', items: one } : one), description: said };
}

export const typedSkillTools = ({ skills }: ToolHost): Tool[] =>
  typedSkills(skills.list()).map((skill) => {
    const params = Object.entries(skill.params);
    return defineTool({
      name: toolNameOf(skill),
      description: `Run the skill ${skill.name}: ${skill.description}`,
      // The run checks the values, and names what is wrong with each.
      input: z.strictObject(Object.fromEntries(params.map(([name]) => [name, ParamValue.optional()]))),
      schema: {
        type: 'object',
        properties: Object.fromEntries(params.map(([name, param]) => [name, schemaOf(param)])),
        required: params.flatMap(([name, param]) =>
          param.optional || param.default !== undefined ? [] : name,
        ),
      },
      kind: 'skill',
      title: 'Run a skill',
      run: (values, call) => runSkill(skills, skill.name, { params: values as RunSkill['params'] }, call),
    });
  });
