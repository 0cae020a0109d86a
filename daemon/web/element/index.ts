import { type ErrorSlug, messageOf } from '../../contract/errors.ts';
import type { DaemonMessage, LiveTab } from '../../contract/live.ts';
import { MAX_PASTE_LENGTH } from '../../contract/paste.ts';
import { inPlainWords } from '../plain-words.ts';
import { Connection } from './connection.ts';
import { Phone } from './phone.ts';
import { Sheet } from './sheet.ts';
import { Stage } from './stage.ts';
import { styles } from './styles.ts';
import { Toolbar } from './toolbar.ts';

export type { LiveTab };
export type DesktopState = 'idle' | 'connecting' | 'connected' | 'reconnecting' | 'closed';

/** The reply of `POST …/desktop-token`. With a `url` attribute, the token alone will do. */
export type TokenCallback = () => Promise<string | { token: string; url?: string }>;

export interface DesktopError {
  slug?: ErrorSlug;
  message: string;
}

export interface DesktopEvents {
  statechange: { state: DesktopState; error?: DesktopError };
  controlchange: { drivable: boolean };
  tabschange: { tabs: LiveTab[] };
  remotecopy: { text: string };
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;
/** These pass, or the next request for a token says what came of them. */
const PASSING: unknown[] = ['computer-paused', 'sandbox-not-ready', 'browser-crashed'];
const WORDS = {
  idle: '',
  connecting: 'Connecting…',
  connected: '',
  reconnecting: 'Reconnecting…',
  closed: 'Disconnected.',
};

/** An element whose `addEventListener` knows these events. */
const EventfulElement = HTMLElement as new () => {
  addEventListener<Type extends keyof DesktopEvents>(
    type: Type,
    listener: (event: CustomEvent<DesktopEvents[Type]>) => void,
    options?: AddEventListenerOptions | boolean,
  ): void;
} & HTMLElement;

/**
 * The live view of one session.
 * @example
 * <conifer-desktop mode="drive"></conifer-desktop>
 * desktop.getToken = () => fetch('/my-backend/desktop-token').then((response) => response.json());
 */
export class ConiferDesktop extends EventfulElement {
  static readonly observedAttributes = ['mode', 'scale'];

  #getToken?: TokenCallback;
  #state: DesktopState = 'idle';
  #tabs: LiveTab[] = [];
  #held = false;
  #drivable = false;
  #connection?: Connection;
  /** Aborts when this run of attempts is given up. */
  #run?: AbortController;
  /** While the device's clipboard is being read, which no key may overtake. */
  #pasting?: Promise<void>;
  readonly #stage = new Stage({
    key: (keysym, down) => {
      const send = () => this.#connection?.rfb.sendKey(keysym, null, down);
      void (this.#pasting?.then(send) ?? send());
    },
    paste: (text) => this.paste(text),
    pastesLocally: () => this.#shares('in'),
    leave: () => (this.getAttribute('toolbar') === 'off' ? this.blur() : this.#toolbar.focus()),
  });
  readonly #toolbar: Toolbar = new Toolbar(
    (message) => {
      this.#connection?.send(message);
      this.focus();
    },
    {
      showKeyboard: () => this.showKeyboard(),
      paste: () => this.#pasteFromDevice(),
      toggleZoom: () => this.setAttribute('scale', this.getAttribute('scale') === 'none' ? 'fit' : 'none'),
    },
  );

  readonly #phone: Phone = new Phone(this.#stage.screen, {
    send: (message) => this.#connection?.send(message),
    showKeyboard: () => this.showKeyboard(),
    changed: () => this.#update(),
  });

  readonly #sheet = new Sheet((answer) => this.#connection?.send(answer));

  constructor() {
    super();
    const root = this.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [styles];
    this.#stage.element.append(this.#sheet.element);
    root.append(this.#toolbar.element, this.#stage.element);
    // A page may have set these before this module was loaded, which hides the accessors.
    for (const name of ['getToken', 'mode'] as const) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Object.assign(this, { [name]: value });
    }
  }

  /** Called for every connection. An error with `retryable: false` ends the attempts. Setting it connects. */
  get getToken(): TokenCallback | undefined {
    return this.#getToken;
  }

  set getToken(callback: TokenCallback | undefined) {
    if (callback === this.#getToken) return;
    this.#getToken = callback;
    this.connect();
  }

  /** In `drive` mode, input goes to the window while a person has control of the session. */
  get mode(): 'view' | 'drive' {
    return this.getAttribute('mode') === 'drive' ? 'drive' : 'view';
  }

  set mode(mode: 'view' | 'drive') {
    this.setAttribute('mode', mode);
  }

  get state(): DesktopState {
    return this.#state;
  }

  /** Whether input counts now. */
  get drivable(): boolean {
    return this.#drivable;
  }

  get tabs(): LiveTab[] {
    return this.#tabs;
  }

  /** Connects anew. */
  connect(): void {
    this.#stop();
    const getToken = this.isConnected ? this.#getToken : undefined;
    this.#run = getToken && new AbortController();
    if (getToken && this.#run) void this.#keepConnected(getToken, this.#run.signal);
    this.#enter(getToken ? 'connecting' : 'idle');
  }

  disconnect(): void {
    this.#stop();
    this.#enter('closed');
  }

  override focus(): void {
    this.#stage.focus();
  }

  override blur(): void {
    if (this.shadowRoot?.activeElement instanceof HTMLElement) this.shadowRoot.activeElement.blur();
  }

  /** Opens a phone's keyboard. Call it from a tap. */
  showKeyboard(): void {
    this.#stage.showKeyboard();
  }

  paste(text: string): void {
    if (!this.#drivable || !text) return;
    if (text.length <= MAX_PASTE_LENGTH) this.#connection?.send({ type: 'paste', text });
    else
      this.#stage.notice.show(`Paste at most ${MAX_PASTE_LENGTH.toLocaleString('en')} characters at a time.`);
  }

  connectedCallback(): void {
    if (!this.#run) this.connect();
  }

  disconnectedCallback(): void {
    this.disconnect();
  }

  attributeChangedCallback(): void {
    this.#update();
  }

  async #keepConnected(getToken: TokenCallback, signal: AbortSignal): Promise<void> {
    for (let wait = FIRST_RETRY_MS; ; wait = Math.min(wait * 2, LONGEST_RETRY_MS)) {
      const failure = await this.#connectOnce(getToken, signal).catch((error) => error ?? {});
      if (signal.aborted) return;
      if (this.#state === 'connected') wait = FIRST_RETRY_MS;
      const error = failure && { slug: failure.slug, message: messageOf(failure) };
      if (failure?.retryable === false && !PASSING.includes(failure.slug))
        return this.#enter('closed', error);
      this.#enter('reconnecting', error);
      await new Promise((resolve) => setTimeout(resolve, wait));
      if (signal.aborted) return;
    }
  }

  /** Resolves when the connection is lost, and rejects when it is refused. */
  async #connectOnce(getToken: TokenCallback, signal: AbortSignal): Promise<void> {
    const given = await getToken();
    if (signal.aborted) return;
    const { token, url: theirs } = typeof given === 'string' ? { token: given, url: undefined } : given;
    const url = this.getAttribute('url') ?? theirs;
    if (!url || !token) {
      const message = 'getToken must give {token, url}: the reply of POST …/desktop-token.';
      throw Object.assign(new Error(message), { retryable: false });
    }
    await new Promise<void>((resolve, reject) => {
      let refusal: Error | undefined;
      this.#connection = new Connection(new URL(url, document.baseURI), token, this.#stage.screen, {
        opened: () => this.#enter('connected'),
        message: (message) => {
          if (message.type !== 'refusal') return this.#receive(message);
          refusal = Object.assign(new Error(message.detail), {
            slug: message.slug,
            // A daemon that shuts down may come back, and a durable session with it.
            retryable: message.retryable || message.slug === 'computer-stopped',
          });
        },
        closed: () => (refusal ? reject(refusal) : resolve()),
      });
    });
  }

  #receive(message: DaemonMessage): void {
    const connection = this.#connection;
    switch (message.type) {
      case 'control':
        this.#held = message.drivable;
        this.#update();
        break;
      case 'tabs':
        this.#tabs = message.tabs;
        this.#update();
        this.#emit('tabschange', { tabs: message.tabs });
        break;
      case 'copy':
        if (!this.#shares('out')) break;
        void this.#stage.copy(message.text);
        this.#emit('remotecopy', { text: message.text });
        break;
      case 'copy-offer':
        if (this.#shares('out')) this.#stage.offerCopy(message.text);
        break;
      case 'cursor':
        this.#stage.setCursor(message);
        break;
      case 'file-chooser':
        this.#stage.askForFiles(message, async (files) => connection?.upload(files, message.token));
        break;
      case 'paused':
        this.#stage.cover(message.paused ? 'The Computer is paused.' : '');
        break;
      case 'passkey':
        this.#askAboutPasskey(message.request);
        break;
      case 'fields':
        this.#phone.receive(message);
        break;
      case 'notice':
        this.#stage.notice.showBriefly(inPlainWords(message.text));
        break;
    }
  }

  #askAboutPasskey(request: Extract<DaemonMessage, { type: 'passkey' }>['request']): void {
    const { notice } = this.#stage;
    if (!request) {
      notice.hide();
      return;
    }
    const answer = (approve: boolean) => () =>
      this.#connection?.send({ type: 'approve-passkey', id: request.id, approve });
    const account = request.user ? ` for ${request.user}` : '';
    notice.show(
      `${request.site} wants to create a passkey${account}. Every session of this Computer could sign in with it.`,
      {
        label: 'Create passkey',
        run: answer(true),
        decline: answer(false),
      },
    );
  }

  #pasteFromDevice(): void {
    // Left on the button, Enter would paste again.
    this.focus();
    if (!this.#shares('in')) return;
    const refused = () =>
      this.#stage.notice.showBriefly("This browser gave no clipboard. Paste from the keyboard's own menu.");
    if (!navigator.clipboard) refused();
    else
      this.#pasting ??= navigator.clipboard
        .readText()
        .then((text) => this.paste(text), refused)
        .finally(() => (this.#pasting = undefined));
  }

  #shares(direction: 'in' | 'out'): boolean {
    return ['both', direction].includes(this.getAttribute('clipboard') ?? 'both');
  }

  #stop(): void {
    this.#run?.abort();
    this.#connection?.close();
    this.#run = this.#connection = undefined;
  }

  #enter(state: DesktopState, error?: DesktopError): void {
    if (state === this.#state && !error) return;
    this.#state = state;
    if (state !== 'connected') {
      this.#held = false;
      this.#tabs = [];
      this.#phone.reset();
    }
    const cause = error && (state === 'closed' || error.slug) ? inPlainWords(error.message) : '';
    this.#stage.cover(state === 'closed' ? cause || WORDS.closed : `${cause} ${WORDS[state]}`.trim());
    this.#update();
    this.#emit('statechange', { state, error });
  }

  #update(): void {
    const drivable = this.#state === 'connected' && this.#held && this.mode === 'drive';
    const changed = drivable !== this.#drivable;
    this.#drivable = drivable;
    // Before noVNC stops sending, so that the releases of held keys get through.
    if (changed) this.#stage.setDrivable(drivable);
    this.#phone.setEnabled(drivable);
    const { fitted, state } = this.#phone;
    this.#sheet.show(state);
    this.#stage.element.classList.toggle('secret', state.secret === true);
    const scaleViewport = this.getAttribute('scale') !== 'none' && !fitted;
    if (this.#connection) Object.assign(this.#connection.rfb, { viewOnly: !drivable, scaleViewport });
    this.#stage.setFullSize(!scaleViewport, fitted);
    this.#toolbar.show(this.#tabs, drivable);
    if (changed) this.#emit('controlchange', { drivable });
  }

  #emit<Type extends keyof DesktopEvents>(type: Type, detail: DesktopEvents[Type]): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

if (!customElements.get('conifer-desktop')) customElements.define('conifer-desktop', ConiferDesktop);

declare global {
  interface HTMLElementTagNameMap {
    'conifer-desktop': ConiferDesktop;
  }
}
