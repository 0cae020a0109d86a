import { CdpVersion } from '../tabs.ts';
import { sessionRoute } from './route.ts';

export const cdpRoutes = {
  connect: sessionRoute({
    method: 'GET',
    path: '/sessions/:session/cdp',
    needs: 'ps',
    summary: "The Chrome DevTools Protocol, over the session's tabs",
    websocket: true,
  }),
  version: sessionRoute({
    method: 'GET',
    path: '/sessions/:session/cdp/json/version',
    needs: 'ps',
    summary: 'Find the CDP endpoint, for clients that take an http address',
    returns: CdpVersion,
  }),
  // Playwright adds the slash.
  versionWithSlash: sessionRoute({
    method: 'GET',
    path: '/sessions/:session/cdp/json/version/',
    needs: 'ps',
    summary: 'Find the CDP endpoint, for clients that take an http address',
    returns: CdpVersion,
  }),
};
