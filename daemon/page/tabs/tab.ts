import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../../browser/cdp/connection.ts';
import { requestsIn, type WireRequest } from '../../browser/wire/entries.ts';
import type { Journal } from '../../browser/wire/journal.ts';
import type { ConiferError } from '../../contract/errors.ts';
import type { PageDialog } from '../../contract/page.ts';
import { Mouse } from '../input/mouse.ts';
import type { Outline } from '../script-types.ts';
import { Frame } from './frame.ts';

interface TabEvents {
  /** Any of its public state has changed. */
  change: [];
  /** A cross-site frame brought a session of its own. */
  session: [session: CdpSession];
  document: [frame: Frame];
}

/** One attached tab: its frames, and whether it is loading, asking a question or dead. */
export class Tab extends EventEmitter<TabEvents> {
  readonly main: Frame;
  readonly mouse: Mouse;
  readonly sessions = new Set<CdpSession>();
  /** Resolves when its frames are known. A hung page never gets so far. */
  readonly ready: Promise<void>;
  /** Frames with a navigation under way. */
  readonly loading = new Set<string>();
  documents = 0;
  dialog?: PageDialog & { origin: string; defaultText: string };
  crashed = false;
  /** Where text was last entered, and when. */
  typed?: { frame: Frame; at: number };
  /** Why it can no longer be used. */
  ended?: ConiferError;

  /** The outline of the last snapshot, and the one that the last report led up to. */
  snapshot?: Outline;
  reported?: Outline;
  /** The last that was reported with no modal in front. */
  uncovered?: Outline;

  private readonly byId = new Map<string, Frame>();

  constructor(
    readonly id: string,
    readonly session: CdpSession,
    readonly journal: Journal,
    private readonly newPrefix: () => string,
  ) {
    super();
    this.setMaxListeners(0);
    // A tab's main frame has the id of its target.
    this.main = this.place(id, undefined, session);
    this.mouse = new Mouse(session);
    this.listenToTab();
    session.post('Inspector.enable');
    session.post('Emulation.setFocusEmulationEnabled', { enabled: true });
    this.ready = this.adopt(session).catch(() => {});
  }

  get url(): string {
    return this.main.url;
  }

  /** Its latest, from all its frames. */
  get requests(): WireRequest[] {
    return requestsIn(this.journal.of(this.id));
  }

  /** The main frame first, and each parent before its children. */
  frames(): Frame[] {
    return [...this.byId.values()];
  }

  end(reason: ConiferError): void {
    this.ended ??= reason;
    for (const session of this.sessions) session.dispose();
    this.emit('change');
  }

  private changing<Params extends unknown[]>(
    update: (...params: Params) => void,
  ): (...params: Params) => void {
    return (...params) => {
      update(...params);
      this.emit('change');
    };
  }

  private listenToTab(): void {
    const { session } = this;
    session.on(
      'Page.javascriptDialogOpening',
      this.changing(({ type, message, url, defaultPrompt = '' }) => {
        this.dialog = {
          type,
          message,
          origin: originOf(url),
          defaultText: defaultPrompt,
        };
      }),
    );
    session.on(
      'Page.javascriptDialogClosed',
      this.changing(({ result }) => {
        if (this.dialog?.type === 'beforeunload' && !result) this.loading.clear();
        this.dialog = undefined;
      }),
    );
    session.on(
      'Inspector.targetCrashed',
      this.changing(() => {
        this.crashed = true;
        this.dialog = undefined;
        this.loading.clear();
        this.forget(this.main);
      }),
    );
    session.on(
      'Inspector.targetReloadedAfterCrash',
      this.changing(() => {
        this.crashed = false;
      }),
    );
  }

  private async adopt(session: CdpSession): Promise<void> {
    this.sessions.add(session);
    session.on('Page.frameAttached', ({ frameId, parentFrameId }) => {
      if (!this.hasOwnSession(frameId, session)) this.place(frameId, parentFrameId, session);
    });
    session.on(
      'Page.frameDetached',
      this.changing(({ frameId, reason }) => {
        // A swap only moves the frame to another process.
        if (reason !== 'swap') this.remove(this.byId.get(frameId));
      }),
    );
    session.on(
      'Page.frameNavigated',
      this.changing((event) => this.navigated(event, session)),
    );
    session.on(
      'Page.navigatedWithinDocument',
      this.changing(({ frameId, url }) => {
        const frame = this.byId.get(frameId);
        if (frame) frame.url = url;
      }),
    );
    session.on(
      'Page.frameRequestedNavigation',
      this.changing(({ frameId, disposition }) => {
        if (disposition === 'currentTab') this.loading.add(frameId);
      }),
    );
    session.on(
      'Page.frameStartedLoading',
      this.changing(({ frameId }) => this.loading.add(frameId)),
    );
    session.on(
      'Page.frameStoppedLoading',
      this.changing(({ frameId }) => this.loading.delete(frameId)),
    );
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      if (targetInfo.type !== 'iframe') return;
      const child = session.child(sessionId);
      if (targetInfo.parentFrameId) this.place(targetInfo.targetId, targetInfo.parentFrameId, child);
      this.adopt(child).catch(() => {});
      this.emit('session', child);
    });
    session.on(
      'Target.detachedFromTarget',
      this.changing(({ sessionId }) => this.drop(sessionId)),
    );

    session.post('Page.enable', { enableFileChooserOpenedEvent: true });
    await Promise.all([
      this.readFrames(session),
      session.send('Target.setAutoAttach', {
        autoAttach: true,
        waitForDebuggerOnStart: false,
        flatten: true,
        filter: [{ type: 'iframe' }],
      }),
    ]);
  }

  private async readFrames(session: CdpSession): Promise<void> {
    const trees = [(await session.send('Page.getFrameTree')).frameTree];
    for (const { frame, childFrames = [] } of trees) {
      // The answer may be older than the frame's move to a process of its own.
      if (frame.id !== trees[0]?.frame.id && this.hasOwnSession(frame.id, session)) continue;
      const placed = this.place(frame.id, frame.parentId, session);
      placed.url = urlOf(frame);
      trees.push(...childFrames);
      this.emit('document', placed);
    }
    // A cross-site frame may have finished loading before its session was listening.
    const [root] = trees;
    if (root && session !== this.session) this.loading.delete(root.frame.id);
    this.emit('change');
  }

  private hasOwnSession(frameId: string, parents: CdpSession): boolean {
    return (this.byId.get(frameId)?.session ?? parents) !== parents;
  }

  private navigated({ frame, type }: Protocol.Page.FrameNavigatedEvent, session: CdpSession): void {
    const placed = this.place(frame.id, frame.parentId, session);
    const restored = type === 'BackForwardCacheRestore';
    // A restored page's cross-site frames are attached before this event, and must outlive it.
    this.forget(placed, restored ? session : undefined);
    placed.url = urlOf(frame);
    this.loading.delete(frame.id);
    if (placed === this.main) {
      this.documents++;
      this.crashed = false;
    }
    if (restored) this.readFrames(session).catch(() => {});
    else this.emit('document', placed);
  }

  private place(id: string, parentId: string | undefined, session: CdpSession): Frame {
    const parent =
      parentId === undefined
        ? undefined
        : this.place(parentId, undefined, this.byId.get(parentId)?.session ?? session);
    const frame = this.byId.get(id) ?? new Frame(id, session, parent, this.newPrefix);
    if (frame.session !== session) frame.reset(session);
    this.byId.set(id, frame);
    frame.parent?.children.add(frame);
    return frame;
  }

  /** Forgets a frame's document and the frames in it, or only those of one session. */
  private forget(frame: Frame, only?: CdpSession): void {
    frame.reset();
    for (const child of frame.children) if (!only || child.session === only) this.remove(child);
  }

  private remove(frame: Frame | undefined): void {
    if (!frame) return;
    this.forget(frame);
    this.byId.delete(frame.id);
    frame.parent?.children.delete(frame);
    this.loading.delete(frame.id);
  }

  private drop(sessionId: string): void {
    const session = [...this.sessions].find(({ id }) => id === sessionId);
    if (!session) return;
    session.dispose();
    this.sessions.delete(session);
    for (const frame of this.frames()) if (frame.session === session) this.remove(frame);
  }
}

export function originOf(url: string): string {
  return URL.parse(url)?.origin ?? 'null';
}

function urlOf(frame: Protocol.Page.Frame): string {
  return frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? '');
}
