import { z } from 'zod';
import { AttachCredentials, AttachRequest, Binding, BindRequest, RegisterRequest } from '../../pine.ts';
import { daemonRoute } from '../route.ts';

const Registered = z.object({
  computer_id: z.string(),
  binding_revision: z.int(),
  sandbox_id: z.string().optional(),
});

export const pinePortalRoutes = {
  controlToken: daemonRoute({
    method: 'POST',
    path: '/v1/control-token',
    needs: 'pk',
    summary: "Get a short-lived token for the sandboxes' life cycle",
    returns: z.object({ token: z.string(), expires_in: z.int(), expires_at: z.string() }),
  }),
  register: daemonRoute({
    method: 'POST',
    path: '/v1/computers',
    needs: 'pk',
    summary: "Make a stopped Computer with an id of the caller's choosing",
    body: RegisterRequest,
    returns: Registered,
  }),
  getComputer: daemonRoute({
    method: 'GET',
    path: '/v1/computers/:id',
    needs: 'pk',
    summary: "Read a Computer's binding revision and sandbox",
    returns: Registered,
  }),
  deleteComputer: daemonRoute({
    method: 'DELETE',
    path: '/v1/computers/:id',
    needs: 'pk',
    summary: 'Delete a Computer that a Pine client made, and bar its id',
  }),
  attachCredentials: daemonRoute({
    method: 'POST',
    path: '/v1/computers/:id/attach-credentials',
    needs: 'pk',
    summary: 'Get the single-use token that binds a sandbox to a Computer',
    body: AttachRequest,
    returns: AttachCredentials,
  }),
  projectPolicy: daemonRoute({
    method: 'GET',
    path: '/v1/project-policy',
    needs: 'pk',
    summary: "Read the project's limits; only the host's room limits Computers",
  }),
  health: daemonRoute({
    method: 'GET',
    path: '/health',
    needs: 'none',
    summary: "Say that the daemon answers, and on a sandbox's host that the sandbox exists",
  }),
  bindKey: daemonRoute({
    method: 'GET',
    path: '/v1/coord/bind-pubkey',
    needs: 'none',
    summary: "On a sandbox's host: read what a bind must quote",
  }),
  bind: daemonRoute({
    method: 'POST',
    path: '/v1/coord/bind',
    needs: 'ticket',
    summary: "On a sandbox's host: spend a bind token to start the Computer and get its ct_",
    body: BindRequest,
    returns: Binding,
  }),
};
