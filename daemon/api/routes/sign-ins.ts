import { signInRoutes } from '../../contract/routes/sign-ins.ts';
import { implement } from '../handlers.ts';
import { withLink } from './sign-in-links.ts';

export const signInHandlers = implement(signInRoutes, {
  begin: async ({ daemon, computer, body }) => ({
    sign_in: withLink(daemon, computer, await computer.signIns.begin(body)),
  }),
  list: ({ computer }) => ({ sign_ins: computer.signIns.list().map((signIn) => signIn.describe()) }),
  async get({ computer, params, query, signal }) {
    const signIn = computer.signIns.get(params.name);
    await signIn.changed(query.wait_seconds * 1000, signal);
    return { sign_in: signIn.describe() };
  },
  link: ({ daemon, computer, params }) => ({
    sign_in: withLink(daemon, computer, computer.signIns.get(params.name)),
  }),
  async done({ computer, params, body }) {
    const signIn = computer.signIns.get(params.name);
    await signIn.done(body);
    return { sign_in: signIn.describe() };
  },
  async cancel({ computer, params }) {
    const signIn = computer.signIns.get(params.name);
    await signIn.cancel();
    return { sign_in: signIn.describe() };
  },
});
