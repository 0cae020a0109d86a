import type { z } from 'zod';
import type { Session } from '../../computer/session.ts';
import type { AgentEvent, TaskQuery } from '../../contract/agent.ts';
import { agentRoutes } from '../../contract/routes/agent.ts';
import { lastEventId, type ServerSentEvent, sendEvents } from '../event-stream.ts';
import { implement } from '../handlers.ts';

function agentOf({ session, query }: { session: Session; query: z.output<typeof TaskQuery> }) {
  session.agent.assertTask(query.expected_task_id);
  return session.agent;
}

async function* serverEventsOf(events: AsyncIterable<AgentEvent>): AsyncIterable<ServerSentEvent> {
  for await (const data of events) yield { id: data.event_id, event: data.type, data };
}

export const agentHandlers = implement(agentRoutes, {
  run: ({ session, body, request }) =>
    session.agent.run(body, request.headers['idempotency-key']?.toString() || undefined),
  steer: ({ session, body }) => session.agent.steer(body),
  answer: ({ session, body }) => session.agent.answer(body),
  cancel: ({ session, body }) => session.agent.cancel(body.turn_id),
  reset: (call) => agentOf(call).reset(),
  task: (call) => agentOf(call).task(),
  turns: (call) => ({ turns: agentOf(call).turns(call.query) }),
  turn: (call) => agentOf(call).turn(call.params.turn, call.query.wait_seconds * 1000, call.signal),
  events(call) {
    const { frames, expected_task_id: taskId } = call.query;
    const options = { after: lastEventId(call.request), frames: frames !== 'none', taskId };
    return sendEvents(call, serverEventsOf(agentOf(call).events(options, call.signal)));
  },
  eventPage(call) {
    const { after, frames, limit } = call.query;
    return agentOf(call).eventPage({ after, frames: frames !== 'none' }, limit);
  },
});
