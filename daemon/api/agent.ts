import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Session } from '../computer/session.ts';
import {
  type AgentEvent,
  AnswerRequest,
  CancelRequest,
  EventPage,
  EventPageQuery,
  FeedQuery,
  RunRequest,
  SteerRequest,
  Task,
  TaskQuery,
  Turn,
  TurnQuery,
} from '../contract/agent.ts';
import { ConiferError } from '../contract/errors.ts';
import { type Frame, sendEvents } from './event-stream.ts';
import { sessionRoute } from './route.ts';

const AGENT = '/v2/sessions/:session/agent';

function agentOf({ session, query }: { session: Session; query: z.output<typeof TaskQuery> }) {
  session.agent.assertTask(query.expected_task_id);
  return session.agent;
}

export function lastEventId({ headers }: FastifyRequest): number | undefined {
  const id = headers['last-event-id'];
  if (!id) return undefined;
  if (/^\d{1,15}$/.test(String(id))) return Number(id);
  throw new ConiferError('invalid-field', "Last-Event-ID is no number. Send an event's id, or leave it out.");
}

async function* framesOf(events: AsyncIterable<AgentEvent>): AsyncIterable<Frame> {
  for await (const data of events) yield { id: data.event_id, event: data.type, data };
}

export const agentRoutes = [
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/run`,
    needs: 'ct',
    summary: 'Start a turn. A repeated Idempotency-Key returns the turn that it started',
    body: RunRequest,
    returns: Turn,
    handle: ({ session, body, request }) =>
      session.agent.run(body, request.headers['idempotency-key']?.toString() || undefined),
  }),
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/steer`,
    needs: 'ct',
    summary: 'Add a message to the running turn',
    body: SteerRequest,
    returns: Turn,
    handle: ({ session, body }) => session.agent.steer(body),
  }),
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/answer`,
    needs: 'ct',
    summary: "Answer the latest turn's question, which starts a new turn",
    body: AnswerRequest,
    returns: Turn,
    handle: ({ session, body }) => session.agent.answer(body),
  }),
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/cancel`,
    needs: 'ct',
    summary: 'End a running turn, or close its question',
    body: CancelRequest,
    returns: Turn,
    handle: ({ session, body }) => session.agent.cancel(body.turn_id),
  }),
  sessionRoute({
    method: 'POST',
    path: `${AGENT}/reset`,
    needs: 'ct',
    summary: 'Forget every turn and begin a new task',
    query: TaskQuery,
    returns: Task,
    handle: (call) => agentOf(call).reset(),
  }),
  sessionRoute({
    method: 'GET',
    path: AGENT,
    needs: 'ps',
    summary: "The agent's task, with its latest turn",
    query: TaskQuery,
    returns: Task,
    handle: (call) => agentOf(call).task(),
  }),
  sessionRoute({
    method: 'GET',
    path: `${AGENT}/turns`,
    needs: 'ps',
    summary: 'List turns, oldest first',
    query: TaskQuery,
    returns: z.object({ turns: z.array(Turn) }),
    handle: (call) => ({ turns: agentOf(call).turns() }),
  }),
  sessionRoute({
    method: 'GET',
    path: `${AGENT}/turns/:turn`,
    needs: 'ps',
    summary: 'One turn, held for up to wait_seconds while it runs',
    query: TurnQuery,
    returns: Turn,
    handle: (call) => agentOf(call).turn(call.params.turn, call.query.wait_seconds * 1000, call.signal),
  }),
  sessionRoute({
    method: 'GET',
    path: `${AGENT}/events`,
    needs: 'ps',
    summary: "Follow the agent's events, from Last-Event-ID or from the start of the kept history",
    query: FeedQuery,
    produces: 'text/event-stream',
    handle(call) {
      const { frames, expected_task_id: taskId } = call.query;
      const options = { after: lastEventId(call.request), frames: frames !== 'none', taskId };
      return sendEvents(call, framesOf(agentOf(call).events(options, call.signal)));
    },
  }),
  sessionRoute({
    method: 'GET',
    path: `${AGENT}/events/page`,
    needs: 'ps',
    summary: "A page of the agent's past events",
    query: EventPageQuery,
    returns: EventPage,
    handle(call) {
      const { after, frames, limit } = call.query;
      return agentOf(call).eventPage({ after, frames: frames !== 'none' }, limit);
    },
  }),
];
