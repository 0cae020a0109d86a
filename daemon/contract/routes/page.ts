import { PageAction, PageResult } from '../page.ts';
import { sessionRoute } from './route.ts';

export const pageRoutes = {
  run: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/page',
    needs: 'ps',
    summary: 'Run a page tool on the current tab',
    body: PageAction,
    returns: PageResult,
  }),
};
