import { randomUUID } from 'node:crypto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Computer } from '../../computer/computer.ts';
import type { Session } from '../../computer/session.ts';
import { ConiferError } from '../../contract/errors.ts';
import { describeIssues } from '../../contract/issues.ts';
import { mcpRoutes } from '../../contract/routes/mcp.ts';
import { CreateSession } from '../../contract/sessions.ts';
import type { Daemon } from '../daemon.ts';
import { implement } from '../handlers.ts';
import { answerMcp } from '../mcp-server.ts';

/** Requests that arrive together wait for the same new session. */
const opening = new Map<string, Promise<unknown>>();

function create(computer: Computer, name: string): Promise<unknown> {
  const request = CreateSession.safeParse({ name });
  if (!request.success)
    throw new ConiferError(
      'invalid-field',
      `${describeIssues(request.error)}. Correct the session's name in the URL.`,
    );
  const key = `${computer.id}/${name}`;
  const opened = opening.get(key) ?? computer.sessions.recreate(name).finally(() => opening.delete(key));
  opening.set(key, opened);
  return opened;
}

/** A `ps_` token gets here only if its session exists, so only higher ranks can create one. */
async function createIfMissing(daemon: Daemon, { params, body }: FastifyRequest): Promise<void> {
  const names = params as { computer: string; session: string };
  const computer = daemon.computers.get(names.computer);
  const isMcp = typeof body === 'object' && body !== null && 'jsonrpc' in body;
  if (isMcp && !computer.sessions.find(names.session)) await create(computer, names.session);
}

function refuseBlind(session: Session): void {
  if (session.kind === 'blind')
    throw new ConiferError(
      'blind-session',
      'Only a person can use a blind session. Give MCP another session.',
    );
}

/** The protocol's way to say that this server pushes nothing, and has no state to end. */
function onlyPost({ session, reply }: { session: Session; reply: FastifyReply }) {
  refuseBlind(session);
  const error = { code: -32000, message: 'Method not allowed. Use POST.' };
  return reply.code(405).header('allow', 'POST').send({ jsonrpc: '2.0', error, id: null });
}

export const mcpHandlers = implement(mcpRoutes, {
  post: {
    before: createIfMissing,
    async handle({ computer, session, request, reply, signal }) {
      refuseBlind(session);
      // The id only tells one client's request ids from another's, so it outlives a restart.
      const client = request.headers['mcp-session-id']?.toString() ?? randomUUID();
      session.servesMcp = true;
      const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
        name,
        String(value),
      ]);
      const asFetch = new Request('http://localhost/mcp', { method: 'POST', headers, signal });
      return reply.send(
        await answerMcp(asFetch, request.body ?? null, { computer, session, client, signal }),
      );
    },
  },
  get: onlyPost,
  delete: onlyPost,
});
