import type { Agent } from '../../agent/agent.ts';
import type { Turn } from '../../contract/agent.ts';
import { ConiferError } from '../../contract/errors.ts';
import { AnswerRequestV1, RunRequestV1, SteerRequestV1 } from '../../contract/pine.ts';
import { lastEventId } from '../agent.ts';
import { sendEvents } from '../event-stream.ts';
import { sessionRoute } from '../route.ts';
import { agentFrames, chainOf, resultOf, stateOf, taskOf } from './version-one.ts';

const AGENT = '/v1/sessions/:session/agent';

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

export const agentRoutesV1 = [
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/run`,
    needs: 'ct',
    summary: 'Start a turn',
    body: RunRequestV1,
    handle({ session: { agent }, body }) {
      if (agent.task().turn?.state === 'needs_input')
        throw new ConiferError(
          'session-busy',
          'The agent waits for an answer. Answer it, or cancel the turn.',
        );
      agent.run(body);
      return taskOf(agent);
    },
  }),
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/steer`,
    needs: 'ct',
    summary: 'Add a message to the running turn',
    body: SteerRequestV1,
    handle({ session: { agent }, body }) {
      agent.steer({ turn_id: openTurn(agent, body).turn_id, text: body.text });
      return taskOf(agent);
    },
  }),
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/answer`,
    needs: 'ct',
    summary: "Answer the turn's question, so that it goes on",
    body: AnswerRequestV1,
    handle({ session: { agent }, body }) {
      const { turn_id } = openTurn(agent, body);
      if (turn_id !== body.request_id)
        throw new ConiferError(
          'no-pending-request',
          'No open question has that request_id. Quote the latest needs_input event.',
        );
      agent.answer({ turn_id, answer: body.answer });
      return taskOf(agent);
    },
  }),
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/cancel`,
    needs: 'ct',
    summary: 'End the running turn',
    handle({ session: { agent } }) {
      agent.cancel(latestTurn(agent).turn_id);
      return taskOf(agent);
    },
  }),
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/reset`,
    needs: 'ct',
    summary: 'Forget every turn',
    handle({ session: { agent } }) {
      agent.reset();
      return taskOf(agent);
    },
  }),
  sessionRoute({
    method: 'GET',
    path: AGENT,
    needs: 'ps',
    summary: "Read the agent's task",
    handle({ session: { agent } }) {
      latestTurn(agent);
      return taskOf(agent);
    },
  }),
  sessionRoute({
    method: 'GET',
    path: `${AGENT}/result`,
    needs: 'ps',
    summary: "Read the latest turn's result",
    handle({ session: { agent } }) {
      const turn = latestTurn(agent);
      if (stateOf(turn) === 'idle') return resultOf(chainOf(agent, turn.turn_id));
      throw new ConiferError('task-not-ready', 'The turn is not over. Follow its events, or ask again.');
    },
  }),
  sessionRoute({
    method: 'GET',
    path: `${AGENT}/events`,
    needs: 'ps',
    summary: "Follow the agent's events, from Last-Event-ID or from the start of the kept history",
    produces: 'text/event-stream',
    handle(call) {
      const { agent } = call.session;
      const events = agent.events({ after: lastEventId(call.request), frames: true }, call.signal);
      return sendEvents(call, agentFrames(agent, events));
    },
  }),
];
