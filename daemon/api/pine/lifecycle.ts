import { ConiferError, messageOf } from '../../contract/errors.ts';
import { CreateSandbox, IdleTimeoutRequest, SandboxInfo } from '../../contract/pine.ts';
import { tokenOf } from '../authorize.ts';
import { type Call, daemonRoute, type Route } from '../route.ts';
import { pineOf } from './adapter.ts';

type Caller = Pick<Call, 'daemon' | 'request' | 'reply'>;

const sandboxesOf = ({ daemon }: Caller) => pineOf(daemon).sandboxes;
const etagOf = ({ status, lifecycle }: SandboxInfo) => `"${status.state}-${lifecycle.idle_timeout_seconds}"`;

function tagged({ reply }: Caller, sandbox: SandboxInfo): SandboxInfo {
  void reply.header('etag', etagOf(sandbox));
  return sandbox;
}

function assertMatch(call: Caller, id: string): void {
  const [wanted, etag] = [call.request.headers['if-match'], etagOf(sandboxesOf(call).describe(id))];
  if (wanted === undefined || wanted === '*' || wanted === etag) return;
  throw new ConiferError('precondition-failed', 'The sandbox has changed since that ETag. Read it again.');
}

/** Asks for a control token, and gives errors the `code` and `message` that these routes have. */
function guarded(route: Route): Route {
  return {
    ...route,
    async handle(call) {
      try {
        const grant = pineOf(call.daemon).controlTokens.peek(tokenOf(call.request) ?? '');
        if (!grant || grant.ended.aborted)
          throw new ConiferError(
            'unauthorized',
            'This route needs a control token. Get one from POST /v1/control-token.',
          );
        call.request.grant = grant;
        return await route.handle?.(call);
      } catch (error) {
        if (!(error instanceof ConiferError)) throw error;
        const { slug, message, extensions } = error;
        throw new ConiferError(slug, message, {
          code: slug.toUpperCase().replaceAll('-', '_'),
          message,
          ...extensions,
        });
      }
    },
  };
}

const transition = (verb: 'pause' | 'resume', summary: string) =>
  daemonRoute({
    method: 'POST',
    path: `/sandboxes/:id/${verb}`,
    needs: 'ticket',
    summary,
    handle: (call) => sandboxesOf(call).boundComputer(call.params.id)[verb](),
  });

export const lifecycleRoutes = [
  daemonRoute({
    method: 'POST',
    path: '/computer-sandboxes',
    needs: 'ticket',
    summary: 'Reserve a sandbox; its Computer starts at the bind',
    body: CreateSandbox,
    returns: SandboxInfo,
    status: 201,
    handle: (call) => tagged(call, sandboxesOf(call).create(call.body)),
  }),
  daemonRoute({
    method: 'GET',
    path: '/sandboxes/:id',
    needs: 'ticket',
    summary: 'Describe a sandbox. With If-None-Match, wait for it to change',
    returns: SandboxInfo,
    async handle(call) {
      const { params, request, reply, signal } = call;
      const describe = () => tagged(call, sandboxesOf(call).describe(params.id));
      const unchanged = () => etagOf(describe()) === request.headers['if-none-match'];
      if (unchanged()) await sandboxesOf(call).changed(params.id, signal);
      return unchanged() ? reply.code(304).send() : describe();
    },
  }),
  daemonRoute({
    method: 'DELETE',
    path: '/sandboxes/:id',
    needs: 'ticket',
    summary: "Stop a sandbox's Computer, and return once its state is saved",
    handle(call) {
      assertMatch(call, call.params.id);
      return sandboxesOf(call).release(call.params.id);
    },
  }),
  daemonRoute({
    method: 'POST',
    path: '/sandboxes/:id/stop',
    needs: 'ticket',
    summary: "Begin to stop a sandbox's Computer",
    returns: SandboxInfo,
    status: 202,
    handle(call) {
      const sandbox = sandboxesOf(call).describe(call.params.id);
      sandboxesOf(call)
        .release(sandbox.id)
        .catch((error) => call.daemon.log.error({ reason: messageOf(error) }, 'a sandbox did not stop'));
      return { ...sandbox, status: { state: 'Stopping' as const } };
    },
  }),
  daemonRoute({
    method: 'PUT',
    path: '/sandboxes/:id/idle-timeout',
    needs: 'ticket',
    summary: 'Set how long a sandbox lasts without work',
    body: IdleTimeoutRequest,
    returns: SandboxInfo,
    handle(call) {
      const { id } = call.params;
      assertMatch(call, id);
      sandboxesOf(call).setIdleTimeout(id, call.body.seconds);
      return tagged(call, sandboxesOf(call).describe(id));
    },
  }),
  transition('pause', "Freeze a sandbox's Computer"),
  transition('resume', "Thaw a sandbox's Computer"),
].map(guarded);
