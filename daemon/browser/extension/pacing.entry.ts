// Runs in the page's world of every frame. These calls each cost the browser's one main thread more than they cost
// the page, so a page that makes them without a pause would stall every session. Past a burst, it is made to wait.

const now = performance.now.bind(performance);

/** Returns what to call before each use. It blocks for as long as the rate needs. */
function pace(burst: number, perSecond: number): () => void {
  const interval = 1000 / perSecond;
  let free = Number.NEGATIVE_INFINITY;
  return () => {
    free = Math.max(free, now() - burst * interval) + interval;
    while (now() < free);
  };
}

/**
 * A proxy keeps the function's name and its look of native code. It waits as its trap is looked up and then has none,
 * so the page's own code stays on top of the stack, where a console message or an error takes its place from.
 */
function paceCalls(owner: object | undefined, name: string, wait: () => void): void {
  const descriptor = owner && Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  const slot = descriptor.set ? 'set' : 'value';
  descriptor[slot] = new Proxy(descriptor[slot], {
    get apply() {
      return void wait();
    },
  });
  Object.defineProperty(owner, name, descriptor);
}

const cookies = pace(300, 100);
paceCalls(Document.prototype, 'cookie', cookies);
for (const name of ['set', 'delete']) paceCalls(globalThis.CookieStore?.prototype, name, cookies);
paceCalls(Document.prototype, 'title', pace(50, 100));
const requests = pace(500, 100);
paceCalls(globalThis, 'fetch', requests);
paceCalls(XMLHttpRequest.prototype, 'send', requests);
paceCalls(Navigator.prototype, 'sendBeacon', requests);
const messages = pace(2000, 500);
for (const name of ['log', 'info', 'warn', 'error', 'debug', 'trace', 'dir', 'table'])
  paceCalls(console, name, messages);
// This event comes before every change of the address, however it is made.
Reflect.get(globalThis, 'navigation')?.addEventListener('navigate', pace(20, 60));

export {};
