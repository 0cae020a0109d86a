import { ConiferError } from '../../contract/errors.ts';
import type { PasskeyDecision } from '../../contract/passkeys.ts';
import { passkeyRoutes } from '../../contract/routes/passkeys.ts';
import { noCeremony, type SessionPasskeys } from '../../vault/session-passkeys.ts';
import { implement } from '../handlers.ts';

async function decide(passkeys: SessionPasskeys | undefined, id: string, { decision }: PasskeyDecision) {
  if (!passkeys) throw noCeremony();
  return { credential: await passkeys.decide(id, decision === 'approve' ? 'operator' : undefined) };
}

export const passkeyHandlers = implement(passkeyRoutes, {
  list: ({ computer }) => ({ credentials: computer.passkeys.list() }),
  delete: ({ computer, params }) => computer.passkeys.delete(params.id),
  ceremonies: ({ computer }) => ({
    ceremonies: computer.sessions.list().flatMap(({ passkeys }) => passkeys.ceremonies()),
  }),
  decide({ computer, params, body }) {
    const asking = computer.sessions
      .list()
      .find(({ passkeys }) => passkeys.ceremonies().some(({ id }) => id === params.id));
    return decide(asking?.passkeys, params.id, body);
  },
  // They name the site and the account, which a blind session's token must not learn.
  sessionCeremonies: ({ session, grant }) => ({
    ceremonies: session.kind === 'blind' && grant?.rank === 'ps' ? [] : session.passkeys.ceremonies(),
  }),
  sessionDecide({ session, params, body, grant }) {
    if (body.decision === 'approve' && grant?.rank === 'ps')
      throw new ConiferError(
        'forbidden',
        'Only a person in the live view, a ct_ or a pk_ can approve a passkey.',
      );
    return decide(session.passkeys, params.id, body);
  },
  intend: ({ session, body, grant }) => session.passkeys.intend(body, { mayCreate: grant?.rank !== 'ps' }),
});
