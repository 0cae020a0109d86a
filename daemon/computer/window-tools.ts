import { addAbortListener } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { FileChooser, HumanControls } from '../browser/human-controls.ts';
import { ConiferError } from '../contract/errors.ts';
import { Keysym } from '../contract/keysyms.ts';
import type { LiveTab, PhoneState, ViewerMessage } from '../contract/live.ts';
import { COPY_ANSWER, COPY_QUESTION } from '../contract/page-events.ts';
import type { PasskeyCeremony } from '../contract/passkeys.ts';
import { MAX_PASTE_LENGTH } from '../contract/paste.ts';
import type { InputSession } from '../desktop/input-session.ts';
import { Progress } from '../util/progress.ts';
import type { Session } from './session.ts';

/** A page's request for files, which a viewer is answering. */
export interface FileRequest {
  readonly multiple: boolean;
  readonly folder: boolean;
  /** False once it is answered, or the viewer has left or lost control. */
  isOpen(): boolean;
  add(name: string, source: Readable, size?: number): Promise<void>;
}

const MAX_FILES = 1000;
/** A page that shows a dialog takes no text, and the person needs their keys to answer it. */
const PASTE_WAIT_MS = 2000;
const FIELDS_EVERY_MS = 250;
/** A page that opens a dialog meanwhile gives no answer. */
const LOOK_WAIT_MS = 1000;
const ONE_SHORT_LINE = /^(\P{Cc}{0,512})\r?\n?$/u;
const TAKE_COPIED = `new Promise((resolve) => {
  addEventListener('${COPY_ANSWER}', ({ detail }) => resolve(detail), { once: true });
  if (dispatchEvent(new Event('${COPY_QUESTION}', { cancelable: true }))) resolve();
}).then((text) => text?.slice?.(0, ${MAX_PASTE_LENGTH}))`;

/** What a viewer does with a window beyond keys and pointer: the toolbar's work, pasting and uploads. */
export class WindowTools {
  private readonly humanControls: HumanControls;
  private phoneWatch?: Promise<void>;
  private shownOnPhone = '';
  private asked?: { chooser: FileChooser; files: { name: string; path: string }[] };

  constructor(
    private readonly session: Session,
    private readonly signal: AbortSignal,
  ) {
    this.humanControls = session.browser.humanControls;
  }

  noteUse(typed: boolean): void {
    this.humanControls.noteUse({ typed });
  }

  followTabs(show: (tabs: LiveTab[]) => void): void {
    let shown = '';
    const update = () => {
      const tabs = this.humanControls.tabs().map(({ target_id: id, url, title, active = false }) => ({
        id,
        url: url.slice(0, 2048),
        title,
        active,
        loading: this.humanControls.isLoading(id) || undefined,
      }));
      if (JSON.stringify(tabs) !== shown) show(tabs);
      shown = JSON.stringify(tabs);
    };
    this.humanControls.on('tabs', update);
    addAbortListener(this.signal, () => this.humanControls.off('tabs', update));
    update();
  }

  /** Also at each change of control, since only a viewer who drives can answer. */
  followPasskeyRequests(ask: (request: PasskeyCeremony | undefined) => void): void {
    const { passkeys, control } = this.session;
    let asked = false;
    const update = () => {
      const [request] = control.held ? passkeys.ceremonies() : [];
      if (request || asked) ask(request);
      asked = request !== undefined;
    };
    passkeys.on('ceremonies', update);
    control.on('window', update);
    addAbortListener(this.signal, () => {
      passkeys.off('ceremonies', update);
      control.off('window', update);
    });
    update();
  }

  followFileChoosers(ask: (request: FileRequest) => void): void {
    const offer = (chooser: FileChooser) => {
      const asked: NonNullable<typeof this.asked> = { chooser, files: [] };
      const { workdir } = this.session;
      this.asked = asked;
      ask({
        multiple: chooser.multiple,
        folder: chooser.folder,
        isOpen: () => this.asked === asked && !this.signal.aborted && this.session.control.held,
        add: async (name, source, size) => {
          if (asked.files.length >= MAX_FILES)
            throw new ConiferError('invalid-field', `Choose at most ${MAX_FILES} files at a time.`);
          const stored = await workdir.attach(chooser.folder ? name.split('/') : [name], source, size);
          asked.files.push({ name, path: stored.relative_path });
        },
      });
    };
    this.humanControls.on('fileChooser', offer);
    addAbortListener(this.signal, () => this.humanControls.off('fileChooser', offer));
  }

  /** Only a blind window, since automation relies on the size of its own. It lasts until the viewer leaves. */
  fitPhone(size: { width: number; height: number } | undefined, show: (state: PhoneState) => void): void {
    if (this.session.kind !== 'blind') return;
    const { phone } = this.humanControls;
    void phone.resize(size);
    const watch = async () => {
      for (; ; await delay(FIELDS_EVERY_MS, undefined, { signal: this.signal })) {
        const state = await Progress.atMost(LOOK_WAIT_MS, phone.look());
        if (!state || JSON.stringify(state) === this.shownOnPhone) continue;
        this.shownOnPhone = JSON.stringify(state);
        show(state);
      }
    };
    this.phoneWatch ??= watch().catch(() => phone.resize(undefined));
  }

  /** Chromium drops the first key that a new prompt gets, so that one is a Shift of ours. */
  async wakePrompt(inputSession: InputSession): Promise<void> {
    if (!this.humanControls.takeNewPrompt()) return;
    for (const down of [true, false]) await inputSession.key(Keysym.ShiftRight, down);
  }

  /** X doesn't say which window has copied, so the text is taken from the page that the person holds. */
  async takeCopied(): Promise<string | undefined> {
    const texts = await this.humanControls.inFrames<unknown>(TAKE_COPIED);
    return texts.find((text): text is string => typeof text === 'string' && text !== '');
  }

  /** Text never goes by X's clipboard, which every window shares. */
  async paste(text: string, inputSession: InputSession): Promise<void> {
    await this.wakePrompt(inputSession);
    // A password or a code is typed, so that it is not even in the daemon's own CDP traffic.
    const line = ONE_SHORT_LINE.exec(text)?.[1];
    if (line !== undefined && this.session.kind === 'blind') return inputSession.type(line);
    await inputSession.settled();
    // Inserted text would land in the page behind a prompt.
    if (await Progress.atMost(PASTE_WAIT_MS, this.humanControls.isPrompting()))
      return inputSession.type(line ?? text.slice(0, 512).replace(/\p{Cc}+/gu, ' '));
    await Progress.atMost(PASTE_WAIT_MS, this.humanControls.cdp.send('Input.insertText', { text }));
  }

  async run(message: Exclude<ViewerMessage, { type: 'paste' | 'phone' }>): Promise<void> {
    const { humanControls } = this;
    switch (message.type) {
      case 'navigate':
        return humanControls.navigate(message.url);
      case 'open-tab':
        return humanControls.open(message.url);
      case 'activate-tab':
        return humanControls.activate(message.id);
      case 'close-tab':
        return humanControls.close(message.id);
      case 'reload':
        return void (await humanControls.cdp.send('Page.reload', {}));
      case 'scroll': {
        const { x, y, dx: deltaX, dy: deltaY } = message;
        return humanControls.cdp.post('Input.dispatchMouseEvent', {
          type: 'mouseWheel',
          x,
          y,
          deltaX,
          deltaY,
        });
      }
      case 'answer':
        await humanControls.phone.answer(message);
        // The next dialog may have the same words.
        this.shownOnPhone = '';
        return;
      case 'back':
        return this.goInHistory(-1);
      case 'forward':
        return this.goInHistory(1);
      case 'approve-passkey':
        return void (await this.session.passkeys.decide(message.id, message.approve ? 'person' : undefined));
      case 'files-sent':
        return this.handOverFiles();
    }
  }

  private async goInHistory(steps: number): Promise<void> {
    const { cdp } = this.humanControls;
    const { entries, currentIndex } = await cdp.send('Page.getNavigationHistory');
    const entry = entries[currentIndex + steps];
    if (entry) await cdp.send('Page.navigateToHistoryEntry', { entryId: entry.id });
  }

  private async handOverFiles(): Promise<void> {
    const { asked } = this;
    this.asked = undefined;
    if (!asked) return;
    const { workdir } = this.session;
    const opened = asked.files.map(async ({ name, path }) => ({ ...(await workdir.openUpload(path)), name }));
    await asked.chooser.choose(await Promise.all(opened));
  }
}
