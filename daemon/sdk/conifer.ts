import type { ComputerInfo, CreateComputer, StartedComputer } from '../contract/computers.ts';
import type { CreatedKey, KeyInfo } from '../contract/keys.ts';
import type { Status } from '../contract/status.ts';
import { ComputerHandle } from './computer.ts';
import { type CallOptions, Endpoint } from './endpoint.ts';
import { RouteClient } from './route-client.ts';
import type { Bytes, Transport } from './transport.ts';

/** A client of one daemon. Get one from `connect`. */
export class Conifer {
  /** Any route, for what has no method here. */
  readonly api: Endpoint;
  readonly computers: Computers;
  readonly keys: Keys;
  private readonly routes: RouteClient<'daemon'>;

  constructor(transport: Transport) {
    this.api = new Endpoint(transport);
    this.routes = new RouteClient(this.api);
    this.computers = new Computers(this.routes, this.api);
    this.keys = new Keys(this.routes);
  }

  status(options?: CallOptions): Promise<Status> {
    return this.routes.call('status.get', options);
  }

  /** A Computer, by name or id. This makes no request. */
  computer(nameOrId: string): ComputerHandle {
    return new ComputerHandle(this.api, nameOrId);
  }
}

export class Computers {
  constructor(
    private readonly routes: RouteClient<'daemon'>,
    private readonly daemon: Endpoint,
  ) {}

  /**
   * Creates a Computer and resolves once it runs.
   * @example
   * const computer = await conifer.computers.create({ name: 'work' });
   * const session = await computer.sessions.create({ url: 'https://example.com' });
   */
  async create(
    request: CreateComputer = {},
    options?: CallOptions,
  ): Promise<ComputerHandle & { info: StartedComputer }> {
    const { computer } = await this.routes.call('computers.create', { ...options, body: request });
    return Object.assign(new ComputerHandle(this.daemon, computer.name), { info: computer });
  }

  /** Makes a stopped Computer from what `computer.export` gave. */
  async import(
    bytes: Bytes,
    { name, ...options }: { name?: string } & CallOptions = {},
  ): Promise<ComputerInfo> {
    return (await this.routes.call('computers.import', { ...options, bytes, query: { name } })).computer;
  }

  async list(options?: CallOptions): Promise<ComputerInfo[]> {
    return (await this.routes.call('computers.list', options)).computers;
  }
}

export class Keys {
  constructor(private readonly routes: RouteClient<'daemon'>) {}

  /** Makes a `pk_` project key. Its token is shown only here. */
  async create(request: { name?: string } = {}, options?: CallOptions): Promise<CreatedKey> {
    return (await this.routes.call('keys.create', { ...options, body: request })).key;
  }

  async list(options?: CallOptions): Promise<KeyInfo[]> {
    return (await this.routes.call('keys.list', options)).keys;
  }

  revoke(id: string, options?: CallOptions): Promise<void> {
    return this.routes.call('keys.revoke', { ...options, params: { id } });
  }
}
