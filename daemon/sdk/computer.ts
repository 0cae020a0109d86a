import type { ComputerInfo, StartedComputer } from '../contract/computers.ts';
import type { CreatedSession, CreateSession, SessionInfo } from '../contract/sessions.ts';
import { Artifacts } from './artifacts.ts';
import { type CallOptions, type Endpoint, segments } from './endpoint.ts';
import { SessionHandle } from './session.ts';
import { SignIns } from './sign-ins.ts';
import { Skills } from './skills.ts';

/** One Computer: its life cycle, and what its sessions share. */
export class ComputerHandle {
  /** The routes below `/computers/{c}`. */
  readonly api: Endpoint;
  readonly sessions: Sessions;
  readonly signIns: SignIns;
  readonly artifacts: Artifacts;
  readonly skills: Skills;

  constructor(
    daemon: Endpoint,
    readonly name: string,
  ) {
    this.api = daemon.below(segments`/computers/${name}`);
    this.sessions = new Sessions(this.api);
    this.signIns = new SignIns(this.api);
    this.artifacts = new Artifacts(this.api);
    this.skills = new Skills(this.api);
  }

  /** A session, by name. This makes no request. */
  session(name: string): SessionHandle {
    return new SessionHandle(this.api, name);
  }

  get(options?: CallOptions): Promise<ComputerInfo> {
    return this.described('GET', '', options);
  }

  /** Starts it, or leaves it running, and gives a new `ct_` token. */
  start(options?: CallOptions): Promise<StartedComputer> {
    return this.described('POST', '/start', options);
  }

  /** Ends its sessions and removes their files. A persistent Computer keeps sign-ins, skills and artifacts. */
  stop(options?: CallOptions): Promise<ComputerInfo> {
    return this.described('POST', '/stop', options);
  }

  /** Freezes its processes. Sessions and tokens stay. */
  pause(options?: CallOptions): Promise<ComputerInfo> {
    return this.described('POST', '/pause', options);
  }

  resume(options?: CallOptions): Promise<ComputerInfo> {
    return this.described('POST', '/resume', options);
  }

  /** Its sign-ins and skills, for `computers.import`. The bytes are not encrypted. It must have no sessions. */
  async export(options?: CallOptions): Promise<AsyncIterable<Uint8Array>> {
    return (await this.api.request('POST', '/export', options)).body;
  }

  /** Removes it for good, with its sign-ins, skills and artifacts. */
  delete(options?: CallOptions): Promise<void> {
    return this.api.call('DELETE', '', options);
  }

  private async described<Info>(method: string, path: string, options?: CallOptions): Promise<Info> {
    return (await this.api.call<{ computer: Info }>(method, path, options)).computer;
  }
}

export class Sessions {
  constructor(private readonly api: Endpoint) {}

  /**
   * Creates a session. `info.token` is its `ps_`, shown only here.
   * @example
   * const session = await computer.sessions.create({ name: 'build', browser: false });
   */
  async create(
    json: CreateSession = {},
    options?: CallOptions,
  ): Promise<SessionHandle & { info: CreatedSession }> {
    const { session } = await this.api.call<{ session: CreatedSession }>('POST', '/sessions', {
      ...options,
      json,
    });
    return Object.assign(new SessionHandle(this.api, session.name), { info: session });
  }

  async list(options?: CallOptions): Promise<SessionInfo[]> {
    return (await this.api.call<{ sessions: SessionInfo[] }>('GET', '/sessions', options)).sessions;
  }
}
