import { EventEmitter, once } from 'node:events';
import type { Logger } from 'pino';
import type {
  AgentEvent,
  AnswerRequest,
  EventPage,
  RunRequest,
  SteerRequest,
  Task,
  Turn,
} from '../contract/agent.ts';
import type { Config } from '../contract/config/index.ts';
import { ConiferError } from '../contract/errors.ts';
import type { SkillRun } from '../contract/skills.ts';
import type { TurnLimits } from './changes/session-changes.ts';
import { hasDatabase } from './database.ts';
import type { FeedOptions } from './event-feed.ts';
import { History, type Observation } from './history.ts';
import type { AgentHost, ControlChange } from './host.ts';
import { Model } from './model.ts';
import { TurnEnded } from './outcome.ts';
import { repairGoal, userMessage } from './prompt.ts';
import { Takeover } from './takeover.ts';
import { describeRun } from './tools/skills.ts';
import { RunningTurn } from './turn.ts';
import { newRecord, type TurnRecord, TurnStore } from './turn-store.ts';

interface TurnRequest extends RunRequest {
  kind: 'run' | 'answer';
  idempotencyKey?: string;
  seen?: Observation[];
  /** For a repair: the only requests that go without asking. */
  commits?: TurnLimits['commits'];
}

/** A session's agent: one lasting task, worked on one turn at a time. It opens nothing until it is used. */
export class Agent {
  private readonly takeover: Takeover;
  private readonly endings = new EventEmitter().setMaxListeners(0);
  private opened: TurnStore | undefined;
  private running: RunningTurn | undefined;
  private closed = false;

  constructor(
    private readonly host: AgentHost,
    private readonly config: Config,
    private readonly log: Logger,
  ) {
    this.takeover = new Takeover(host).on('change', (change) => this.announce(change));
  }

  /** Whether a turn has the session. */
  get busy(): boolean {
    return this.running !== undefined;
  }

  /** Unlike `task`, this stores nothing for a session that has had no turn. */
  get latestTurn(): Turn | undefined {
    return this.opened || hasDatabase(this.host.stateDir) ? this.store.latest?.turn : undefined;
  }

  run(request: RunRequest, idempotencyKey?: string): Turn {
    const earlier = idempotencyKey === undefined ? undefined : this.store.withKey(idempotencyKey);
    return (earlier ?? this.start({ ...request, kind: 'run', idempotencyKey })).turn;
  }

  /** Starts a turn that goes on from where a skill's replay stopped, and returns its id. */
  repair(run: SkillRun, params: object, commits: TurnLimits['commits']): string {
    const seen = [{ text: this.host.secrets.redact(describeRun(run)) }];
    return this.start({ kind: 'run', goal: repairGoal(run, params), skills: [run.name], seen, commits }).turn
      .turn_id;
  }

  steer({ turn_id, text, secrets }: SteerRequest): Turn {
    const record = this.latest(turn_id);
    const { running, host } = this;
    if (!running || running.outcome || record.turn.state !== 'running')
      throw new ConiferError('no-active-turn', 'That turn has ended. Run a new one, or answer its question.');
    host.secrets.add(secrets);
    host.changes.name(text);
    this.store.emit(record, { type: 'input', payload: { kind: 'steer', text: host.secrets.redact(text) } });
    running.steer(userMessage(host, text));
    return record.turn;
  }

  answer({ turn_id, answer, secrets }: AnswerRequest): Turn {
    const asked = this.store.get(turn_id);
    const { next_turn_id, state } = asked.turn;
    if (next_turn_id && asked.answer === this.host.secrets.redact(answer))
      return this.store.get(next_turn_id).turn;
    this.latest(turn_id);
    if (state !== 'needs_input')
      throw new ConiferError(
        'no-pending-request',
        `That turn asks nothing: it is ${state}. Steer it, or run another.`,
      );
    return this.start({ kind: 'answer', goal: answer, secrets }).turn;
  }

  cancel(turnId: string): Turn {
    const record = this.store.get(turnId);
    const { turn } = record;
    if (turn.state === 'answered') this.latest(turnId);
    if (turn.state === 'needs_input') this.store.withdraw(record);
    if (turn.state === 'running' && !this.running?.outcome) {
      turn.state = 'canceling';
      this.running?.stop(new TurnEnded('canceled', 'The turn was canceled.'));
      this.store.emit(record, { type: 'status', payload: { state: 'canceling', text: 'Canceling' } });
    }
    return turn;
  }

  reset(): Task {
    this.assertIdle();
    this.store.clear();
    return this.task();
  }

  /** Throws stale-task unless `expected` is absent or the present task's id. */
  assertTask(expected: string | undefined): void {
    if (expected !== undefined && expected !== this.store.task.id)
      throw new ConiferError('stale-task', 'The agent has been reset since. Read its task again.');
  }

  task(): Task {
    const { task, latest } = this.store;
    const turn = latest?.turn ?? null;
    const { sessionName: session, computerId: computer_id } = this.host;
    const updated_at = turn?.ended_at ?? turn?.started_at ?? task.created_at;
    return { task_id: task.id, session, computer_id, turn, created_at: task.created_at, updated_at };
  }

  turns(page: { limit?: number; before?: string } = {}): Turn[] {
    return this.store.page(page).map(({ turn }) => turn);
  }

  /** A turn with what it was asked. After an answer, `goal` is still that of the turn that asked. */
  record(turnId: string): Readonly<TurnRecord> {
    return this.store.get(turnId);
  }

  /** A turn, once it has ended or `waitMs` have passed. */
  async turn(turnId: string, waitMs: number, signal: AbortSignal): Promise<Turn> {
    const { turn } = this.store.get(turnId);
    if (turn.result || !waitMs) return turn;
    const timeUp = Symbol();
    const timer = setTimeout(() => this.endings.emit('end', timeUp), waitMs);
    try {
      while (!turn.result && (await once(this.endings, 'end', { signal }))[0] !== timeUp);
    } finally {
      clearTimeout(timer);
    }
    return turn;
  }

  eventPage(options: FeedOptions, limit: number): EventPage {
    return this.store.feed.page(options, limit);
  }

  /** Events until the session ends, or, with `taskId`, until a reset. An expired cursor throws at once. */
  events(options: FeedOptions & { taskId?: string }, signal: AbortSignal): AsyncIterable<AgentEvent> {
    const { store } = this;
    const wanted = () => !this.closed && (!options.taskId || options.taskId === store.task.id);
    return store.feed.follow(options, wanted, signal);
  }

  /** Ends a running turn. The history stays on the disk, for a new session of this name. */
  async close(): Promise<void> {
    this.closed = true;
    this.takeover.close();
    this.running?.stop(new TurnEnded('canceled', 'The session ended during this turn.'));
    while (this.running) await once(this.endings, 'end');
    await this.opened?.close();
  }

  private get store(): TurnStore {
    if (this.closed) throw new ConiferError('session-not-found', 'The session has ended. Create a new one.');
    const { host, takeover } = this;
    this.opened ??= new TurnStore(host, this.config.limits, this.log, () => ({
      session: host.sessionName,
      computer_id: host.computerId,
      controller: host.held() ? 'human' : 'agent',
      mode_epoch: takeover.epoch,
    }));
    return this.opened;
  }

  private latest(turnId: string): TurnRecord {
    const record = this.store.get(turnId);
    if (record === this.store.latest) return record;
    throw new ConiferError('stale-turn', "A later turn has followed that one. Read the agent's latest turn.");
  }

  private assertIdle(): void {
    if (!this.running) return;
    throw new ConiferError('session-busy', 'A turn is running. Wait for it, steer it or cancel it.');
  }

  private start({
    kind,
    goal,
    context,
    skills,
    constraints = {},
    secrets,
    ...request
  }: TurnRequest): TurnRecord {
    const { host, log, takeover } = this;
    const config = this.config.agent;
    const model = Model.require(config);
    this.assertIdle();
    const skill = host.runningSkill();
    if (skill)
      throw new ConiferError(
        'session-busy',
        `This session is running the skill ${skill}. Wait for it to end.`,
      );
    for (const name of skills ?? []) host.skills.read(name);
    host.secrets.add(secrets);

    const { store } = this;
    const { latest: previous } = store;
    const redacted = host.secrets.redactAll({ text: goal, context });
    const asked = kind === 'answer' ? previous : undefined;
    const record = newRecord(
      asked ?? { goal: redacted.text, context: redacted.context, constraints },
      config.prices,
    );
    const history = new History(store.db, store.images);
    store.begin(record, request.idempotencyKey, () => {
      if (asked) store.markAnswered(asked, redacted.text, record);
      else if (previous?.turn.state === 'needs_input') store.withdraw(previous);
      const text = userMessage(host, goal, { context, skills });
      history.add({ role: 'user', text, goal: !asked, seen: request.seen ?? [] });
      store.emit(record, { type: 'input', payload: { kind, ...redacted } });
    });
    // A first turn has seen nothing yet that a person could have changed.
    if (!previous) takeover.unseen = host.held();

    const { commits } = request;
    const sites = skills?.flatMap((name) => host.addressesOf(name).flatMap((url) => url ?? []));
    // A repair's goal quotes a row's values, which name no site.
    host.changes.beginTurn({ words: request.seen ? '' : goal, earlier: asked?.goal, sites, commits });
    const release = host.work();
    host.noteTurn(record.turn, record.goal);
    this.running = new RunningTurn({ record, host, model, config, store, history, takeover, log });
    void this.running.work({ continues: asked !== undefined }).then((outcome) => {
      try {
        store.finish(record, outcome);
      } catch (error) {
        log.error({ err: error }, "a turn's result could not be stored");
      }
      this.running = undefined;
      release();
      host.noteTurn(record.turn, record.goal);
      this.endings.emit('end');
    });
    return record;
  }

  private announce({ epoch, trigger }: ControlChange): void {
    const payload = { computer_epoch: epoch, trigger, changed_at: new Date().toISOString() };
    try {
      if (this.opened?.latest) this.opened.emit(this.opened.latest, { type: 'controller_changed', payload });
    } catch (error) {
      this.log.warn({ err: error }, 'a change of control could not be stored');
    }
  }
}
