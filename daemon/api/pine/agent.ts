import type { Agent } from '../../agent/agent.ts';
import type { Turn } from '../../contract/agent.ts';
import { ConiferError } from '../../contract/errors.ts';
import { pineAgentRoutes } from '../../contract/routes/pine/agent.ts';
import { lastEventId, sendEvents } from '../event-stream.ts';
import { implement } from '../handlers.ts';
import { agentFrames, chainOf, resultOf, stateOf, taskOf } from './version-one.ts';

function latestTurn(agent: Agent): Turn {
  const { turn } = agent.task();
  if (turn) return turn;
  throw new ConiferError('task-not-found', "This session's agent has not run yet. Give it a goal.");
}

function openTurn(
  agent: Agent,
  expected: { expected_turn_id?: string | null; turn_attempt?: number | null },
): Turn {
  const { turn } = agent.task();
  if (!turn || stateOf(turn) === 'idle')
    throw new ConiferError('no-active-task', 'The agent is idle. Run a new turn.');
  const id = chainOf(agent, turn.turn_id)[0]?.turn_id;
  if ((expected.expected_turn_id || id) === id && (expected.turn_attempt || 1) === 1) return turn;
  throw new ConiferError('stale-turn', "Another turn is running. Read the agent's task again.");
}

export const pineAgentHandlers = implement(pineAgentRoutes, {
  run({ session: { agent }, body }) {
    if (agent.task().turn?.state === 'needs_input')
      throw new ConiferError('session-busy', 'The agent waits for an answer. Answer it, or cancel the turn.');
    agent.run(body);
    return taskOf(agent);
  },
  steer({ session: { agent }, body }) {
    agent.steer({ turn_id: openTurn(agent, body).turn_id, text: body.text });
    return taskOf(agent);
  },
  answer({ session: { agent }, body }) {
    const { turn_id } = openTurn(agent, body);
    if (turn_id !== body.request_id)
      throw new ConiferError(
        'no-pending-request',
        'No open question has that request_id. Quote the latest needs_input event.',
      );
    agent.answer({ turn_id, answer: body.answer });
    return taskOf(agent);
  },
  cancel({ session: { agent } }) {
    agent.cancel(latestTurn(agent).turn_id);
    return taskOf(agent);
  },
  reset({ session: { agent } }) {
    agent.reset();
    return taskOf(agent);
  },
  task({ session: { agent } }) {
    latestTurn(agent);
    return taskOf(agent);
  },
  result({ session: { agent } }) {
    const turn = latestTurn(agent);
    if (stateOf(turn) === 'idle') return resultOf(chainOf(agent, turn.turn_id));
    throw new ConiferError('task-not-ready', 'The turn is not over. Follow its events, or ask again.');
  },
  events(call) {
    const { agent } = call.session;
    const events = agent.events({ after: lastEventId(call.request), frames: true }, call.signal);
    return sendEvents(call, agentFrames(agent, events));
  },
});
