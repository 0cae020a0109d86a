import { ConiferError } from '../contract/errors.ts';
import type { SessionInfo } from '../contract/sessions.ts';
import { Agent } from './agent.ts';
import { SessionArtifacts } from './artifacts.ts';
import { Control } from './control.ts';
import type { CallOptions, Endpoint } from './endpoint.ts';
import { Files } from './files.ts';
import { Handoffs } from './handoffs.ts';
import { Page } from './page.ts';
import { SessionPasskeys } from './passkeys.ts';
import { SessionPart } from './route-client.ts';
import { Shell } from './shell.ts';
import { SessionSkills } from './skills.ts';
import { Tabs } from './tabs.ts';

/** One session, and all that it can do. */
export class SessionHandle extends SessionPart {
  readonly shell: Shell;
  readonly files: Files;
  readonly artifacts: SessionArtifacts;
  readonly tabs: Tabs;
  readonly page: Page;
  readonly control: Control;
  readonly handoffs: Handoffs;
  readonly agent: Agent;
  readonly skills: SessionSkills;
  readonly passkeys: SessionPasskeys;

  constructor(
    private readonly computer: Endpoint,
    readonly name: string,
  ) {
    super(computer, name);
    this.shell = new Shell(computer, name);
    this.files = new Files(computer, name);
    this.artifacts = new SessionArtifacts(computer, name);
    this.tabs = new Tabs(computer, name);
    this.page = new Page(computer, name);
    this.control = new Control(computer, name);
    this.handoffs = new Handoffs(computer, name);
    this.passkeys = new SessionPasskeys(computer, name);
    this.agent = new Agent(computer, name);
    this.skills = new SessionSkills(computer, name);
  }

  async get(options?: CallOptions): Promise<SessionInfo> {
    return (await this.routes.call('sessions.get', options)).session;
  }

  /** Ends it. Without `clean`, a new session of its name gets its files and agent history back. */
  destroy({ clean, ...options }: { clean?: boolean } & CallOptions = {}): Promise<void> {
    return this.routes.call('sessions.destroy', { ...options, query: { clean } });
  }

  /** A further `ps_` token, good for this session alone. */
  async createToken(options?: CallOptions): Promise<string> {
    return (await this.routes.call('sessions.createToken', options)).token;
  }

  /**
   * Its CDP endpoint with a `ps_` token in it: the one given, or this client's own, or else a new one.
   * @example
   * const browser = await chromium.connectOverCDP(await session.cdpUrl());
   */
  async cdpUrl({ token, ...options }: { token?: string } & CallOptions = {}): Promise<string> {
    const { browser, blind } = await this.get(options);
    if (blind)
      throw new ConiferError('blind-session', 'A blind session has no CDP endpoint. Use a browser session.');
    if (!browser)
      throw new ConiferError('no-browser', 'A shell-only session has no window. Use a browser session.');
    const own = this.computer.token?.startsWith('ps_') ? this.computer.token : undefined;
    return `${browser.ws_url}?token=${token ?? own ?? (await this.createToken(options))}`;
  }
}
