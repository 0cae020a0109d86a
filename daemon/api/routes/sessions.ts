import type { Session } from '../../computer/session.ts';
import { sessionRoutes } from '../../contract/routes/sessions.ts';
import { cdpUrl } from '../addresses.ts';
import { type ComputerContext, implement } from '../handlers.ts';

const describe = (call: ComputerContext, session: Session) => session.describe(cdpUrl(call, session));

export const sessionHandlers = implement(sessionRoutes, {
  async create(call) {
    const session = await call.computer.sessions.create(call.body);
    const token = session.issueToken();
    call.request.created = { session: session.name, id: call.daemon.tokens.resolve(token)?.id };
    return { session: { ...describe(call, session), token } };
  },
  list: (call) => ({ sessions: call.computer.sessions.list().map((session) => describe(call, session)) }),
  get: (call) => ({ session: describe(call, call.session) }),
  destroy: ({ computer, session, query }) => computer.sessions.destroy(session, query),
  createToken({ daemon, request, session }) {
    const token = session.issueToken();
    request.created = { id: daemon.tokens.resolve(token)?.id };
    return { token };
  },
});
