import { PageAction, PageResult, PageSteps, StepsResult } from '../page.ts';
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
  steps: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/page/steps',
    needs: 'ps',
    summary: 'Run several page tools in order, up to the first failure, with one report',
    body: PageSteps,
    returns: StepsResult,
  }),
};
