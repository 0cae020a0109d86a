import {
  CreatedReply,
  CreateSession,
  DestroyQuery,
  SessionList,
  SessionReply,
  SessionToken,
} from '../sessions.ts';
import { computerRoute, sessionRoute } from './route.ts';

export const sessionRoutes = {
  create: computerRoute({
    method: 'POST',
    path: '/sessions',
    needs: 'ct',
    summary: 'Create a session',
    body: CreateSession,
    returns: CreatedReply,
    status: 201,
  }),
  list: computerRoute({
    method: 'GET',
    path: '/sessions',
    needs: 'ct',
    summary: 'List sessions',
    returns: SessionList,
    anyState: true,
  }),
  get: sessionRoute({
    method: 'GET',
    path: '/sessions/:session',
    needs: 'ps',
    summary: 'Describe a session',
    returns: SessionReply,
    anyState: true,
  }),
  destroy: sessionRoute({
    method: 'DELETE',
    path: '/sessions/:session',
    needs: 'ct',
    summary: 'End a session with its window and processes',
    query: DestroyQuery,
  }),
  createToken: sessionRoute({
    method: 'POST',
    path: '/sessions/:session/token',
    needs: 'ct',
    summary: 'Get a further ps_ token for a session',
    returns: SessionToken,
    status: 201,
  }),
};
