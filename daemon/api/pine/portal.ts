import { ConiferError } from '../../contract/errors.ts';
import { pinePortalRoutes } from '../../contract/routes/pine/portal.ts';
import { authenticate } from '../authorize.ts';
import { implement } from '../handlers.ts';
import { CONTROL_TOKEN_SECONDS, pineOf } from './adapter.ts';
import { sandboxOf } from './host.ts';
import { sandboxNotFound } from './sandboxes.ts';

export const pinePortalHandlers = implement(pinePortalRoutes, {
  controlToken({ daemon, request }) {
    const { token, expiresAt } = pineOf(daemon).controlTokens.issue(authenticate(daemon, request));
    return { token, expires_in: CONTROL_TOKEN_SECONDS, expires_at: expiresAt.toISOString() };
  },
  register({ daemon, body }) {
    const { claims } = pineOf(daemon);
    const { computer_id } = body;
    if (claims.find(computer_id) && !daemon.computers.find(computer_id))
      throw new ConiferError('invalid-computer-id', "That id was a deleted Computer's. Generate a new one.");
    return { computer_id, binding_revision: claims.register(computer_id, body).revision };
  },
  getComputer({ daemon, params }) {
    const { claims, sandboxes } = pineOf(daemon);
    const { claim, computer } = claims.get(params.id);
    return {
      computer_id: computer.id,
      binding_revision: claim.revision,
      sandbox_id: sandboxes.idOf(computer),
    };
  },
  deleteComputer: ({ daemon, params }) => pineOf(daemon).claims.delete(params.id),
  attachCredentials({ daemon, params, body }) {
    const { claims, sandboxes } = pineOf(daemon);
    const reservation = sandboxes.reservation(body.sandbox_id);
    if (!reservation) throw sandboxNotFound();
    return reservation.authorize(params.id, body, claims);
  },
  projectPolicy: () => ({ max_concurrent_computers: null, lifecycle: null }),
  health: () => ({ status: 'ok' }),
  bindKey({ daemon, request }) {
    const reservation = pineOf(daemon).sandboxes.reservation(sandboxOf(daemon, request.raw) ?? '');
    if (!reservation) throw sandboxNotFound();
    return { ...reservation.identity, fetched_at: Math.floor(Date.now() / 1000) };
  },
  bind: ({ daemon, request, body }) =>
    pineOf(daemon).sandboxes.bind(sandboxOf(daemon, request.raw) ?? '', body),
});
