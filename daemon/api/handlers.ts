import type { FastifyReply, FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import type { z } from 'zod';
import type { Grant } from '../access/tokens.ts';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import { COMPUTER_PATH, type ParamsOf, type ScopedRoute } from '../contract/routes/route.ts';
import type { Daemon } from './daemon.ts';

/** What every handler gets. */
export interface RequestContext {
  daemon: Daemon;
  /** Absent on routes that need no token. */
  grant: Grant | undefined;
  /** Aborts when the caller goes away or its token ends. */
  signal: AbortSignal;
  request: FastifyRequest;
  reply: FastifyReply;
}

export interface ComputerContext extends RequestContext {
  computer: Computer;
}

export interface SessionContext extends ComputerContext {
  session: Session;
}

/** Takes over a WebSocket. Its handler has run before the upgrade, so what that throws is an HTTP error. */
export type Accept = (socket: WebSocket) => void;

/** Runs after the token check, before the path's session is looked up. */
type Before = (daemon: Daemon, request: FastifyRequest) => Promise<void>;

/** A route's definition, with its whole path and its handler. */
export interface Route extends ScopedRoute {
  before?: Before;
  handle(call: RequestContext & { params: object; query: unknown; body: unknown }): unknown;
}

type Contexts = { daemon: RequestContext; computer: ComputerContext; session: SessionContext };

type Input<Definition extends ScopedRoute> = {
  params: Record<ParamsOf<Definition['path']>, string>;
  query: Definition extends { query: z.ZodType } ? z.output<Definition['query']> : undefined;
  body: Definition extends { body: z.ZodType } ? z.output<Definition['body']> : undefined;
};

type Result<Definition> = Definition extends { websocket: true }
  ? Accept
  : Definition extends { returns: z.ZodType }
    ? z.input<Definition['returns']> | FastifyReply
    : unknown;

type Handler<Definition extends ScopedRoute> = (
  call: Contexts[Definition['scope']] & Input<Definition>,
) => Result<Definition> | Promise<Result<Definition>>;

type Handlers<Definitions extends Record<string, ScopedRoute>> = {
  [Name in keyof Definitions]:
    | Handler<Definitions[Name]>
    | { before: Before; handle: Handler<Definitions[Name]> };
};

/** Gives each route of a subject its handler. One that is missing, or that doesn't fit, is a type error. */
export function implement<Definitions extends Record<string, ScopedRoute>>(
  definitions: Definitions,
  handlers: NoInfer<Handlers<Definitions>>,
): Route[] {
  return Object.entries(definitions).map(([name, definition]) => {
    const handler = handlers[name];
    const path = definition.scope === 'daemon' ? definition.path : COMPUTER_PATH + definition.path;
    return {
      ...definition,
      path,
      ...(typeof handler === 'function' ? { handle: handler } : handler),
    } as Route;
  });
}
