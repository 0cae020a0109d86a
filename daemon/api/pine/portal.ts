import { z } from 'zod';
import { ConiferError } from '../../contract/errors.ts';
import {
  AttachCredentials,
  AttachRequest,
  Binding,
  BindRequest,
  RegisterRequest,
} from '../../contract/pine.ts';
import { authenticate } from '../authorize.ts';
import { daemonRoute } from '../route.ts';
import { CONTROL_TOKEN_SECONDS, pineOf } from './adapter.ts';
import { sandboxOf } from './host.ts';
import { sandboxNotFound } from './sandboxes.ts';

const Registered = z.object({
  computer_id: z.string(),
  binding_revision: z.int(),
  sandbox_id: z.string().optional(),
});

export const portalRoutes = [
  daemonRoute({
    method: 'POST',
    path: '/v1/control-token',
    needs: 'pk',
    summary: "Get a short-lived token for the sandboxes' life cycle",
    returns: z.object({ token: z.string(), expires_in: z.int(), expires_at: z.string() }),
    handle({ daemon, request }) {
      const { token, expiresAt } = pineOf(daemon).controlTokens.issue(authenticate(daemon, request));
      return { token, expires_in: CONTROL_TOKEN_SECONDS, expires_at: expiresAt.toISOString() };
    },
  }),
  daemonRoute({
    method: 'POST',
    path: '/v1/computers',
    needs: 'pk',
    summary: "Make a stopped Computer with an id of the caller's choosing",
    body: RegisterRequest,
    returns: Registered,
    handle({ daemon, body }) {
      const { claims } = pineOf(daemon);
      const { computer_id } = body;
      if (claims.find(computer_id) && !daemon.computers.find(computer_id))
        throw new ConiferError(
          'invalid-computer-id',
          "That id was a deleted Computer's. Generate a new one.",
        );
      return { computer_id, binding_revision: claims.register(computer_id, body).revision };
    },
  }),
  daemonRoute({
    method: 'GET',
    path: '/v1/computers/:id',
    needs: 'pk',
    summary: "Read a Computer's binding revision and sandbox",
    returns: Registered,
    handle({ daemon, params }) {
      const { claims, sandboxes } = pineOf(daemon);
      const { claim, computer } = claims.get(params.id);
      return {
        computer_id: computer.id,
        binding_revision: claim.revision,
        sandbox_id: sandboxes.idOf(computer),
      };
    },
  }),
  daemonRoute({
    method: 'DELETE',
    path: '/v1/computers/:id',
    needs: 'pk',
    summary: 'Delete a Computer that a Pine client made, and bar its id',
    handle: ({ daemon, params }) => pineOf(daemon).claims.delete(params.id),
  }),
  daemonRoute({
    method: 'POST',
    path: '/v1/computers/:id/attach-credentials',
    needs: 'pk',
    summary: 'Get the single-use token that binds a sandbox to a Computer',
    body: AttachRequest,
    returns: AttachCredentials,
    handle({ daemon, params, body }) {
      const { claims, sandboxes } = pineOf(daemon);
      const reservation = sandboxes.reservation(body.sandbox_id);
      if (!reservation) throw sandboxNotFound();
      return reservation.authorize(params.id, body, claims);
    },
  }),
  daemonRoute({
    method: 'GET',
    path: '/v1/project-policy',
    needs: 'pk',
    summary: "Read the project's limits; only the host's room limits Computers",
    handle: () => ({ max_concurrent_computers: null, lifecycle: null }),
  }),
  daemonRoute({
    method: 'GET',
    path: '/health',
    needs: 'none',
    summary: "Say that the daemon answers, and on a sandbox's host that the sandbox exists",
    handle: () => ({ status: 'ok' }),
  }),
  daemonRoute({
    method: 'GET',
    path: '/v1/coord/bind-pubkey',
    needs: 'none',
    summary: "On a sandbox's host: read what a bind must quote",
    handle({ daemon, request }) {
      const reservation = pineOf(daemon).sandboxes.reservation(sandboxOf(daemon, request.raw) ?? '');
      if (!reservation) throw sandboxNotFound();
      return { ...reservation.identity, fetched_at: Math.floor(Date.now() / 1000) };
    },
  }),
  daemonRoute({
    method: 'POST',
    path: '/v1/coord/bind',
    needs: 'ticket',
    summary: "On a sandbox's host: spend a bind token to start the Computer and get its ct_",
    body: BindRequest,
    returns: Binding,
    handle: ({ daemon, request, body }) =>
      pineOf(daemon).sandboxes.bind(sandboxOf(daemon, request.raw) ?? '', body),
  }),
];
