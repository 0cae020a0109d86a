import { Overview } from '../console.ts';
import { daemonRoute, sessionRoute } from './route.ts';

export const overviewRoutes = {
  get: daemonRoute({
    method: 'GET',
    path: '/console/overview',
    needs: 'pk',
    summary: 'Every Computer and session, with who is at work in it',
    returns: Overview,
  }),
  thumbnail: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/thumbnail',
    needs: 'ct',
    summary: "A rough picture of a session's active tab. It works whoever has control",
    produces: 'image/jpeg',
    polled: true,
  }),
};
