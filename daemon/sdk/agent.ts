import type { AgentEvent, EventPage, RunRequest, Secrets, Task, Turn } from '../contract/agent.ts';
import type { CallOptions } from './endpoint.ts';
import { SessionPart } from './route-client.ts';

export interface TaskOptions extends CallOptions {
  /** Fail with `stale-task` if the agent has been reset since this task was read. */
  expectedTaskId?: string;
}

export interface FeedOptions extends TaskOptions {
  /** The last event already seen. Without it, the kept history comes first. */
  after?: number;
  /** Include pictures of the page. */
  frames?: boolean;
}

export interface MessageOptions extends CallOptions {
  secrets?: Secrets;
}

const LONGEST_WAIT_SECONDS = 25;

/**
 * A session's agent. It works in turns, and remembers the session's earlier ones.
 *
 * @example
 * const started = await session.agent.run({ goal: 'Download the latest invoice' });
 * const { result } = await session.agent.wait(started.turn_id);
 * console.log(result?.summary);
 */
export class Agent extends SessionPart {
  /** Starts a turn and returns at once. A repeated `idempotencyKey` returns the turn that it started. */
  run(request: RunRequest, options: CallOptions & { idempotencyKey?: string } = {}): Promise<Turn> {
    const { idempotencyKey, signal } = options;
    const headers = idempotencyKey ? { 'idempotency-key': idempotencyKey } : undefined;
    return this.routes.call('agent.run', { body: request, headers, signal });
  }

  /** Adds a message to a running turn. The agent reads it before its next action. */
  steer(turnId: string, text: string, { secrets, signal }: MessageOptions = {}): Promise<Turn> {
    return this.routes.call('agent.steer', { body: { turn_id: turnId, text, secrets }, signal });
  }

  /**
   * Answers the question that ended a turn, and returns the new turn.
   *
   * @example
   * if (turn.state === 'needs_input') turn = await session.agent.answer(turn.turn_id, 'Yes, send it');
   */
  answer(turnId: string, answer: string, { secrets, signal }: MessageOptions = {}): Promise<Turn> {
    return this.routes.call('agent.answer', { body: { turn_id: turnId, answer, secrets }, signal });
  }

  /** Ends a running turn, or closes its question. */
  cancel(turnId: string, options: CallOptions = {}): Promise<Turn> {
    return this.routes.call('agent.cancel', { ...options, body: { turn_id: turnId } });
  }

  /** Makes the agent forget every turn, and returns its new task. */
  reset(options: TaskOptions = {}): Promise<Task> {
    return this.routes.call('agent.reset', taskInput(options));
  }

  /** The agent's task, with its latest turn. */
  task(options: TaskOptions = {}): Promise<Task> {
    return this.routes.call('agent.task', taskInput(options));
  }

  /** Every turn, oldest first. */
  async turns({
    limit,
    before,
    ...options
  }: TaskOptions & { limit?: number; before?: string } = {}): Promise<Turn[]> {
    const input = taskInput(options);
    return (await this.routes.call('agent.turns', { ...input, query: { ...input.query, limit, before } }))
      .turns;
  }

  /** One turn. With `waitSeconds`, the answer is held that long or until the turn ends. */
  turn(turnId: string, options: CallOptions & { waitSeconds?: number } = {}): Promise<Turn> {
    const query = { wait_seconds: options.waitSeconds };
    return this.routes.call('agent.turn', { params: { turn: turnId }, query, signal: options.signal });
  }

  /** Resolves once the turn has ended, with a result or a question. */
  async wait(turnId: string, options: CallOptions = {}): Promise<Turn> {
    for (;;) {
      const turn = await this.turn(turnId, { ...options, waitSeconds: LONGEST_WAIT_SECONDS });
      if (turn.result) return turn;
    }
  }

  /** The events of all turns as they happen. It ends with the session; with `expectedTaskId`, also at a reset. */
  events({ after, frames, ...options }: FeedOptions = {}): AsyncGenerator<AgentEvent> {
    const headers = after === undefined ? undefined : { 'last-event-id': String(after) };
    return this.routes.events('agent.events', { headers, ...taskInput(options, framesQuery(frames)) });
  }

  /**
   * The events of one turn, from its input to its result.
   *
   * @example
   * for await (const event of session.agent.follow(turn)) {
   *   if (event.type === 'progress') console.log(event.payload.text);
   * }
   */
  async *follow(turn: Turn, options: Omit<FeedOptions, 'after'> = {}): AsyncGenerator<AgentEvent> {
    for await (const event of this.events({ ...options, after: turn.first_event_id - 1 })) {
      yield event;
      if (event.type === 'result') return;
    }
  }

  /** A page of past events. Pass its `next_after` as `after` for the next. */
  eventPage({ after, frames, limit, ...options }: FeedOptions & { limit?: number } = {}): Promise<EventPage> {
    return this.routes.call('agent.eventPage', taskInput(options, { after, limit, ...framesQuery(frames) }));
  }
}

function framesQuery(frames: boolean | undefined): { frames?: 'none' } {
  return frames ? {} : { frames: 'none' };
}

function taskInput<Query extends object>({ expectedTaskId, signal }: TaskOptions, query?: Query) {
  return { query: { ...query, expected_task_id: expectedTaskId }, signal };
}
