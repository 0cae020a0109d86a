import { toolHost } from '../../computer/agent-host.ts';
import { pageRoutes } from '../../contract/routes/page.ts';
import { runSteps } from '../../page/steps.ts';
import { implement } from '../handlers.ts';

export const pageHandlers = implement(pageRoutes, {
  run({ computer, session, body, signal }) {
    session.assertDrivable();
    return session.page.run(body, signal, toolHost(computer, session).pageOptions());
  },
  steps({ computer, session, body, signal }) {
    const host = toolHost(computer, session);
    return runSteps(body.steps, (action, options) =>
      host.page().run(action, signal, { ...host.pageOptions(), ...options }),
    );
  },
});
