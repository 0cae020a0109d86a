import { CreateKey, KeyList, KeyReply } from '../keys.ts';
import { daemonRoute } from './route.ts';

export const keyRoutes = {
  create: daemonRoute({
    method: 'POST',
    path: '/keys',
    needs: 'pk',
    summary: 'Make a project key',
    body: CreateKey,
    returns: KeyReply,
    status: 201,
  }),
  list: daemonRoute({
    method: 'GET',
    path: '/keys',
    needs: 'pk',
    summary: 'List project keys',
    returns: KeyList,
  }),
  revoke: daemonRoute({
    method: 'DELETE',
    path: '/keys/:id',
    needs: 'pk',
    summary: 'Revoke a project key, and end what it holds open',
  }),
};
