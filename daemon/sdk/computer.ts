import type { ComputerInfo, StartedComputer } from '../contract/computers.ts';
import { COMPUTER_PATH } from '../contract/routes/route.ts';
import type { CreatedSession, CreateSession, KeptSession, SessionInfo } from '../contract/sessions.ts';
import { Approvals } from './approvals.ts';
import { Artifacts } from './artifacts.ts';
import type { CallOptions, Endpoint } from './endpoint.ts';
import { ComputerSettings, Identity } from './identity.ts';
import { Passkeys } from './passkeys.ts';
import { ComputerPart, fillPath, RouteClient } from './route-client.ts';
import { Batches, Runs, Schedules, Webhooks } from './runs.ts';
import { SessionHandle } from './session.ts';
import { SignIns } from './sign-ins.ts';
import { Skills } from './skills.ts';
import { Vault } from './vault.ts';

/** One Computer: its life cycle, and what its sessions share. */
export class ComputerHandle {
  /** The routes below `/computers/{c}`. */
  readonly api: Endpoint;
  readonly sessions: Sessions;
  readonly signIns: SignIns;
  readonly approvals: Approvals;
  readonly artifacts: Artifacts;
  readonly skills: Skills;
  readonly runs: Runs;
  readonly batches: Batches;
  readonly schedules: Schedules;
  readonly webhooks: Webhooks;
  readonly identity: Identity;
  readonly vault: Vault;
  readonly passkeys: Passkeys;
  readonly settings: ComputerSettings;
  private readonly routes: RouteClient<'computer'>;

  constructor(
    daemon: Endpoint,
    readonly name: string,
  ) {
    this.api = daemon.below(fillPath(COMPUTER_PATH, { computer: name }));
    this.routes = new RouteClient(this.api);
    this.sessions = new Sessions(this.api);
    this.signIns = new SignIns(this.api);
    this.approvals = new Approvals(this.api);
    this.artifacts = new Artifacts(this.api);
    this.skills = new Skills(this.api);
    this.runs = new Runs(this.api);
    this.batches = new Batches(this.api);
    this.schedules = new Schedules(this.api);
    this.webhooks = new Webhooks(this.api);
    this.identity = new Identity(this.api);
    this.vault = new Vault(this.api);
    this.passkeys = new Passkeys(this.api);
    this.settings = new ComputerSettings(this.api);
  }

  /** A session, by name. This makes no request. */
  session(name: string): SessionHandle {
    return new SessionHandle(this.api, name);
  }

  async get(options?: CallOptions): Promise<ComputerInfo> {
    return (await this.routes.call('computers.get', options)).computer;
  }

  /** Starts it, or leaves it running, and gives a new `ct_` token. */
  async start(options?: CallOptions): Promise<StartedComputer> {
    return (await this.routes.call('computers.start', options)).computer;
  }

  /** Ends its sessions and removes their files. A persistent Computer keeps sign-ins, skills and artifacts. */
  async stop(options?: CallOptions): Promise<ComputerInfo> {
    return (await this.routes.call('computers.stop', options)).computer;
  }

  /** Freezes its processes. Sessions and tokens stay. */
  async pause(options?: CallOptions): Promise<ComputerInfo> {
    return (await this.routes.call('computers.pause', options)).computer;
  }

  async resume(options?: CallOptions): Promise<ComputerInfo> {
    return (await this.routes.call('computers.resume', options)).computer;
  }

  /** Its sign-ins and skills, for `computers.import`. The bytes are not encrypted. It must have no sessions. */
  async export(options?: CallOptions): Promise<AsyncIterable<Uint8Array>> {
    return (await this.routes.request('computers.export', options)).body;
  }

  /** Removes it for good, with its sign-ins, skills and artifacts. */
  delete(options?: CallOptions): Promise<void> {
    return this.routes.call('computers.delete', options);
  }
}

export class Sessions extends ComputerPart {
  constructor(private readonly computer: Endpoint) {
    super(computer);
  }

  /**
   * Creates a session. `info.token` is its `ps_`, shown only here.
   * @example
   * const session = await computer.sessions.create({ name: 'build', browser: false });
   */
  async create(
    request: CreateSession = {},
    options?: CallOptions,
  ): Promise<SessionHandle & { info: CreatedSession }> {
    const { session } = await this.routes.call('sessions.create', { ...options, body: request });
    return Object.assign(new SessionHandle(this.computer, session.name), { info: session });
  }

  async list(options?: CallOptions): Promise<SessionInfo[]> {
    return (await this.routes.call('sessions.list', options)).sessions;
  }

  /** The ended sessions whose files are kept until the Computer stops. */
  async kept(options?: CallOptions): Promise<KeptSession[]> {
    return (await this.routes.call('sessions.kept', options)).sessions;
  }

  /** Creates an ended session again, with its files, kind, label and limits. */
  async reopen(name: string, options?: CallOptions): Promise<SessionHandle & { info: CreatedSession }> {
    const { session } = await this.routes.call('sessions.reopen', { ...options, params: { name } });
    return Object.assign(new SessionHandle(this.computer, name), { info: session });
  }

  /** Removes an ended session's files and agent history. */
  discard(name: string, options?: CallOptions): Promise<void> {
    return this.routes.call('sessions.discard', { ...options, params: { name } });
  }
}
