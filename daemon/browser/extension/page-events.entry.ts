// Runs in the page's world of every frame, and tells the page tools what they could not otherwise see.
import {
  COPY_ANSWER,
  COPY_QUESTION,
  DEBOUNCE_MS,
  PAGE_EVENT,
  type PageEvent,
  TIMERS_EVENT,
  type TimerKind,
  TYPING_PAUSE_MS,
  UNDO_MS,
} from '../../contract/page-events.ts';

const { stringify } = JSON;
const now = performance.now.bind(performance);

function raise(kind: PageEvent['kind'], text = ''): void {
  const detail = stringify({ kind, text });
  dispatchEvent(new CustomEvent(PAGE_EVENT, { detail }));
  // Pages often print or copy through a frame of their own.
  if (kind !== 'error')
    frameElement?.ownerDocument.defaultView?.dispatchEvent(new CustomEvent(PAGE_EVENT, { detail }));
}

/** A proxy keeps the function's name and its look of native code. */
function after(
  owner: object | undefined,
  name: string,
  listener: (result: unknown, values: unknown[]) => void,
): void {
  const native = owner && Reflect.get(owner, name);
  if (!native) return;
  const apply: ProxyHandler<() => unknown>['apply'] = (target, self, values) => {
    const result = Reflect.apply(target, self, values);
    listener(result, values);
    return result;
  };
  Reflect.set(owner, name, new Proxy(native, { apply }));
}

function whenRefused(owner: object | undefined, name: string, what: string): void {
  const refused = () => raise('refused', what);
  after(owner, name, (result) => {
    if (result instanceof Promise) result.then((answer) => answer === 'denied' && refused(), refused);
  });
}

after(globalThis, 'print', () => raise(top === self ? 'print' : 'print-frame'));

const COPY_KEPT_MS = 5000;
let copy: { text: Promise<string> | string; at: number } | undefined;
const keep = (text: Promise<string> | string) => (copy = { text, at: now() });
for (const type of ['copy', 'cut'])
  addEventListener(type, ({ isTrusted }) => isTrusted && keep(String(getSelection())), true);
after(globalThis.DataTransfer?.prototype, 'setData', (_result, [type, text]) => {
  if (/^(copy|cut)$/.test(globalThis.event?.type ?? '') && /^text(\/plain)?$/i.test(String(type)))
    keep(String(text));
});
addEventListener(COPY_QUESTION, async (event) => {
  const { text = '', at = -Infinity } = copy ?? {};
  copy = undefined;
  if (now() - at > COPY_KEPT_MS) return;
  event.preventDefault();
  dispatchEvent(new CustomEvent(COPY_ANSWER, { detail: await text }));
});

const clipboard = globalThis.Clipboard?.prototype;
after(clipboard, 'writeText', (_result, [text]) => keep(String(text)) && raise('copy', String(text)));
after(clipboard, 'write', (_result, [items]) => {
  const item = (items as ClipboardItem[])?.find?.(({ types }) => types.includes('text/plain'));
  const text = item?.getType('text/plain').then(
    (blob) => blob.text(),
    () => '',
  );
  if (text) keep(text);
  void text?.then((copied) => raise('copy', copied));
});
addEventListener('copy', ({ isTrusted, clipboardData }) => {
  if (isTrusted) raise('copy', clipboardData?.getData('text/plain') || String(getSelection()));
});

whenRefused(clipboard, 'read', 'to read the clipboard');
whenRefused(clipboard, 'readText', 'to read the clipboard');
whenRefused(globalThis.MediaDevices?.prototype, 'getUserMedia', 'a camera or microphone');
whenRefused(globalThis.MediaDevices?.prototype, 'getDisplayMedia', 'to share the screen');
whenRefused(globalThis.Notification, 'requestPermission', 'to show notifications');
whenRefused(globalThis, 'getScreenDetails', 'to manage windows');
for (const name of ['getCurrentPosition', 'watchPosition']) {
  after(globalThis.Geolocation?.prototype, name, () => {
    void navigator.permissions
      .query({ name: 'geolocation' })
      .then(({ state }) => state === 'granted' || raise('refused', 'its location'));
  });
}
for (const name of ['create', 'get']) {
  after(globalThis.CredentialsContainer?.prototype, name, (_result, [options]) => {
    const { publicKey, mediation } = (options ?? {}) as CredentialRequestOptions;
    if (publicKey && mediation !== 'conditional') raise('passkey');
  });
}

const MOST_TIMERS = 500;
const timers = new Map<unknown, { set: number; ms: number }>();
let lastInput = -Infinity;
for (const type of ['pointerdown', 'keydown', 'change'])
  addEventListener(type, () => (lastInput = now()), true);
after(globalThis, 'setTimeout', (handle, [, ms]) => {
  if (typeof ms === 'number' && ms > 0 && ms <= UNDO_MS) timers.set(handle, { set: now(), ms });
  if (timers.size > MOST_TIMERS)
    for (const [old, { set, ms }] of timers)
      if (set + ms < now() || timers.size > MOST_TIMERS / 2) timers.delete(old);
});
after(globalThis, 'clearTimeout', (_result, [handle]) => timers.delete(handle));
const TIMER_KINDS: Record<TimerKind, (set: number, ms: number) => boolean> = {
  short: (_set, ms) => ms <= TYPING_PAUSE_MS,
  'upon input': (set) => set >= lastInput,
  debounce: (set, ms) => ms <= DEBOUNCE_MS && set >= lastInput - TYPING_PAUSE_MS,
};
addEventListener(TIMERS_EVENT, (event) => {
  const isOfKind = TIMER_KINDS[(event as CustomEvent<TimerKind>).detail];
  for (const { set, ms } of timers.values())
    if (set + ms > now() && isOfKind?.(set, ms)) event.preventDefault();
});

addEventListener('error', ({ message }) => message && raise('error', message));
addEventListener('unhandledrejection', ({ reason }) =>
  raise('error', `Uncaught ${reason instanceof Error ? reason : 'rejection'}`),
);
