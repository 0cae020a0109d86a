import { Tickets } from '../../access/tickets.ts';
import type { Grant } from '../../access/tokens.ts';
import { ConiferError } from '../../contract/errors.ts';
import { consoleLinkRoutes } from '../../contract/routes/console-links.ts';
import { implement } from '../handlers.ts';

const LINK_MS = 15 * 60_000;
const KEY_MS = 24 * 3_600_000;

/** Each stands for the key that asked for it, and is void once that is revoked. */
const codes = new Tickets<Grant | undefined>('cl', LINK_MS);

export const consoleLinkHandlers = implement(consoleLinkRoutes, {
  create({ daemon, grant }) {
    const { token, expiresAt } = codes.issue(grant);
    // In the fragment, the code reaches no link previewer, proxy log or Referer.
    return { link: `${daemon.publicUrl}/#code=${token}`, expires_at: expiresAt.toISOString() };
  },
  signIn({ daemon, body }) {
    const maker = codes.redeem(body.code);
    if (!maker || maker.ended.aborted) {
      throw new ConiferError('link-expired', 'This link was already used, or is too old. Get a new one.');
    }
    const key = daemon.tokens.createKey({ name: 'console', expiresAt: new Date(Date.now() + KEY_MS) });
    daemon.audit({ action: 'console sign-in', token: key.id, link_made_by: maker.id });
    return { key };
  },
});
