import { identityRoutes, settingsRoutes } from '../../contract/routes/identity.ts';
import { implement } from '../handlers.ts';

export const identityHandlers = implement(identityRoutes, {
  sites: async ({ computer }) => ({ sites: await computer.identity.sites() }),
  check: ({ computer, body, signal }) => computer.identity.check(body.url, signal),
  signOut: ({ computer, params }) => computer.identity.signOut(params.site),
  import: ({ computer, body }) => computer.identity.import(body.content),
});

export const settingsHandlers = implement(settingsRoutes, {
  get: ({ computer }) => ({ settings: computer.settings.read() }),
  async change({ computer, body }) {
    await computer.changeSettings(body);
    return { settings: computer.settings.read() };
  },
});
