import { ConiferError, messageOf } from '../../contract/errors.ts';
import type { SandboxInfo } from '../../contract/pine.ts';
import { pineLifecycleRoutes } from '../../contract/routes/pine/lifecycle.ts';
import { tokenOf } from '../authorize.ts';
import { implement, type RequestContext, type Route } from '../handlers.ts';
import { pineOf } from './adapter.ts';

type Caller = Pick<RequestContext, 'daemon' | 'request' | 'reply'>;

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
        return await route.handle(call);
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

export const pineLifecycleHandlers = implement(pineLifecycleRoutes, {
  create: (call) => tagged(call, sandboxesOf(call).create(call.body)),
  async get(call) {
    const { params, request, reply, signal } = call;
    const describe = () => tagged(call, sandboxesOf(call).describe(params.id));
    const unchanged = () => etagOf(describe()) === request.headers['if-none-match'];
    if (unchanged()) await sandboxesOf(call).changed(params.id, signal);
    return unchanged() ? reply.code(304).send() : describe();
  },
  delete(call) {
    assertMatch(call, call.params.id);
    return sandboxesOf(call).release(call.params.id);
  },
  stop(call) {
    const sandbox = sandboxesOf(call).describe(call.params.id);
    sandboxesOf(call)
      .release(sandbox.id)
      .catch((error) => call.daemon.log.error({ reason: messageOf(error) }, 'a sandbox did not stop'));
    return { ...sandbox, status: { state: 'Stopping' as const } };
  },
  setIdleTimeout(call) {
    const { id } = call.params;
    assertMatch(call, id);
    sandboxesOf(call).setIdleTimeout(id, call.body.seconds);
    return tagged(call, sandboxesOf(call).describe(id));
  },
  pause: (call) => sandboxesOf(call).boundComputer(call.params.id).pause(),
  resume: (call) => sandboxesOf(call).boundComputer(call.params.id).resume(),
}).map(guarded);
