import { Tickets } from '../../access/tickets.ts';
import type { Computer } from '../../computer/computer.ts';
import type { SignIn } from '../../computer/sign-in.ts';
import { ConiferError } from '../../contract/errors.ts';
import { signInLinkRoutes } from '../../contract/routes/sign-in-links.ts';
import type { LinkedSignIn } from '../../contract/sign-in.ts';
import type { Daemon } from '../daemon.ts';
import { implement } from '../handlers.ts';
import { issueDesktopToken } from './live-view.ts';

interface Invitation {
  computer: Computer;
  signIn: SignIn;
  /** Aborts at the sign-in's end, or when a newer link replaces this one. */
  signal: AbortSignal;
}

// Longer than any sign-in lasts: the invitation's end is what ends them.
const TICKET_MS = 25 * 3_600_000;
const codes = new Tickets<Invitation>('sl', TICKET_MS);
const passes = new Tickets<Invitation>('sp', TICKET_MS);

function issue(tickets: Tickets<Invitation>, invitation: Invitation): string {
  const { token } = tickets.issue(invitation);
  invitation.signal.addEventListener('abort', () => tickets.redeem(token));
  return token;
}

export function withLink(
  daemon: Pick<Daemon, 'publicUrl'>,
  computer: Computer,
  signIn: SignIn,
): LinkedSignIn {
  const code = issue(codes, { computer, signIn, signal: signIn.invite() });
  return { ...signIn.describe(), link: `${daemon.publicUrl}/login#code=${code}` };
}

function valid(invitation: Invitation | undefined): Invitation {
  if (invitation) return invitation;
  throw new ConiferError(
    'link-expired',
    'This link was already used, or its sign-in is over. Ask for a new one.',
  );
}

/** What the person who opened a sign-in link may do. */
export const signInLinkHandlers = implement(signInLinkRoutes, {
  open({ daemon, body, request }) {
    const invitation = valid(codes.redeem(body.code));
    const { computer, signIn } = invitation;
    signIn.open();
    const { session, site, reason } = signIn.describe();
    daemon.audit({ action: 'sign-in link opened', computer: computer.name, session, address: request.ip });
    return { pass: issue(passes, invitation), computer: computer.name, site, reason };
  },
  view(call) {
    const { computer, signIn, signal } = valid(passes.peek(call.body.pass));
    return {
      token: issueDesktopToken(call, computer, signIn.session, { signal, issuer: 'sign-in link' }).token,
    };
  },
  async control({ body }) {
    const { computer, signIn } = valid(passes.peek(body.pass));
    computer.assertRunning();
    try {
      await signIn.session.control.take({ check: () => valid(passes.peek(body.pass)) });
    } catch (error) {
      if (!(error instanceof ConiferError && error.slug === 'session-busy')) throw error;
      // That error names the other session, of which a pass must learn nothing.
      throw new ConiferError(
        'session-busy',
        "Someone else is using this Computer's keyboard. Try again shortly.",
      );
    }
  },
  stakes: ({ body }) => valid(passes.peek(body.pass)).signIn.stakes(),
  async done({ body }) {
    const { signIn } = valid(passes.peek(body.pass));
    await signIn.done(body);
    const { state, check } = signIn.describe();
    return { state, check };
  },
  async finish({ body }) {
    const { signIn } = valid(passes.peek(body.pass));
    await (body.state === 'done' ? signIn.done() : signIn.cancel({ signOut: body.sign_out }));
  },
});
