import { CreateKey, KeyList, KeyReply } from '../contract/keys.ts';
import { daemonRoute } from './route.ts';

export const keysRoutes = [
  daemonRoute({
    method: 'POST',
    path: '/keys',
    needs: 'pk',
    summary: 'Make a project key',
    body: CreateKey,
    returns: KeyReply,
    status: 201,
    handle({ daemon, request, body }) {
      const key = daemon.tokens.createKey(body);
      request.made = { id: key.id };
      return { key };
    },
  }),
  daemonRoute({
    method: 'GET',
    path: '/keys',
    needs: 'pk',
    summary: 'List project keys',
    returns: KeyList,
    handle: ({ daemon }) => ({ keys: daemon.tokens.listKeys() }),
  }),
  daemonRoute({
    method: 'DELETE',
    path: '/keys/:id',
    needs: 'pk',
    summary: 'Revoke a project key, and end what it holds open',
    handle: ({ daemon, params }) => daemon.tokens.revokeKey(params.id),
  }),
];
