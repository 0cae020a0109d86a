import { EventEmitter } from 'node:events';
import type { TabInfo } from '../contract/tabs.ts';
import type { CdpSession } from './cdp/connection.ts';
import { tabClosed } from './cdp/errors.ts';
import { inFrames, inMainFrame } from './in-frames.ts';
import { PhoneView } from './phone-view.ts';
import { type RestOptions, untilAtRest } from './rest.ts';
import type { Tab } from './tab.ts';
import type { Upload, Uploads } from './uploads.ts';
import type { Window } from './window.ts';

export interface FileChooser {
  multiple: boolean;
  /** It asks for a folder. Each file's name is then its path, from the folder's own name on. */
  folder: boolean;
  choose(files: Upload[]): Promise<void>;
}

/** What the live view does for the person at a window, blind or not, and the daemon in a private one. */
export class HumanControls extends EventEmitter<{ tabs: []; fileChooser: [FileChooser] }> {
  readonly phone: PhoneView;
  /** Whether a person has clicked or typed in the window, and the origins of the pages at which they typed. */
  wasUsed = false;
  readonly typedAt = new Set<string>();
  private readonly notedPrompts = new WeakSet<object>();

  constructor(
    private readonly window: Window,
    private readonly uploads: Uploads,
  ) {
    super();
    this.setMaxListeners(0);
    window.on('tabs', () => this.emit('tabs'));
    this.phone = new PhoneView(window);
    window.on('added', (tab) => {
      this.offerFiles(tab);
      tab.loads.on('change', () => this.emit('tabs'));
    });
  }

  get hasDialog(): boolean {
    return this.window.active?.dialog !== undefined;
  }

  /** Whether keys go to a prompt of the browser's own. That for an HTTP password lies over an error page. */
  async isPrompting(): Promise<boolean> {
    return this.hasDialog || (await this.inMainFrame('location.protocol')) === 'chrome-error:';
  }

  /** Whether a prompt has opened since this was last asked. */
  takeNewPrompt(): boolean {
    const prompt = this.window.active?.dialog ?? this.window.httpAuth.prompted;
    if (!prompt || this.notedPrompts.has(prompt)) return false;
    this.notedPrompts.add(prompt);
    return true;
  }

  noteUse({ typed }: { typed: boolean }): void {
    this.wasUsed = true;
    if (typed && /^https?:/.test(this.url)) this.typedAt.add(new URL(this.url).origin);
  }

  isLoading(id: string): boolean {
    return this.window.tabs.get(id)?.loads.loading ?? false;
  }

  /** Resolves with whether every tab came to rest in time. */
  untilAtRest(options: RestOptions): Promise<boolean> {
    return untilAtRest(() => [...this.window.tabs.values()], options);
  }

  /** The address of the tab in front. */
  get url(): string {
    return this.window.active?.page.url ?? '';
  }

  /** Evaluates in each frame of the tab in front, the main one first. */
  inFrames<Value>(expression: string): Promise<(Value | undefined)[]> {
    return inFrames(this.window.active, expression);
  }

  inMainFrame<Value>(expression: string): Promise<Value | undefined> {
    return inMainFrame(this.window.active, expression);
  }

  /** Loads a page in a tab of its own, which has none of the others' sessionStorage, and closes the others. */
  async loadAlone(url: string): Promise<void> {
    const address = this.window.rules.sites.check(url);
    const others = [...this.window.tabs.values()];
    const tab = await this.window.openTab();
    await Promise.all([tab.load(address), ...others.map((other) => this.window.closeTab(other))]);
  }

  /** The daemon's own session on the tab in front. No rule of the gateway applies to it. */
  get cdp(): CdpSession {
    const { active } = this.window;
    if (!active) throw tabClosed();
    return active.session;
  }

  tabs(): TabInfo[] {
    return this.window.describeTabs();
  }

  async navigate(url: string): Promise<void> {
    await this.cdp.send('Page.navigate', { url: this.window.rules.sites.check(url) });
  }

  async open(url = 'about:blank'): Promise<void> {
    await this.window.openTab(this.window.rules.sites.check(url));
  }

  async activate(id: string): Promise<void> {
    await this.window.activate(this.window.tab(id));
  }

  async close(id: string): Promise<void> {
    await this.window.closeTab(this.window.tab(id));
  }

  private offerFiles(tab: Tab): void {
    tab.interceptFiles(this.window.held);
    tab.on('fileChooser', async ({ mode, backendNodeId }, session) => {
      const described = await session.send('DOM.describeNode', { backendNodeId }).catch(() => undefined);
      const isName = (text: string, index: number) => text === 'webkitdirectory' && index % 2 === 0;
      const folder = described?.node.attributes?.some(isName) ?? false;
      this.emit('fileChooser', {
        multiple: mode === 'selectMultiple',
        folder,
        choose: async (chosen) => {
          const { uploads } = this;
          const files = await (folder
            ? uploads.stageTree(chosen)
            : Promise.all(chosen.map((each) => uploads.stage(each))));
          await session.send('DOM.setFileInputFiles', { files, backendNodeId });
        },
      });
    });
  }
}
