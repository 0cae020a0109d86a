import type { z } from 'zod';
import { HandoffDetail, HandoffPage, HandoffQuery } from '../handoffs.ts';
import { sessionRoute } from './route.ts';

export const handoffRoutes = {
  list: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/handoffs',
    needs: 'ps',
    summary: 'List the periods in which a person had control, newest first',
    query: HandoffQuery,
    returns: HandoffPage,
  }),
  get: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/handoffs/:id',
    needs: 'ps',
    summary: 'Read what the person did in a hand-off',
    // The schema leaves each action's fields open, and the type lists them.
    returns: HandoffDetail as z.ZodType as z.ZodType<HandoffDetail, HandoffDetail>,
  }),
};
