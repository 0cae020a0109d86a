import { type Entry, openAmong } from '../../browser/wire/entries.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import type { Progress } from '../../util/progress.ts';
import { canAnswer } from './outcome-script.ts';

/** A read that takes longer is taken for a long poll. */
export const REQUEST_PATIENCE_MS = 5000;
/** A page that polls is never done. */
const MOST_ROUNDS = 4;

export const awaitsAnswer = (entries: Entry[]): boolean =>
  openAmong(entries).some(({ at }) => Date.now() - at < REQUEST_PATIENCE_MS);

/** Lets the page draw an answer, and the answers to whatever it then asks for. */
export async function catchUp(tab: Tab, entries: () => Entry[], progress: Progress): Promise<void> {
  const isBusy = () => !tab.dialog && !tab.ended && (tab.loading.has(tab.id) || awaitsAnswer(entries()));
  let [known, rounds] = [0, 0];
  do {
    await progress.until(
      () => !isBusy(),
      [
        [tab, 'change'],
        [tab.journal, 'change'],
      ],
      Math.min(progress.remainingMs, REQUEST_PATIENCE_MS),
    );
    known = entries().length;
    if (!canAnswer(tab)) continue;
    let isDone = false;
    void tab.main
      .ask('loaded')
      .then(() => tab.main.ask('settle', null, false))
      .catch(() => {})
      .then(() => {
        isDone = true;
        tab.emit('change');
      });
    await progress.until(() => isDone || !canAnswer(tab), [[tab, 'change']]);
  } while ((isBusy() || (entries().length > known && ++rounds < MOST_ROUNDS)) && progress.remainingMs);
}
