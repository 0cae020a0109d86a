import { toolHost } from '../computer/agent-host.ts';
import { PageAction, PageResult } from '../contract/page.ts';
import { sessionRoute } from './route.ts';

export const pageRoutes = [
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/page',
    needs: 'ps',
    summary: 'Run a page tool on the current tab',
    body: PageAction,
    returns: PageResult,
    handle({ computer, session, body, signal }) {
      session.assertDrivable();
      return session.page.run(body, signal, toolHost(computer, session).pageOptions());
    },
  }),
];
