import { z } from 'zod';
import { type ControlEvent, ControlPatch, ControlState, HelpRequest } from '../control.ts';
import { eventsOf, sessionRoute } from './route.ts';

export const controlRoutes = {
  get: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/control',
    needs: 'ps',
    summary: 'Say who has the window: automation or a person',
    returns: ControlState,
  }),
  update: sessionRoute({
    method: 'PATCH',
    path: '/v1/sessions/:session/control',
    needs: 'ct',
    summary: 'Take or release control, with If-Match and an optional Idempotency-Key',
    query: z.object({ force: z.stringbool().default(false).describe('Skips the If-Match check.') }),
    body: ControlPatch,
    returns: ControlState,
  }),
  notify: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/control/notify',
    needs: 'ps',
    summary: 'Call for a person, with If-Match',
    body: HelpRequest,
    returns: ControlState,
  }),
  events: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/control/events',
    needs: 'ps',
    summary: 'Follow changes of control from now on, or after Last-Event-ID',
    events: eventsOf<ControlEvent>(),
  }),
};
