import type { SessionSecrets } from '../../access/secrets.ts';
import type { Secrets } from '../../contract/agent.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import type { RunSkill, SkillRun, SkillVersion } from '../../contract/skills.ts';
import type { Control } from '../../desktop/control.ts';
import type { Page } from '../../page/page.ts';
import type { Vault } from '../../vault/vault.ts';
import { flatten, isPageStep, namesIn, startOf } from '../format/step-tree.ts';
import { mapStrings, render } from '../format/template.ts';
import type { SkillLibrary } from '../library/library.ts';
import { RunOutcome } from '../outcome/run-outcome.ts';
import type { Replayed } from '../recording/demonstration.ts';
import { VaultSecrets } from '../sign-in/vault-secrets.ts';
import { replay } from './replay.ts';
import type { CommitRecord, RunObserver } from './run-observer.ts';
import { RunSecrets } from './run-secrets.ts';
import { asText, RunValues } from './run-values.ts';
import { claimOf, type SiteTurns } from './site-turns.ts';

export interface FinishedRun {
  run: SkillRun;
  /** The steps that were done, for a recording that is under way. */
  replayed: Replayed;
  /** Those given with the run, for an agent that goes on from it. */
  secrets: Secrets;
  /** It used the vault, and so ran in a window of its own. */
  wasPrivate: boolean;
  /** The step that stopped had sent something, which must not be sent again. */
  stoppedAfterSending: boolean;
  /** A dry run got as far as the example's own request. */
  wasReady: boolean;
}

export interface Caller {
  operator: boolean;
  signal: AbortSignal;
  observer?: RunObserver;
  /** The session is the run's own, so nothing in its other tabs is worth keeping. */
  fresh?: boolean;
  /** What earlier attempts of this run sent. It goes on after those that were taken. */
  earlier?: CommitRecord[];
  /** Steps to try in place of the version's own. */
  plan?: Plan;
}

export interface RunnerServices {
  library: SkillLibrary;
  vault: Vault;
  turns: SiteTurns;
  withPrivatePage<Result>(work: (page: Page) => Promise<Result>): Promise<Result>;
}

/** Runs skills in one session, one at a time. */
export class Runner {
  /** The name of the skill that is running. */
  running?: string;
  last?: FinishedRun;

  constructor(
    private readonly services: RunnerServices,
    private readonly session: {
      readonly page: Page;
      readonly control: Control;
      readonly secrets: SessionSecrets;
      picture(redact?: (text: string) => string): Promise<Buffer | undefined>;
    },
  ) {}

  /** Throws for what is wrong with the request, before the page is touched. What the page does is in the result. */
  async run(name: string, request: RunSkill, caller: Caller): Promise<FinishedRun> {
    const { library, vault, turns, withPrivatePage } = this.services;
    const { page, control } = this.session;
    const version = this.choose(name, request);
    const plan = caller.plan ?? library.plan(version);
    const { params = {}, from_step: fromStep, timeout_ms: timeoutMs } = request;
    const given = { ...params, ...request.secrets };
    const values = new RunValues(plan, given);
    const lending = { operator: caller.operator, optional: optionalSecrets(plan) };
    const secrets = new RunSecrets(
      plan.secrets,
      given,
      this.session.secrets,
      new VaultSecrets(vault),
      lending,
    );
    const wasPrivate = secrets.fromVault.size > 0;
    if (wasPrivate && (fromStep || !startOf(plan))) {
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

    const { observer } = caller;
    const began = Date.now();
    const takeover = new AbortController();
    const interrupt = () => takeover.abort(new ConiferError('control-not-held', 'A person took control.'));
    const signal = AbortSignal.any([caller.signal, takeover.signal]);
    const outcome = new RunOutcome({
      dryRun: request.dry_run ?? false,
      earlier: caller.earlier ?? [],
      store: (record) => observer?.commit(record),
      redact: (value) => mapStrings(value, secrets.redact),
    });
    const open = Object.fromEntries(
      Object.entries(params).filter(([key]) => Object.hasOwn(plan.params, key)),
    );
    const options = {
      ...{ plan, values, secrets, outcome, fromStep, timeoutMs, signal, observer },
      fromItem: fromStep && (request.from_item ?? this.itemToResume(name, fromStep, open)),
      fresh: caller.fresh ?? false,
      planOf: (skill: string) => library.plan(library.findActive(skill)),
    };
    const privately = async (page: Page) => {
      await vault.untilCodesAreFresh([...secrets.fromVault.values()], signal);
      return replay({ ...options, page });
    };
    const picture = () => this.session.picture(Object.keys(plan.secrets).length ? secrets.redact : undefined);
    observer?.began({ version: version.version, params: open });
    control.once('change', interrupt);
    this.running = name;
    const inTurn = async () => {
      const address =
        startOf(plan)?.replace(/^\{\{.*?\}\}/, (use) => render(use, values.text)) ??
        (await page.activeTab()).url;
      const claim = claimOf(plan, URL.parse(address)?.origin ?? '', params);
      return turns.during(claim, signal, () =>
        wasPrivate ? withPrivatePage(privately) : replay({ ...options, page, picture }),
      );
    };
    const { stopped, steps_done, url } = await inTurn().finally(() => {
      this.running = undefined;
      control.off('change', interrupt);
    });

    const data = mapStrings(Object.fromEntries(values.outputs), secrets.redact);
    const outputs = Object.fromEntries(Object.entries(data).map(([key, value]) => [key, asText(value)]));
    const run: SkillRun = {
      name,
      version: version.version,
      status: stopped ? 'stopped' : 'completed',
      outputs,
      data,
      ...outcome.describe(!stopped),
      steps_done,
      steps_total: plan.steps.length,
      url: secrets.redact(url),
      duration_ms: Date.now() - began,
      stopped,
    };
    // A step whose check failed was still done, so a repair keeps it and adds what was missing.
    const unchecked = stopped?.reason === 'check_failed' ? plan.steps.slice(steps_done, stopped.step) : [];
    const steps = [
      ...plan.steps.slice((fromStep ?? 1) - 1, steps_done),
      ...unchecked.flatMap((step) => (step.action === 'wait' ? [] : { ...step, expect: undefined })),
    ];
    const fromStart = !fromStep && stopped?.step !== 0;
    const replayed: Replayed = {
      type: 'replayed',
      name,
      plan,
      steps,
      fromStart,
      began,
      values: open,
      outputs,
    };
    const stoppedAfterSending = Boolean(stopped) && outcome.sentInThisStep;
    this.last = {
      run,
      replayed,
      secrets: {},
      wasPrivate,
      stoppedAfterSending,
      wasReady: outcome.gate?.wasReady ?? false,
    };
    return { ...this.last, secrets: secrets.forAgent() };
  }

  /** A run that goes on from a stop in a loop over a list leaves out the items that are done. */
  private itemToResume(name: string, step: number, values: object): number | undefined {
    const { run, replayed } = this.last ?? {};
    const looping = replayed?.plan.steps[step - 1];
    // Elements that are done may have left the page, so their count says nothing.
    const isOverElements =
      looping && 'target' in looping && looping.target && !('each' in looping && looping.each);
    const isSame =
      run?.name === name &&
      run.stopped?.step === step &&
      JSON.stringify(replayed?.values) === JSON.stringify(values);
    return isSame && !isOverElements ? run.stopped?.item : undefined;
  }

  private choose(name: string, { trial, version }: RunSkill): SkillVersion {
    const { library } = this.services;
    if (!trial) return library.findActive(name, version);
    return library.find(name, version ?? library.versions(name).at(-1)?.version);
  }
}

function optionalSecrets({ secrets, steps }: Plan): string[] {
  const required = flatten(steps).flatMap((step) =>
    step.action === 'call' ? Object.keys(secrets) : isPageStep(step) && step.optional ? [] : namesIn(step),
  );
  return Object.keys(secrets).filter((name) => !required.includes(name));
}
