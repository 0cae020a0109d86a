import type { z } from 'zod';
import type * as subjects from '../contract/routes/index.ts';
import type { EventsOf, ParamsOf, Scope } from '../contract/routes/route.ts';
import type { CallOptions, Endpoint, RequestOptions } from './endpoint.ts';
import { routeTable } from './route-table.ts';
import type { Bytes, Socket, WireResponse } from './transport.ts';

type Subjects = typeof subjects;

/** The names, such as `shell.exec`, of the routes whose definitions fit `Kind`. */
export type RouteName<Kind> = {
  [Subject in keyof Subjects]: {
    [Name in keyof Subjects[Subject] & string]: Subjects[Subject][Name] extends Kind
      ? `${Subject}.${Name}`
      : never;
  }[keyof Subjects[Subject] & string];
}[keyof Subjects];

type Definition<Name> = Name extends `${infer Subject extends keyof Subjects}.${infer Route}`
  ? Subjects[Subject][Route & keyof Subjects[Subject]]
  : never;

/** A field that may be left out if an empty object would do. */
type Field<Key extends string, Value> =
  Record<never, never> extends Value ? Partial<Record<Key, Value>> : Record<Key, Value>;

/** A query is text on the wire, so its values are typed as the daemon reads them. */
type Query<Schema> = { [Key in keyof z.input<Schema>]: z.output<Schema>[Key & keyof z.output<Schema>] };

type Params<Route> = Route extends { path: infer Path extends string; scope: infer RouteScope }
  ? Record<Exclude<ParamsOf<Path>, RouteScope>, string | number>
  : never;

type Input<Route> = CallOptions &
  Pick<RequestOptions, 'headers'> &
  Field<'params', Params<Route>> &
  (Route extends { query: infer Schema } ? Field<'query', Query<Schema>> : unknown) &
  (Route extends { body: infer Schema } ? Field<'body', z.input<Schema>> : unknown) &
  (Route extends { upload: true } ? { bytes: Bytes } : unknown);

type Arguments<Name> =
  Record<never, never> extends Input<Definition<Name>>
    ? [input?: Input<Definition<Name>>]
    : [input: Input<Definition<Name>>];

type Reply<Name> = Definition<Name> extends { returns: infer Schema } ? z.output<Schema> : undefined;
type EventData<Name> = Definition<Name> extends { events: EventsOf<infer Data> } ? Data : never;

type PathParams = Record<string, string | number>;

/** Fills in a path's parameters. Each value stays one segment, whatever it holds. */
export function fillPath(path: string, params: PathParams): string {
  return path.replace(/:(\w+)|\*/g, (star, name = star) => encodeURIComponent(params[name] ?? ''));
}

/**
 * Calls the routes of one scope by name. Their methods, paths and types come from `contract/routes/`.
 * `endpoint` is the daemon's for the daemon's routes, and a Computer's for its own and its sessions'.
 */
export class RouteClient<In extends Scope> {
  constructor(
    private readonly endpoint: Endpoint,
    private readonly params: PathParams = {},
  ) {}

  call<Name extends RouteName<{ scope: In }>>(name: Name, ...[input]: Arguments<Name>): Promise<Reply<Name>> {
    return this.endpoint.call(...this.resolve(name, input));
  }

  /** For a reply's headers, or one that is not JSON. */
  request<Name extends RouteName<{ scope: In }>>(
    name: Name,
    ...[input]: Arguments<Name>
  ): Promise<WireResponse> {
    return this.endpoint.request(...this.resolve(name, input));
  }

  async *events<Name extends RouteName<{ scope: In; events: object }>>(
    name: Name,
    ...[input]: Arguments<Name>
  ): AsyncGenerator<EventData<Name>> {
    for await (const { data } of this.endpoint.events<EventData<Name>>(...this.resolve(name, input)))
      yield data;
  }

  socket<Name extends RouteName<{ scope: In; websocket: true }>>(
    name: Name,
    ...[input]: Arguments<Name>
  ): Promise<Socket> {
    const [, path, options] = this.resolve(name, input);
    return this.endpoint.socket(path, options);
  }

  /** For a route that carries another protocol, and so has no types here. */
  endpointOf(name: RouteName<{ scope: In }>): Endpoint {
    return this.endpoint.below(this.resolve(name)[1]);
  }

  private resolve(name: string, input: object = {}): [method: string, path: string, options: RequestOptions] {
    const route = routeTable[name];
    if (!route) throw new TypeError(`No route is named ${name}.`);
    const [method, path] = route;
    const { params, body, ...options }: RequestOptions & { params?: PathParams; body?: unknown } = input;
    return [method, fillPath(path, { ...this.params, ...params }), { ...options, json: body }];
  }
}

/** A part of the SDK that acts on one Computer. */
export abstract class ComputerPart {
  protected readonly routes: RouteClient<'computer'>;

  constructor(computer: Endpoint) {
    this.routes = new RouteClient(computer);
  }
}

/** A part of the SDK that acts on one session. */
export abstract class SessionPart {
  protected readonly routes: RouteClient<'session'>;

  constructor(computer: Endpoint, session: string) {
    this.routes = new RouteClient(computer, { session });
  }
}
