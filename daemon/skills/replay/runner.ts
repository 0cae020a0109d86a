import type { SessionSecrets } from '../../access/secrets.ts';
import type { Secrets } from '../../contract/agent.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { RunSkill, SkillRun, SkillVersion } from '../../contract/skills.ts';
import type { Control } from '../../desktop/control.ts';
import type { Page } from '../../page/page.ts';
import type { Vault } from '../../vault/vault.ts';
import { mapStrings } from '../format/template.ts';
import type { SkillLibrary } from '../library/library.ts';
import type { Replayed } from '../recording/demonstration.ts';
import { VaultSecrets } from '../sign-in/vault-secrets.ts';
import { Replay } from './replay.ts';
import { RunSecrets } from './run-secrets.ts';
import { RunValues } from './run-values.ts';

export interface FinishedRun {
  run: SkillRun;
  /** The steps that were done, for a recording that is under way. */
  replayed: Replayed;
  /** Those given with the run, for an agent that goes on from it. */
  secrets: Secrets;
  /** It used the vault, and so ran in a window of its own. */
  wasPrivate: boolean;
}

export interface RunnerServices {
  library: SkillLibrary;
  vault: Vault;
  withPrivatePage<Result>(work: (page: Page) => Promise<Result>): Promise<Result>;
}

/** Runs skills in one session, one at a time. */
export class Runner {
  private running?: string;

  constructor(
    private readonly services: RunnerServices,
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
    const { library, vault, withPrivatePage } = this.services;
    const plan = library.plan(version);
    const { params = {}, from_step: fromStep, timeout_ms: timeoutMs } = request;
    const given = { ...params, ...request.secrets };
    const values = new RunValues(plan, given);
    const secrets = new RunSecrets(plan.secrets, given, sessionSecrets, new VaultSecrets(vault), {
      operator: caller.lendSecrets,
    });
    const wasPrivate = secrets.fromVault.size > 0;
    if (wasPrivate && (fromStep || !(plan.start || plan.steps[0]?.action === 'open'))) {
      const message = `${name} uses the vault, so it runs in a new window: it needs a start address, and takes no from_step.`;
      throw new ConiferError('invalid-field', message);
    }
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
    const replay = (page: Page) =>
      new Replay({ page, plan, values, secrets, fromStep, timeoutMs, signal }).run();
    const privately = async (page: Page) => {
      await vault.untilCodesAreFresh([...secrets.fromVault.values()], signal);
      return replay(page);
    };
    const outcome = await (wasPrivate ? withPrivatePage(privately) : replay(page)).finally(() => {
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
    return { run, replayed, secrets: secrets.forAgent(), wasPrivate };
  }

  private choose(name: string, { trial, version }: RunSkill): SkillVersion {
    const { library } = this.services;
    if (!trial) return library.findActive(name, version);
    return library.find(name, version ?? library.versions(name).at(-1)?.version);
  }
}
