// Whether, and when, a document changes.
import { atNextChange } from '../../page/injected/dom/next-change.ts';

export function nextChange(ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const stop = atNextChange(() => {
      clearTimeout(timer);
      // One task often makes many changes, and a busy page must not be searched for each.
      setTimeout(resolve, 10, true);
    });
    const timer = setTimeout(() => {
      stop();
      resolve(false);
    }, ms);
  });
}

// A document that was never armed has replaced the one that was, which is a reaction too.
let quiet = false;
let disarm = () => {};

/** What the pointer's approach changes, such as a tooltip, does not count. */
export function arm(): void {
  disarm();
  quiet = true;
  const begin = () => {
    disarm = atNextChange(() => {
      quiet = false;
    });
  };
  addEventListener('pointerdown', begin, { capture: true, once: true });
  disarm = () => removeEventListener('pointerdown', begin, true);
}

export const reacted = (): boolean => !quiet;
