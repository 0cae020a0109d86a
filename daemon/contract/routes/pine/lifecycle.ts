import { CreateSandbox, IdleTimeoutRequest, SandboxInfo } from '../../pine.ts';
import { daemonRoute } from '../route.ts';

export const pineLifecycleRoutes = {
  create: daemonRoute({
    method: 'POST',
    path: '/computer-sandboxes',
    needs: 'ticket',
    summary: 'Reserve a sandbox; its Computer starts at the bind',
    body: CreateSandbox,
    returns: SandboxInfo,
    status: 201,
  }),
  get: daemonRoute({
    method: 'GET',
    path: '/sandboxes/:id',
    needs: 'ticket',
    summary: 'Describe a sandbox. With If-None-Match, wait for it to change',
    returns: SandboxInfo,
  }),
  delete: daemonRoute({
    method: 'DELETE',
    path: '/sandboxes/:id',
    needs: 'ticket',
    summary: "Stop a sandbox's Computer, and return once its state is saved",
  }),
  stop: daemonRoute({
    method: 'POST',
    path: '/sandboxes/:id/stop',
    needs: 'ticket',
    summary: "Begin to stop a sandbox's Computer",
    returns: SandboxInfo,
    status: 202,
  }),
  setIdleTimeout: daemonRoute({
    method: 'PUT',
    path: '/sandboxes/:id/idle-timeout',
    needs: 'ticket',
    summary: 'Set how long a sandbox lasts without work',
    body: IdleTimeoutRequest,
    returns: SandboxInfo,
  }),
  pause: daemonRoute({
    method: 'POST',
    path: '/sandboxes/:id/pause',
    needs: 'ticket',
    summary: "Freeze a sandbox's Computer",
  }),
  resume: daemonRoute({
    method: 'POST',
    path: '/sandboxes/:id/resume',
    needs: 'ticket',
    summary: "Thaw a sandbox's Computer",
  }),
};
