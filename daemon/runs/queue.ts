import { once } from 'node:events';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { StartRun } from '../contract/runs.ts';
import type { RunSkill } from '../contract/skills.ts';
import { RunValues } from '../skills/replay/run-values.ts';
import type { Activity } from './activity.ts';
import { chooseSkill } from './choose-skill.ts';
import type { Executor } from './executor.ts';
import { digestOf, isOver, keyReused, type RunStore, type StoredRun } from './run-store.ts';

const MOST_AT_ONCE = 4;

/** The runs of no batch. They begin in their order, a few at a time, while the Computer runs. */
export class Queue {
  private readonly secrets = new Map<string, RunSkill['secrets']>();
  private readonly active = new Map<string, StoredRun>();
  private closed = false;

  constructor(
    private readonly computer: Computer,
    private readonly store: RunStore,
    private readonly executor: Executor,
    private readonly activity: Activity,
  ) {}

  /** Throws for what is wrong with a request. Gives what is to be stored of it, and its secrets apart. */
  check(request: StartRun) {
    const { session } = request;
    if ('goal' in request)
      return { fields: { kind: 'agent', goal: request.goal, session } as const, secrets: {} };
    const { plan, version } = chooseSkill(this.computer, request, !session);
    new RunValues(plan, { ...request.params, ...request.secrets });
    const given = Object.entries({ ...request.params, ...request.secrets });
    const isSecret = ([name]: [string, unknown]) => Object.hasOwn(plan.secrets, name);
    const params = Object.fromEntries(given.filter((entry) => !isSecret(entry)));
    const secrets = Object.fromEntries(given.filter(isSecret).map(([name, value]) => [name, String(value)]));
    const fields = {
      kind: 'skill',
      skill: request.skill,
      version: version.version,
      params,
      dry_run: request.dry_run,
      session,
    } as const;
    return { fields, secrets };
  }

  add(request: StartRun, { key, schedule }: { key?: string; schedule?: string } = {}): StoredRun {
    const { fields, secrets } = this.check(request);
    const digest = digestOf({ ...fields, version: undefined });
    const earlier = this.store.withKey(key);
    if (earlier && earlier.internal.digest !== digest) throw keyReused();
    if (earlier) return earlier;
    const { trial, timeout_ms } = 'skill' in request ? request : { trial: undefined, timeout_ms: undefined };
    const internal = {
      movable: !request.session,
      trial,
      timeout_ms,
      digest,
      hasSecrets: Object.keys(secrets).length > 0,
    };
    const run = this.store.db.durably(() =>
      this.store.add({ ...fields, state: 'queued', schedule, internal }, key),
    );
    this.secrets.set(run.id, secrets);
    this.advance();
    return this.store.get(run.id);
  }

  async cancel(run: StoredRun): Promise<void> {
    if (run.kind === 'mcp')
      throw new ConiferError('run-conflict', 'An MCP client is not canceled from here. End its session.');
    if (await this.executor.cancel(run.id)) return;
    if (run.turn_id) return void this.computer.sessions.find(run.session ?? '')?.agent.cancel(run.turn_id);
    if (!isOver(run)) this.store.db.durably(() => this.store.end(this.active.get(run.id) ?? run, 'canceled'));
  }

  /** Starts what can be started. */
  advance(): void {
    while (!this.closed && this.computer.state === 'running' && this.active.size < MOST_AT_ONCE) {
      const run = this.store.next(null);
      // A session does one thing at a time.
      if (!run || [...this.active.values()].some(({ session }) => session && session === run.session)) return;
      this.active.set(run.id, this.store.update(run, { state: 'running' }));
      this.carryOut(run)
        .then(() => {
          this.active.delete(run.id);
          if (run.state !== 'queued') this.secrets.delete(run.id);
          this.advance();
        })
        .catch((err) => this.computer.log.error({ err }, "a run's record was not kept"));
    }
  }

  close(): void {
    this.closed = true;
  }

  private async carryOut(run: StoredRun): Promise<void> {
    const { sessions } = this.computer;
    const { movable, hasSecrets } = run.internal;
    let session: Session | undefined;
    try {
      if (hasSecrets && !this.secrets.has(run.id))
        throw new Error('Its secrets were lost when the daemon ended. Start it again.');
      session = movable
        ? await sessions.create({ name: `run-${run.id.slice(0, 8)}`, label: run.skill ?? 'A goal' })
        : sessions.get(run.session ?? '');
      if (isOver(run)) return;
      if (run.kind === 'skill') return await this.executor.perform(run, session, this.secrets.get(run.id));
      this.activity.begin(session, run);
      while (!isOver(run)) await once(this.store, 'ended');
    } catch (error) {
      if (isOver(run)) return;
      if (movable && this.computer.state !== 'running') this.store.requeue(run);
      else this.store.end(run, 'stopped', { reason: messageOf(error) });
    } finally {
      // A question is answered in its session.
      if (session && movable && run.state !== 'needs_input') await sessions.destroy(session, { clean: true });
    }
  }
}
