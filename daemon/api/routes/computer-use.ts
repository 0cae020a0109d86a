import { toolHost } from '../../computer/agent-host.ts';
import { computerUseRoutes } from '../../contract/routes/computer-use.ts';
import { implement } from '../handlers.ts';

export const computerUseHandlers = implement(computerUseRoutes, {
  observe: ({ computer, session, signal }) =>
    session.page.observe(signal, toolHost(computer, session).pageOptions()),
  act({ computer, session, body, signal }) {
    session.assertDrivable();
    return session.page.computerUse(body, signal, toolHost(computer, session).pageOptions());
  },
  async uploadFile({ computer, session, body: { selector, file }, signal }) {
    session.assertDrivable();
    await session.page.run(
      { action: 'upload', selector, paths: [file] },
      signal,
      toolHost(computer, session).pageOptions(),
    );
    return { staged: true };
  },
});
