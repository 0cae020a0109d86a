import { handoffRoutes } from '../../contract/routes/handoffs.ts';
import { implement } from '../handlers.ts';

export const handoffHandlers = implement(handoffRoutes, {
  list: ({ session, query }) => session.skills.handoffs.list(query),
  get: ({ session, params }) => session.skills.handoffs.get(params.id),
});
