import type { ComputerInfo, CreateComputer, StartedComputer } from '../contract/computers.ts';
import type { CreatedKey, KeyInfo } from '../contract/keys.ts';
import type { Status } from '../contract/status.ts';
import { ComputerHandle } from './computer.ts';
import { type CallOptions, Endpoint, segments } from './endpoint.ts';
import type { Bytes, Transport } from './transport.ts';

/** A client of one daemon. Get one from `connect`. */
export class Conifer {
  /** Any route, for what has no method here. */
  readonly api: Endpoint;
  readonly computers: Computers;
  readonly keys: Keys;

  constructor(transport: Transport) {
    this.api = new Endpoint(transport);
    this.computers = new Computers(this.api);
    this.keys = new Keys(this.api);
  }

  status(options?: CallOptions): Promise<Status> {
    return this.api.call('GET', '/status', options);
  }

  /** A Computer, by name or id. This makes no request. */
  computer(nameOrId: string): ComputerHandle {
    return new ComputerHandle(this.api, nameOrId);
  }
}

export class Computers {
  constructor(private readonly api: Endpoint) {}

  /**
   * Creates a Computer and resolves once it runs.
   * @example
   * const computer = await conifer.computers.create({ name: 'work' });
   * const session = await computer.sessions.create({ url: 'https://example.com' });
   */
  async create(
    json: CreateComputer = {},
    options?: CallOptions,
  ): Promise<ComputerHandle & { info: StartedComputer }> {
    const { computer } = await this.api.call<{ computer: StartedComputer }>('POST', '/computers', {
      ...options,
      json,
    });
    return Object.assign(new ComputerHandle(this.api, computer.name), { info: computer });
  }

  /** Makes a stopped Computer from what `computer.export` gave. */
  async import(
    bytes: Bytes,
    { name, ...options }: { name?: string } & CallOptions = {},
  ): Promise<ComputerInfo> {
    const request = { ...options, bytes, query: { name } };
    return (await this.api.call<{ computer: ComputerInfo }>('POST', '/computer-imports', request)).computer;
  }

  async list(options?: CallOptions): Promise<ComputerInfo[]> {
    return (await this.api.call<{ computers: ComputerInfo[] }>('GET', '/computers', options)).computers;
  }
}

export class Keys {
  constructor(private readonly api: Endpoint) {}

  /** Makes a `pk_` project key. Its token is shown only here. */
  async create(json: { name?: string } = {}, options?: CallOptions): Promise<CreatedKey> {
    return (await this.api.call<{ key: CreatedKey }>('POST', '/keys', { ...options, json })).key;
  }

  async list(options?: CallOptions): Promise<KeyInfo[]> {
    return (await this.api.call<{ keys: KeyInfo[] }>('GET', '/keys', options)).keys;
  }

  revoke(id: string, options?: CallOptions): Promise<void> {
    return this.api.call('DELETE', segments`/keys/${id}`, options);
  }
}
