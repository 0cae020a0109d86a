// Tells whether a blind tab's page has a timer to come. CDP has no word of timers.

/** A page that means to go on by itself does so within this time. */
export const SOON_MS = 10_000;

const QUESTION = 'conifer-scheduled';

/** For the page's own world. A proxy keeps a function's name and its look of native code. */
export const WATCH_TIMERS = `{
  const due = new Map();
  const now = performance.now.bind(performance);
  const prune = () => due.forEach((time, id) => time < now() && due.delete(id));
  const after = (name, note) => {
    globalThis[name] = new Proxy(globalThis[name], {
      apply(native, self, values) {
        const result = Reflect.apply(native, self, values);
        note(result, values);
        return result;
      },
    });
  };
  const set = (id, ms, time) => {
    if (id % 1000 === 0) prune();
    if (ms <= ${SOON_MS}) due.set(id, time);
  };
  after('setTimeout', (id, [, ms]) => set(id, ms, now() + Number(ms)));
  after('setInterval', (id, [, ms]) => set(id, ms, Infinity));
  for (const name of ['clearTimeout', 'clearInterval']) after(name, (_, [id]) => due.delete(id));
  addEventListener('${QUESTION}', (event) => {
    prune();
    if (due.size) event.preventDefault();
  });
}`;

/** For any world. */
export const HAS_TIMERS = `!dispatchEvent(new Event('${QUESTION}', { cancelable: true }))`;
