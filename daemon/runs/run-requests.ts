// What a caller can ask of one stored run.
import { ConiferError } from '../contract/errors.ts';
import type { RetryRun, StartRun } from '../contract/runs.ts';
import type { AnyStep, ParamValue, Plan } from '../contract/skill-steps.ts';
import { flatten, isPageStep } from '../skills/format/step-tree.ts';
import { usesIn } from '../skills/format/template.ts';
import { commitOf } from '../skills/outcome/request-kinds.ts';
import { RunValues } from '../skills/replay/run-values.ts';
import { acceptedPlan, chooseSkill, planOf } from './choose-skill.ts';
import type { RunParts } from './parts.ts';
import type { Queue } from './queue.ts';
import { plainValue } from './rows/identity.ts';
import { canGoOn, digestOf, isOver, keyReused, type StoredRun, sentBy } from './run-store.ts';

const conflict = (message: string) => new ConiferError('run-conflict', message);

function apart(plan: Plan, values: Record<string, ParamValue>) {
  new RunValues(plan, values);
  const given = Object.entries(values);
  const isSecret = ([name]: [string, unknown]) => Object.hasOwn(plan.secrets, name);
  return {
    params: Object.fromEntries(given.filter((entry) => !isSecret(entry))),
    secrets: Object.fromEntries(given.filter(isSecret).map(([name, value]) => [name, String(value)])),
  };
}

function differs(plan: Plan, name: string, ...both: StoredRun['params'][]): boolean {
  const param = plan.params[name];
  return new Set(both.map((values) => param && plainValue(param, values?.[name] ?? param.default))).size > 1;
}

/** A parameter that is to change, though a step that no retry repeats has used it. */
function takenButChanged(plan: Plan, run: StoredRun, params: Record<string, ParamValue>): string | undefined {
  const last = run.internal.commits?.findLast(({ state, repeatable }) => state === 'taken' && !repeatable);
  if (!last) return undefined;
  return usesIn(JSON.stringify([plan.start, plan.steps.slice(0, last.step)]))
    .map(({ name }) => name)
    .find((name) => differs(plan, name, params, run.params));
}

export class RunRequests {
  constructor(
    private readonly parts: RunParts,
    private readonly queue: Queue,
  ) {}

  /** Throws for what is wrong with a request. Gives what is to be stored of it, and its secrets apart. */
  check(request: StartRun) {
    const { session } = request;
    if ('goal' in request)
      return { fields: { kind: 'agent', goal: request.goal, session } as const, secrets: {} };
    const { plan, version } = chooseSkill(this.parts.computer, request, !session);
    const { params, secrets } = apart(plan, { ...request.params, ...request.secrets });
    const { skill, dry_run } = request;
    return {
      fields: { kind: 'skill', skill, version: version.version, params, dry_run, session } as const,
      secrets,
    };
  }

  start(
    request: StartRun,
    { key, schedule, givesRows }: { key?: string; schedule?: string; givesRows?: boolean } = {},
  ): StoredRun {
    const { store } = this.parts;
    const { fields, secrets } = this.check(request);
    const digest = digestOf({ ...fields, version: undefined });
    const earlier = store.withKey(key);
    if (earlier && earlier.internal.digest !== digest) throw keyReused();
    if (earlier) return earlier;
    const { trial, timeout_ms } = 'skill' in request ? request : { trial: undefined, timeout_ms: undefined };
    const hasSecrets = Object.keys(secrets).length > 0;
    const internal = { movable: !request.session, trial, timeout_ms, digest, hasSecrets, givesRows };
    const run = store.db.durably(() => store.add({ ...fields, state: 'queued', schedule, internal }, key));
    if (hasSecrets) this.queue.secrets.set(run.id, secrets);
    this.queue.advance();
    return store.get(run.id);
  }

  async cancel(id: string): Promise<void> {
    const { computer, store, executor } = this.parts;
    const run = store.get(id);
    if (run.kind === 'mcp') throw conflict('An MCP client is not canceled from here. End its session.');
    if (await executor.cancel(id)) return;
    if (run.turn_id) return void computer.sessions.find(run.session ?? '')?.agent.cancel(run.turn_id);
    if (!isOver(run)) store.db.durably(() => store.abandon(run, 'canceled'));
    this.queue.advance();
  }

  dismiss(id: string): StoredRun {
    const { store } = this.parts;
    const run = store.get(id);
    if (!isOver(run)) throw conflict('It has not ended.');
    return store.update(run, { dismissed: true });
  }

  /** A person has looked at the site. */
  resolve(id: string, outcome: 'completed' | 'not_sent'): StoredRun {
    const { store } = this.parts;
    const run = store.get(id);
    const isThere = outcome === 'completed';
    if (isThere && run.state === 'stopped' && run.sent?.state === 'committed') {
      const reason = 'A person has finished it.';
      return store.db.durably(() => store.resolve(run, 'completed', { reason, stop_reason: undefined }));
    }
    if (run.state !== 'unknown')
      throw conflict(
        `Only a run that is unknown, or has stopped after sending a part, needs resolving. This one is ${run.state}.`,
      );
    const left = isThere ? this.commitLeft(run) : undefined;
    run.internal.commits = run.internal.commits?.map((commit) =>
      commit.state === 'sending'
        ? { ...commit, state: isThere ? 'taken' : 'refused', repeatable: undefined }
        : commit,
    );
    const { commits, through_step } = run.internal.commits ? sentBy(run) : (run.sent ?? sentBy(run));
    const sent = {
      state: isThere || commits ? 'committed' : 'nothing',
      commits: commits || Number(isThere),
      through_step,
    } as const;
    const reason = isThere
      ? 'A person found it on the site.'
      : 'A person found that the site does not have it.';
    const rest = left
      ? ` The run had not finished step ${left}, which also changes the site. Finish it by hand or with from_step, and then resolve it again.`
      : '';
    const state = isThere && !left ? 'completed' : 'stopped';
    return store.db.durably(() => store.resolve(run, state, { reason: reason + rest, sent }));
  }

  /** The next step that commits, after the request in doubt. To find that request on the site says nothing of it. */
  private commitLeft(run: StoredRun): number | undefined {
    const open = run.internal.commits?.findLast(({ state }) => state === 'sending');
    if (!open) return undefined;
    // A loop may have had more items.
    const done = open.item === undefined ? open.step : open.step - 1;
    const commits = (step: AnyStep) => flatten([step]).filter(isPageStep).some(commitOf);
    const next = planOf(this.parts.computer, run)?.steps.slice(done).findIndex(commits) ?? -1;
    return next < 0 ? undefined : done + next + 1;
  }

  /** Queues a run again, with its values corrected. It goes on after what the site has of it. */
  retry(id: string, { params: corrected, again, secrets: given }: RetryRun): StoredRun {
    const { computer, store, batches } = this.parts;
    const run = store.get(id);
    const batch = run.batch_id ? batches.get(run.batch_id) : undefined;
    const owner = batch?.id ?? id;
    const states = ['stopped', 'unknown', 'canceled', ...(again ? ['skipped'] : [])];
    if (run.kind !== 'skill' || !run.version || !states.includes(run.state))
      throw conflict(
        `Only a skill's run that stopped, is unknown or was canceled can be retried. This one is ${run.state}.`,
      );
    if (!canGoOn(run))
      throw conflict(
        'It has no record of what it sent. Look at the site, and resolve it or start a new run.',
      );
    if (batch?.state === 'canceled' && !batch.ended_at)
      throw conflict('Its batch is being canceled. Try again.');
    if (!run.internal.movable) computer.sessions.get(run.session ?? '');

    const plan = acceptedPlan(computer, { ...run, trial: run.internal.trial });
    const values = Object.entries({ ...run.params, ...corrected, ...given }).filter(
      ([name, value]) =>
        value !== '' || corrected?.[name] === undefined || batch?.allow_empty?.includes(name),
    );
    const { params, secrets } = apart(plan, Object.fromEntries(values));
    const before = run.internal.identity;
    const { digest, subject } = this.parts.doneRows.identifier(run.skill, plan)(params);
    const isChanged = Object.keys(plan.params).some((name) => differs(plan, name, params, run.params));
    if (isChanged && run.state === 'unknown')
      throw conflict('The site may have it with the old values. Look there and resolve it, then correct it.');
    if (run.internal.problem && !corrected)
      throw new ConiferError('invalid-field', `Correct it first. ${run.internal.problem}`);
    // A bad cell gave no value, so its parameter would take its default.
    const unread = Object.entries(batch?.file.mapping ?? {}).find(
      ([name, column]) =>
        run.internal.problem &&
        column &&
        run.internal.cells?.[batch?.file.columns.indexOf(column) ?? -1] &&
        (params[name] ?? corrected?.[name]) === undefined,
    );
    if (unread) throw new ConiferError('invalid-field', `Correct ${unread[0]} too. ${run.internal.problem}`);
    const taken = takenButChanged(plan, run, params);
    if (taken)
      throw conflict(
        `The site has taken a part of it with the old ${taken}, and a retry goes on after that part. Leave ${taken} as it was, and change it on the site.`,
      );
    if (Object.keys(secrets).length) this.queue.secrets.set(owner, secrets);
    if ((batch?.file ?? run.internal).hasSecrets && !this.queue.secrets.has(owner))
      throw new ConiferError('invalid-field', 'Its secrets are no longer held. Give them again.');

    const identity = before && {
      ...before,
      digest,
      // The digest of a row with a bad cell lacks that cell, and so is another row's.
      ...(isChanged &&
        !before.written &&
        !run.internal.problem && {
          written: `${before.digest} ${before.nth}`,
          writtenKey: before.key?.value,
        }),
      contents: isChanged ? undefined : before.contents,
      subject,
      nth: isChanged && !before.key ? store.countLike(run, digest) + 1 : before.nth,
    };
    const cells = { ...run.internal.cells };
    for (const [name, value] of Object.entries(corrected ?? {})) {
      const column = batch?.file.mapping?.[name] ?? name;
      if (batch?.file.columns.includes(column)) cells[batch.file.columns.indexOf(column)] = `${value}`;
      const param = plan.params[name];
      if (param && identity?.key && batch?.key && [name, column].includes(batch.key))
        identity.key = { ...identity.key, value: plainValue(param, value) };
    }
    store.db.durably(() => {
      store.requeue(
        run,
        { params },
        { identity, cells, again, problem: undefined, signIns: 0, downSince: undefined },
      );
      if (batch?.ended_at)
        batches.save(batch.id, { state: 'running', reason: undefined, ended_at: undefined });
    });
    this.queue.advance();
    return store.get(id);
  }
}
