import type { Agent } from '../../agent/agent.ts';
import type { AgentEvent, Turn, TurnResult, Usage } from '../../contract/agent.ts';
import type { AuthorEvent, AuthorResult } from '../../contract/skills.ts';
import type { ServerSentEvent } from '../event-stream.ts';

// The agent's first wire format. There a question leaves its turn open, while the core ends the turn and
// starts another with the answer. So a version 1 turn is a chain of the core's, known by its first id.

const STATUS: Record<string, string> = {
  completed: 'ok',
  draft_registered: 'ok',
  budget: 'partial',
  timeout: 'partial',
  incomplete: 'partial',
  clarification_requested: 'partial',
};

/** The turn with this id, after those whose questions led to it. */
export function chainOf(agent: Agent, turnId: string): Turn[] {
  const chain = [agent.record(turnId).turn];
  for (let before = turnId; ; ) {
    const [previous] = agent.turns({ before, limit: 1 });
    if (!previous?.next_turn_id) return chain;
    chain.unshift(previous);
    before = previous.turn_id;
  }
}

export function stateOf({ state }: Turn): 'idle' | 'running' | 'paused' {
  if (state === 'needs_input') return 'paused';
  return state === 'running' || state === 'canceling' ? 'running' : 'idle';
}

export function taskOf(agent: Agent) {
  const { turn, ...task } = agent.task();
  const chain = turn ? chainOf(agent, turn.turn_id) : [];
  const record = turn && agent.record(turn.turn_id);
  return {
    ...task,
    state: turn ? stateOf(turn) : 'idle',
    reason: turn?.state === 'needs_input' ? 'needs_input' : undefined,
    goal: record?.goal,
    context: record?.context,
    constraints: record?.constraints,
    thread_id: task.task_id,
    current_turn_id: chain[0]?.turn_id,
    turn_attempt: turn ? 1 : 0,
    usage: usageOf(chain.map(({ turn_id }) => agent.record(turn_id).usage)),
  };
}

export function resultOf(chain: Turn[]) {
  const results = chain.flatMap(({ result }): TurnResult[] => (result ? [result] : []));
  const { terminal_reason = 'error', summary } = results.at(-1) ?? {};
  return {
    status: STATUS[terminal_reason] ?? 'failed',
    terminal_reason,
    summary,
    artifacts: results.flatMap(({ artifacts }) => artifacts.map((file) => ({ ...file, root: 'artifact' }))),
    findings: [],
    usage: usageOf(results.map(({ usage }) => usage)),
  };
}

function usageOf(parts: Usage[]) {
  const sum = (of: (part: Usage) => number) => parts.reduce((total, part) => total + of(part), 0);
  const kinds = [
    'input_tokens',
    'output_tokens',
    'cache_read_tokens',
    'cache_write_tokens',
    'total_tokens',
  ] as const;
  const price = (kind: 'total' | 'llm' | 'compute') =>
    parts.some(({ cost }) => cost[kind] === null) ? null : sum(({ cost }) => cost[kind] ?? 0);
  const ms = sum(({ duration }) => duration.total_ms);
  return {
    llm: Object.fromEntries(kinds.map((kind) => [kind, sum(({ llm }) => llm[kind])])),
    duration: { total_ms: ms, active_ms: ms },
    cost: { currency: 'USD', total: price('total'), llm: price('llm'), compute: price('compute') },
  };
}

function frameOf(
  event: AgentEvent | AuthorEvent,
  changes: { type: string; [field: string]: unknown },
): ServerSentEvent {
  const envelope = {
    schema_version: 1,
    thread_id: event.task_id,
    turn_attempt: 1,
    source: 'agent',
    visibility: 'user',
    terminal: false,
  };
  return { id: event.event_id, event: changes.type, data: { ...event, ...envelope, ...changes } };
}

export async function* agentFrames(
  agent: Agent,
  events: AsyncIterable<AgentEvent>,
): AsyncGenerator<ServerSentEvent> {
  let current: { id: string; first: string } | undefined;
  for await (const event of events) {
    const id = event.turn_id;
    if (current?.id !== id) current = { id, first: chainOf(agent, id)[0]?.turn_id ?? id };
    yield frameOf(event, { turn_id: current.first, ...translate(agent, event) });
  }
}

function translate(agent: Agent, event: AgentEvent) {
  const ended = () => ({
    type: 'result',
    terminal: true,
    task_state: 'idle',
    payload: resultOf(chainOf(agent, event.turn_id)),
  });
  switch (event.type) {
    case 'input':
      return { type: 'status', task_state: 'running', payload: { state: 'running', ...event.payload } };
    case 'progress':
      return { type: 'step' };
    case 'activity':
      return { type: event.payload.kind === 'command' ? 'command' : 'step' };
    case 'frame':
      return { type: 'screenshot' };
    case 'controller_changed':
      return { type: event.type, source: 'control' };
    case 'status':
      // The core says `canceled` here only when it closes a question.
      return event.payload.state === 'canceled'
        ? ended()
        : { type: 'status', payload: { ...event.payload, state: 'running' } };
    case 'result': {
      const { terminal_reason, summary: question, options } = event.payload;
      if (terminal_reason !== 'needs_input') return ended();
      return {
        type: 'needs_input',
        task_state: 'paused',
        reason: 'needs_input',
        payload: { request_id: event.turn_id, question, options },
      };
    }
    case 'usage':
      return { type: event.type };
  }
}

export async function* authorFrames(events: AsyncIterable<AuthorEvent>): AsyncGenerator<ServerSentEvent> {
  const result = (payload: AuthorResult) => ({
    ...payload,
    status: STATUS[payload.terminal_reason] ?? 'failed',
    findings: [],
  });
  for await (const event of events)
    yield frameOf(
      event,
      event.type === 'result'
        ? { type: 'result', terminal: true, payload: result(event.payload) }
        : { type: 'step' },
    );
}
