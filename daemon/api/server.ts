import { randomUUID } from 'node:crypto';
import { IncomingMessage } from 'node:http';
import websocket from '@fastify/websocket';
import Fastify, {
  type FastifyBaseLogger,
  type FastifyInstance,
  type FastifyRequest,
  LogController,
} from 'fastify';
import { MIB } from '../contract/config/limits.ts';
import { ConiferError } from '../contract/errors.ts';
import type { Daemon } from './daemon.ts';
import { mountRoute } from './dispatch.ts';
import { parseJson } from './input.ts';
import { checkOrigin } from './origins.ts';
import { checkSandboxHost, rewriteUrl } from './pine/host.ts';
import { refuseUnreadable, sendProblem } from './problems.ts';
import { routes } from './routes/index.ts';

/**
 * Node hands every offer of an upgrade to the WebSocket server. Java's HttpClient and `curl --http2`
 * offer HTTP/2 with each call, and must get a plain answer.
 */
class Incoming extends IncomingMessage {
  declare private offered: boolean;

  get upgrade(): boolean {
    return this.offered && this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(offered: boolean) {
    this.offered = offered;
  }
}

function noCompiler(): never {
  throw new Error("Routes have no schemas of Fastify's kind.");
}

export async function createServer(daemon: Daemon): Promise<FastifyInstance> {
  const { limits } = daemon.config;
  const app = Fastify({
    loggerInstance: daemon.log as FastifyBaseLogger,
    // URLs can hold tokens and file names. The audit log says who called what.
    logController: new LogController({ disableRequestLogging: true }),
    http: { IncomingMessage: Incoming },
    clientErrorHandler: refuseUnreadable,
    genReqId: () => randomUUID(),
    bodyLimit: limits.json_body_mb * MIB,
    forceCloseConnections: true,
    exposeHeadRoutes: false,
    // zod checks every route's input, and Fastify's own compilers are slow to load.
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
    routerOptions: { maxParamLength: 8192 },
    rewriteUrl: (request) => rewriteUrl(daemon, request),
    frameworkErrors: (error, _request, reply) => void sendProblem(reply, error),
  });
  await app.register(websocket, {
    options: { maxPayload: limits.cdp_message_mb * MIB, perMessageDeflate: false },
    errorHandler(error, socket, request) {
      request.log.debug({ reason: error.message }, 'a WebSocket broke');
      socket.terminate();
    },
  });
  app.decorateRequest('grant', undefined);
  app.decorateRequest('accept', undefined);
  app.decorateRequest('created', undefined);

  app.addHook('onRequest', async (request, reply) => {
    void reply.headers({
      'x-request-id': request.id,
      'x-computer-spec-version': '1',
      'x-content-type-options': 'nosniff',
    });
    checkOrigin(daemon, request, reply);
    checkSandboxHost(daemon, request.raw);
  });
  app.setErrorHandler((error, _request, reply) => sendProblem(reply, error));
  app.setNotFoundHandler(({ method, url }) => {
    throw new ConiferError(
      'route-not-found',
      `There is no ${method} ${url.split('?')[0]}. See /openapi.json.`,
    );
  });

  // The route decides how a body is read, so `curl -d` works without a Content-Type.
  app.removeAllContentTypeParsers();
  await app.register(async (json) => {
    json.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: FastifyRequest, body: Buffer) =>
      parseJson(body),
    );
    for (const route of routes) if (!route.upload) mountRoute(json, daemon, route);
  });
  await app.register(async (uploads) => {
    uploads.addContentTypeParser('*', async () => undefined);
    for (const route of routes) if (route.upload) mountRoute(uploads, daemon, route);
  });
  return app;
}
