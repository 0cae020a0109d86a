import type { TimedReport } from '../script-types.ts';
import { InputRecorder } from './input-recorder.ts';

interface Watch {
  binding: string;
  watcher: InputRecorder;
  /** What happened before the daemon could be told. */
  waiting: TimedReport[];
  send?(timed: TimedReport): void;
}

// This script is evaluated at a document's start and again when the daemon reaches it.
const world = globalThis as { coniferWatch?: Watch };

/** `binding` is one hand-off's own. */
export function begin(binding: string): Watch {
  if (world.coniferWatch?.binding === binding) return world.coniferWatch;
  world.coniferWatch?.watcher.ending.abort();
  const watcher = new InputRecorder((report) => {
    const timed = { report, at: Date.now() };
    if (watch.send) watch.send(timed);
    else watch.waiting.push(timed);
  });
  const watch: Watch = { binding, watcher, waiting: [] };
  world.coniferWatch = watch;
  return watch;
}

/** Reports through the CDP binding, which by now exists. */
export function connect(binding: string, frameId: string): void {
  const watch = begin(binding);
  const call = Reflect.get(globalThis, binding) as (payload: string) => void;
  watch.send = (timed) => call(JSON.stringify({ frameId, ...timed }));
  for (const timed of watch.waiting.splice(0)) watch.send(timed);
}

export function end(binding: string): void {
  if (world.coniferWatch?.binding === binding) world.coniferWatch.watcher.ending.abort();
}
