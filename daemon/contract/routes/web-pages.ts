import { daemonRoute } from './route.ts';

export const webPageRoutes = {
  console: daemonRoute({
    method: 'GET',
    path: '/',
    needs: 'none',
    summary: 'The console',
    produces: 'text/html',
  }),
  login: daemonRoute({
    method: 'GET',
    path: '/login',
    needs: 'none',
    summary: 'The page that a sign-in link opens',
    produces: 'text/html',
  }),
  asset: daemonRoute({
    method: 'GET',
    path: '/assets/:name',
    needs: 'none',
    summary: 'Scripts, styles and fonts of those pages',
    produces: 'application/octet-stream',
  }),
  desktopElement: daemonRoute({
    method: 'GET',
    path: '/desktop.js',
    needs: 'none',
    summary: 'The <conifer-desktop> element, as a module for pages of the allowed origins',
    produces: 'text/javascript',
  }),
};
