import { toolHost } from '../../computer/agent-host.ts';
import { pageRoutes } from '../../contract/routes/page.ts';
import { implement } from '../handlers.ts';

export const pageHandlers = implement(pageRoutes, {
  run({ computer, session, body, signal }) {
    session.assertDrivable();
    return session.page.run(body, signal, toolHost(computer, session).pageOptions());
  },
});
