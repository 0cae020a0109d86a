import type { FastifyReply, FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import type { z } from 'zod';
import type { Grant, Rank } from '../access/tokens.ts';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import type { Daemon } from './daemon.ts';

type Schema = z.ZodType | undefined;
type Parsed<S extends Schema> = S extends z.ZodType ? z.output<S> : undefined;
type Params<Path extends string> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | Params<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : Path extends `${string}*`
      ? '*'
      : never;

/** What a handler gets: checked input, and what the path names. */
export interface Call<
  Path extends string = string,
  Query extends Schema = Schema,
  Body extends Schema = Schema,
> {
  daemon: Daemon;
  /** Absent on routes that need no token. */
  grant: Grant | undefined;
  params: Record<Params<Path>, string>;
  query: Parsed<Query>;
  body: Parsed<Body>;
  /** Aborts when the caller goes away or its token ends. */
  signal: AbortSignal;
  request: FastifyRequest;
  reply: FastifyReply;
}

interface Definition<
  Scope,
  Path extends string,
  Query extends Schema,
  Body extends Schema,
  Reply extends Schema,
> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: Path;
  /** The lowest rank that may call. A `ticket` route redeems a single-use token of its own. */
  needs: Rank | 'ticket' | 'none';
  summary: string;
  query?: Query;
  body?: Body;
  /** The body is not parsed: the handler streams it from `request.raw` and enforces its limit. */
  upload?: boolean;
  returns?: Reply;
  /** The media type of a reply that is not JSON. */
  produces?: string;
  /** By default 200, or 204 when the handler returns nothing. */
  status?: number;
  /** Also served while the Computer is stopped or paused. */
  anyState?: boolean;
  /** Read over and over by monitors, and so left out of the audit log, like every GET of JSON. */
  polled?: boolean;
  /** Runs after the token check, before the path's session is looked up. */
  before?(daemon: Daemon, request: FastifyRequest): Promise<void>;
  handle?(
    call: Call<Path, Query, Body> & Scope,
  ): Reply extends z.ZodType
    ? Promise<z.input<Reply> | FastifyReply> | z.input<Reply> | FastifyReply
    : unknown;
  /** For a WebSocket, in place of `handle`. It runs before the upgrade, so what it throws is an HTTP error. */
  upgrade?(call: Call<Path, Query, Body> & Scope): Promise<Accept> | Accept;
}

export type Accept = (socket: WebSocket) => void;

export interface Route extends Definition<object, string, Schema, Schema, Schema> {
  scope: 'daemon' | 'computer' | 'session';
}

function builder<Scope>(scope: Route['scope'], prefix: string) {
  return <
    Path extends string,
    Query extends Schema = undefined,
    Body extends Schema = undefined,
    Reply extends Schema = undefined,
  >(
    definition: Definition<Scope, Path, Query, Body, Reply>,
  ) => ({ ...definition, scope, path: prefix + definition.path }) as unknown as Route;
}

export const daemonRoute = builder<object>('daemon', '');

/** A route below `/computers/:computer`. */
export const computerRoute = builder<{ computer: Computer }>('computer', '/computers/:computer');

/** A route below `/computers/:computer` whose path has `:session`. */
export const sessionRoute = builder<{ computer: Computer; session: Session }>(
  'session',
  '/computers/:computer',
);
