import type { SessionSecrets } from '../../access/secrets.ts';
import type { Secrets } from '../../contract/agent.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { RunSkill, SkillRun, SkillVersion } from '../../contract/skills.ts';
import type { Control } from '../../desktop/control.ts';
import type { Page } from '../../page/page.ts';
import { mapStrings } from '../format/template.ts';
import type { SkillLibrary } from '../library/library.ts';
import type { Replayed } from '../recording/demonstration.ts';
import { Replay } from './replay.ts';
import { RunSecrets } from './run-secrets.ts';
import { RunValues } from './run-values.ts';

export interface FinishedRun {
  run: SkillRun;
  /** The steps that were done, for a recording that is under way. */
  replayed: Replayed;
  /** Those given with the run, for an agent that goes on from it. */
  secrets: Secrets;
}

/** Runs skills in one session, one at a time. */
export class Runner {
  private running?: string;

  constructor(
    private readonly library: SkillLibrary,
    private readonly session: {
      readonly page: Page;
      readonly control: Control;
      readonly secrets: SessionSecrets;
    },
  ) {}

  /** Throws for what is wrong with the request, before the page is touched. What the page does is in the result. */
  async run(
    name: string,
    request: RunSkill,
    caller: { lendSecrets: boolean; signal: AbortSignal },
  ): Promise<FinishedRun> {
    const { page, control, secrets: sessionSecrets } = this.session;
    const version = this.choose(name, request);
    const plan = this.library.plan(version);
    const { params = {}, from_step: fromStep, timeout_ms: timeoutMs } = request;
    const given = { ...params, ...request.secrets };
    const values = new RunValues(plan, given);
    const lent = caller.lendSecrets ? sessionSecrets.list().map((secret) => secret.name) : [];
    const secrets = new RunSecrets(plan.secrets, given, sessionSecrets, lent);
    if (fromStep && fromStep > plan.steps.length)
      throw new ConiferError('invalid-field', `from_step: ${name} has only ${plan.steps.length} steps.`);
    if (this.running)
      throw new ConiferError(
        'session-busy',
        `This session is running ${this.running}. Wait, or use another session.`,
      );

    const began = performance.now();
    const takeover = new AbortController();
    const interrupt = () => takeover.abort(new ConiferError('control-not-held', 'A person took control.'));
    const signal = AbortSignal.any([caller.signal, takeover.signal]);
    control.once('change', interrupt);
    this.running = name;
    const outcome = await new Replay({ page, plan, values, secrets, fromStep, timeoutMs, signal })
      .run()
      .finally(() => {
        this.running = undefined;
        control.off('change', interrupt);
      });

    const { stopped, steps_done } = outcome;
    const outputs = mapStrings(Object.fromEntries(values.outputs), secrets.redact);
    const run: SkillRun = {
      name,
      version: version.version,
      status: stopped ? 'stopped' : 'completed',
      outputs,
      steps_done,
      steps_total: plan.steps.length,
      url: secrets.redact(outcome.url),
      duration_ms: Math.round(performance.now() - began),
      stopped: stopped && { ...stopped, message: secrets.redact(stopped.message) },
    };
    // A step whose check failed was still done, so a repair keeps it and adds what was missing.
    const unchecked = stopped?.reason === 'check_failed' ? plan.steps.slice(steps_done, stopped.step) : [];
    const steps = [
      ...plan.steps.slice((fromStep ?? 1) - 1, steps_done),
      ...unchecked.flatMap((step) => (step.action === 'wait' ? [] : { ...step, expect: undefined })),
    ];
    const open = Object.entries(params).filter(([key]) => Object.hasOwn(plan.params, key));
    const fromStart = !fromStep && stopped?.step !== 0;
    const replayed: Replayed = {
      type: 'replayed',
      name,
      plan,
      steps,
      fromStart,
      values: Object.fromEntries(open),
      outputs,
    };
    return { run, replayed, secrets: secrets.forAgent() };
  }

  private choose(name: string, { trial, version }: RunSkill): SkillVersion {
    if (!trial) return this.library.findActive(name, version);
    return this.library.find(name, version ?? this.library.versions(name).at(-1)?.version);
  }
}
