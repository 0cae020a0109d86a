import { keyRoutes } from '../../contract/routes/keys.ts';
import { implement } from '../handlers.ts';

export const keyHandlers = implement(keyRoutes, {
  create({ daemon, request, body }) {
    const key = daemon.tokens.createKey(body);
    request.created = { id: key.id };
    return { key };
  },
  list: ({ daemon }) => ({ keys: daemon.tokens.listKeys() }),
  revoke: ({ daemon, params }) => daemon.tokens.revokeKey(params.id),
});
