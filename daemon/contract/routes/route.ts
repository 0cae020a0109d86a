import type { z } from 'zod';

/** The kinds of token, from highest to lowest: a project's, a Computer's and a session's. */
export type Rank = 'pk' | 'ct' | 'ps';

/** What a route's path names. The daemon looks that up, and checks that the token covers it. */
export type Scope = 'daemon' | 'computer' | 'session';

/** The paths of a Computer's and a session's routes are relative to this one. */
export const COMPUTER_PATH = '/computers/:computer';

/** All that the daemon, the SDK and the API reference know about a route. */
export interface RouteDefinition {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** `:name` is one segment, and `*` is the rest. */
  path: string;
  /** The lowest rank that may call. A `ticket` route checks a short-lived token of its own. */
  needs: Rank | 'ticket' | 'none';
  summary: string;
  query?: z.ZodType;
  body?: z.ZodType;
  /** The body is not parsed: the handler streams it from `request.raw` and enforces its limit. */
  upload?: true;
  returns?: z.ZodType;
  /** The reply is a stream of server-sent events. Make this with `eventsOf`. */
  events?: EventsOf<unknown>;
  /** The media type of any other reply that is not JSON. */
  produces?: string;
  websocket?: true;
  /** A request that gets as far as the protocol is refused in JSON-RPC's way, and not with a problem document. */
  jsonRpc?: true;
  /** By default 200, or 204 when the handler returns nothing. */
  status?: number;
  /** Also served while the Computer is stopped or paused. */
  anyState?: true;
  /** Read over and over by monitors, and so left out of the audit log, like every GET of JSON. */
  polled?: true;
}

export type ScopedRoute = RouteDefinition & { scope: Scope };

/** Carries the type of a stream's events. `data` is never set. */
export interface EventsOf<Data> {
  data?: Data;
}

export const eventsOf = <Data>(): EventsOf<Data> => ({});

/** The names of a path's parameters. */
export type ParamsOf<Path extends string> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamsOf<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : Path extends `${string}*`
      ? '*'
      : never;

/** Makes a misspelt field a type error, which inferring the definition's own type would not. */
type NoOtherFields<Definition> = Record<Exclude<keyof Definition, keyof RouteDefinition>, never>;

const inScope =
  <Name extends Scope>(scope: Name) =>
  <const Definition extends RouteDefinition>(
    definition: Definition & NoOtherFields<Definition>,
  ): Definition & { scope: Name } => ({ ...definition, scope });

export const daemonRoute = inScope('daemon');

/** A route below `/computers/:computer`. */
export const computerRoute = inScope('computer');

/** A route below `/computers/:computer` whose path has `:session`. */
export const sessionRoute = inScope('session');
