import { AnswerRequestV1, RunRequestV1, SteerRequestV1 } from '../../pine.ts';
import { eventsOf, sessionRoute } from '../route.ts';

const AGENT = '/v1/sessions/:session/agent';

export const pineAgentRoutes = {
  run: sessionRoute({
    method: 'POST',
    path: `${AGENT}/run`,
    needs: 'ct',
    summary: 'Start a turn',
    body: RunRequestV1,
  }),
  steer: sessionRoute({
    method: 'POST',
    path: `${AGENT}/steer`,
    needs: 'ct',
    summary: 'Add a message to the running turn',
    body: SteerRequestV1,
  }),
  answer: sessionRoute({
    method: 'POST',
    path: `${AGENT}/answer`,
    needs: 'ct',
    summary: "Answer the turn's question, so that it goes on",
    body: AnswerRequestV1,
  }),
  cancel: sessionRoute({
    method: 'POST',
    path: `${AGENT}/cancel`,
    needs: 'ct',
    summary: 'End the running turn',
  }),
  reset: sessionRoute({
    method: 'POST',
    path: `${AGENT}/reset`,
    needs: 'ct',
    summary: 'Forget every turn',
  }),
  task: sessionRoute({
    method: 'GET',
    path: AGENT,
    needs: 'ps',
    summary: "Read the agent's task",
  }),
  result: sessionRoute({
    method: 'GET',
    path: `${AGENT}/result`,
    needs: 'ps',
    summary: "Read the latest turn's result",
  }),
  events: sessionRoute({
    method: 'GET',
    path: `${AGENT}/events`,
    needs: 'ps',
    summary: "Follow the agent's events, from Last-Event-ID or from the start of the kept history",
    events: eventsOf(),
  }),
};
