import type { Session } from '../../computer/session.ts';
import { sessionRoutes } from '../../contract/routes/sessions.ts';
import { cdpUrl } from '../addresses.ts';
import { type ComputerContext, implement } from '../handlers.ts';

const describe = (call: ComputerContext, session: Session) => session.describe(cdpUrl(call, session));

function withToken(call: ComputerContext, session: Session) {
  const token = session.issueToken();
  call.request.created = { session: session.name, id: call.daemon.tokens.resolve(token)?.id };
  return { session: { ...describe(call, session), token } };
}

export const sessionHandlers = implement(sessionRoutes, {
  create: async (call) => withToken(call, await call.computer.sessions.create(call.body)),
  kept: ({ computer: { sessions } }) => ({
    sessions: sessions.kept().map((name) => sessions.describeKept(name)),
  }),
  reopen: async (call) => withToken(call, await call.computer.sessions.reopen(call.params.name)),
  discard: ({ computer, params }) => computer.sessions.discard(params.name),
  list: (call) => ({ sessions: call.computer.sessions.list().map((session) => describe(call, session)) }),
  get: (call) => ({ session: describe(call, call.session) }),
  destroy: ({ computer, session, query }) => computer.sessions.destroy(session, query),
  createToken({ daemon, request, session }) {
    const token = session.issueToken();
    request.created = { id: daemon.tokens.resolve(token)?.id };
    return { token };
  },
});
