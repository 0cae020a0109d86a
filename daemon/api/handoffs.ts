import { HandoffDetail, HandoffPage, HandoffQuery } from '../contract/handoffs.ts';
import { type Route, sessionRoute } from './route.ts';

export const handoffsRoutes: Route[] = [
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/handoffs',
    needs: 'ps',
    summary: 'List the periods in which a person had control, newest first',
    query: HandoffQuery,
    returns: HandoffPage,
    handle: ({ session, query }) => session.skills.handoffs.list(query),
  }),
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/handoffs/:id',
    needs: 'ps',
    summary: 'Read what the person did in a hand-off',
    returns: HandoffDetail,
    handle: ({ session, params }) => session.skills.handoffs.get(params.id),
  }),
];
