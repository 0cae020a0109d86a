import { z } from 'zod';
import { SessionSecrets } from '../../access/secrets.ts';
import { ConiferError } from '../../contract/errors.ts';
import { Plan } from '../../contract/skill-steps.ts';
import type { LearnRequest, RefineRequest, Skill, SkillRun } from '../../contract/skills.ts';
import type { Page } from '../../page/page.ts';
import {
  readFolder,
  readScaffold,
  SKILL_FILE,
  textOf,
  withTexts,
  writeSkillMd,
} from '../format/skill-folder.ts';
import { stepSummary } from '../format/step-summary.ts';
import { isPageStep } from '../format/step-tree.ts';
import { outputsOf, STEPS_FILE, writePlan } from '../format/steps-file.ts';
import { mapStrings, usesIn } from '../format/template.ts';
import type { SkillLibrary } from '../library/library.ts';
import type { Demonstration } from '../recording/demonstration.ts';
import type { ExamplePictures } from '../recording/example-pictures.ts';
import { SHORTEST_SEARCHED } from '../recording/redact.ts';
import { planFrom } from './build-plan.ts';
import { checkExample } from './check-example.ts';
import { type DraftProgress, NoDraft } from './draft-jobs.ts';
import { mergePlans } from './merge-plans.ts';
import { skillNameFor } from './names.ts';
import type { SkillWriter } from './skill-writer.ts';

const REFINE_ATTEMPTS = 3;

export interface Brief extends LearnRequest {
  goal: string;
  origin: string;
  clarifications?: unknown;
}

/** Makes drafts. Steps come from the recording alone; a model, if there is one, adds prose and drops detours. */
export class Drafter {
  constructor(
    private readonly library: SkillLibrary,
    private readonly secrets: SessionSecrets,
    private readonly writer: () => SkillWriter | undefined,
    private readonly pictures: ExamplePictures,
    private readonly page: () => Page,
  ) {}

  async fromDemonstration(
    demonstration: Demonstration,
    brief: Brief,
    progress: DraftProgress,
  ): Promise<Skill> {
    const drafted = this.planFor(demonstration, brief);
    await checkExample(drafted, this.page(), progress.signal);
    let { plan, warnings, sources } = drafted;
    for (const param of (brief.optional ?? []).flatMap((name) => plan.params[name] ?? []))
      param.optional = true;
    progress.say(`Found ${plan.steps.length} steps and ${Object.keys(plan.params).length} parameters.`);
    // A goal often quotes the password that was then typed.
    const typed = new SessionSecrets();
    for (const value of demonstration.secretValues)
      if (value.trim().length >= SHORTEST_SEARCHED) typed.conceal(value);
    const goal = typed.redact(this.withoutSecrets(brief, plan));
    if (brief.merge) return this.merge(brief, { plan, warnings }, goal);
    const { front: given, prose: givenProse } = readScaffold(brief.scaffold);
    const polished = await this.polish(plan, { ...brief, goal }, progress).catch((error) => {
      if (error instanceof NoDraft || progress.signal.aborted) throw error;
      warnings.push(`The model could not write the prose, so it is plain: ${error.message}`);
    });
    if (polished) plan = withoutDetours(plan, polished.detours, warnings);
    const name = brief.name ?? given.name ?? this.nameFor(goal, plan);
    const description = typed
      .redact(brief.description ?? polished?.description ?? given.description ?? goal)
      .slice(0, 1024);
    const prose = polished?.instructions ?? (givenProse || plainProse(name, description, plan));
    const files = withTexts(new Map(), writeSkillMd({ ...given, name, description }, prose), writePlan(plan));
    progress.signal.throwIfAborted();
    const draft = this.library.add({ files, origin: brief.origin, reason: goal.slice(0, 2000), warnings });
    for (const { step, logic, action } of sources) {
      const jpeg = action && (await this.pictures.of(action));
      // A picture is a help, and no reason to lose the draft.
      if (jpeg?.length)
        await this.library.pictures.save(draft.name, stepSummary(logic ?? step), jpeg).catch(() => {});
    }
    return this.library.open(this.library.find(draft.name, draft.version));
  }

  private merge(
    { name, origin }: Brief,
    { plan, warnings }: { plan: Plan; warnings: string[] },
    goal: string,
  ): Skill {
    if (!name) throw new NoDraft('not_reusable', 'A second example needs the name of its skill.');
    const old = this.library.find(name, this.library.versions(name).at(-1)?.version);
    const steps = writePlan(mergePlans(this.library.plan(old), plan, warnings));
    const files = this.library.files(old);
    const reason = `Version ${old.version}, with a second example: ${goal}`.slice(0, 2000);
    return this.library.add({
      files: withTexts(files, textOf(files, SKILL_FILE) ?? '', steps),
      origin,
      reason,
      warnings,
    });
  }

  /** Only the same goal makes a new version of a skill. Another that begins with the same words is another skill. */
  private nameFor(goal: string, { start, steps }: Plan): string {
    const last = steps.filter(isPageStep).findLast((step) => step.action === 'click');
    const others = `${URL.parse(start ?? '')?.hostname.replace(/^www\.|\.\w+$/g, '') ?? ''} ${last?.target.name ?? 'task'}`;
    const isTaken = (name: string) => {
      const versions = this.library.versions().filter((version) => version.name === name);
      return versions.length > 0 && !versions.some(({ reason }) => reason === goal.slice(0, 2000));
    };
    return skillNameFor(goal, others, isTaken);
  }

  /** The version that stopped, with what the agent or a person did in place of the steps that failed. */
  repair(
    { actions, ...rest }: Demonstration,
    { name, version, stopped }: SkillRun,
    origin = 'repair',
  ): Skill | undefined {
    const first = actions.findIndex((action) => action.type === 'replayed' && action.name === name);
    const since = actions.slice(first);
    if (since.every(({ type }) => type === 'replayed')) return undefined;
    const { plan, warnings } = this.planFor({ ...rest, actions: since }, {});
    const old = this.library.files(this.library.find(name, version));
    const files = withTexts(old, textOf(old, SKILL_FILE) ?? '', writePlan(plan));
    const reason = `Version ${version} stopped at step ${stopped?.step}. ${stopped?.message}`;
    return this.library.add({ files, origin, reason, warnings });
  }

  /** Refuses at once what can't work, and otherwise gives the work to do. */
  refinement({ name, version, guidance }: RefineRequest): (progress: DraftProgress) => Promise<Skill> {
    const old = this.library.find(name, version);
    const writer = this.writer();
    if (!writer) {
      const advice = 'Set one under "agent" in the config, or export the skill, edit it and import it.';
      throw new ConiferError('action-not-implemented', `Refining needs a model. ${advice}`);
    }
    const stepsSchema = JSON.stringify(z.toJSONSchema(Plan, { io: 'input', reused: 'ref' }));
    const reason = this.secrets.redact(guidance);
    let files = this.library.files(old);
    return async (progress) => {
      for (let attempt = 1, mistake: string | undefined; ; attempt++) {
        progress.say(mistake ? 'Asking the model to mend a mistake.' : 'Asking the model for the change.');
        const texts = { skillMd: textOf(files, SKILL_FILE) ?? '', stepsYaml: textOf(files, STEPS_FILE) };
        const answer = await writer.refine(
          { ...texts, guidance: reason, stepsSchema, mistake },
          progress.signal,
        );
        progress.spend(answer.usage);
        progress.signal.throwIfAborted();
        files = withTexts(files, answer.skillMd, answer.stepsYaml);
        try {
          readFolder(files, name);
        } catch (error) {
          if (attempt === REFINE_ATTEMPTS || !(error instanceof ConiferError)) throw error;
          mistake = error.message;
          continue;
        }
        return this.library.add({
          files,
          name,
          origin: 'refine',
          reason: reason.slice(0, 2000),
          tainted: old.tainted,
        });
      }
    };
  }

  private planFor(demonstration: Demonstration, { params = {} }: LearnRequest) {
    const made = planFrom(
      demonstration,
      params,
      (text) => this.secrets.holds(text),
      undefined,
      (origin) => this.library.readsOf(origin),
    );
    if (made.plan.steps.length) return made;
    throw new NoDraft('not_reusable', 'Nothing was done on a page, so there are no steps to keep.');
  }

  private withoutSecrets({ goal, params = {} }: Brief, plan: Plan): string {
    const named = Object.entries(params).filter(
      ([name, value]) => Object.hasOwn(plan.secrets, name) && value !== '',
    );
    const general = named.reduce((text, [name, value]) => text.replaceAll(String(value), `<${name}>`), goal);
    return this.secrets.redact(general);
  }

  private async polish(plan: Plan, brief: Brief, progress: DraftProgress) {
    const { goal, clarifications, scaffold, origin, description } = brief;
    // Whoever finishes a recording waits for the draft, and has described it already.
    const writer = origin === 'record' && description ? undefined : this.writer();
    if (!writer) return undefined;
    progress.say('Asking the model to write it up.');
    const request = {
      goal,
      steps: plan.steps.map(stepSummary),
      params: Object.keys(plan.params),
      clarifications,
      scaffold,
    };
    const polished = await writer.polish(
      mapStrings(request, (text) => this.secrets.redact(text)),
      progress.signal,
    );
    progress.spend(polished.usage);
    if (!polished.questions?.length) return polished;
    const summary = `${polished.questions.join(' ')} Ask again with the answers in "clarifications".`;
    throw new NoDraft('clarification_requested', summary, polished.questions);
  }
}

const withoutChecks = (key: string, value: unknown) =>
  key === 'commit' || key === 'expect' ? undefined : value;

/** A model's word is taken only as far as every parameter and every value that is read stays in use. */
function withoutDetours(plan: Plan, detours: number[], warnings: string[]): Plan {
  const namesIn = (steps: unknown[]) =>
    new Set(usesIn(JSON.stringify([plan.start, steps], withoutChecks)).map(({ name }) => name));
  const needed = namesIn(plan.steps);
  let steps = plan.steps;
  for (const [index, step] of plan.steps.entries()) {
    const rest = steps.filter((other) => other !== step);
    const harmless =
      rest.length && namesIn(rest).size === needed.size && !(step.action === 'read' && needed.has(step.as));
    if (
      !detours.includes(index + 1) ||
      !harmless ||
      !isPageStep(step) ||
      (step.commit && !rest.some((other) => isPageStep(other) && other.commit))
    )
      continue;
    steps = rest;
    warnings.push(`The model dropped this as a detour: ${stepSummary(step)}.`);
  }
  return { ...plan, steps };
}

function plainProse(name: string, description: string, plan: Plan): string {
  const list = (title: string, items: string[]) => (items.length ? `## ${title}\n\n${items.join('\n')}` : '');
  const params = Object.entries(plan.params).map(([param, { type }]) => `- \`${param}\` (${type})`);
  const secrets = Object.keys(plan.secrets).map((secret) => `- \`${secret}\` (secret)`);
  const sections = [
    `# ${name}`,
    description,
    list('Parameters', [...params, ...secrets]),
    list(
      'Outputs',
      outputsOf(plan).map((output) => `- \`${output}\``),
    ),
    `Run this skill to have its steps replayed. They are in \`${STEPS_FILE}\`.`,
  ];
  return sections.filter(Boolean).join('\n\n');
}
