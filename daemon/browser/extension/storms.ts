/// <reference types="chrome" />
// One worker hears of every tab. A page that changes its title or a cookie without a pause would fill its queue,
// and a neighbour's sign-in would wait behind that.

const MOST_PER_SECOND = 200;
const POLL_MS = 200;
const POLLS_PER_PAUSE = 10;

interface Source<Listener> {
  addListener(listener: Listener): void;
  removeListener(listener: Listener): void;
}

/** Listens to `source`, and while that fires too often, calls `poll` at a steady pace instead. */
export function listenOrPoll<Values extends unknown[]>(
  source: Source<(...values: Values) => void>,
  listener: (...values: Values) => void,
  poll: () => Promise<void>,
): void {
  let [since, count] = [0, 0];
  const pollFor = async (times: number) => {
    for (let done = 0; done < times; done++) {
      await poll().catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  };
  const counting = (...values: Values) => {
    if (Date.now() - since > 1000) [since, count] = [Date.now(), 0];
    if (++count <= MOST_PER_SECOND) return listener(...values);
    source.removeListener(counting);
    void pollFor(POLLS_PER_PAUSE).then(() => {
      source.addListener(counting);
      // For what changed while the listener was on its way to the browser.
      return pollFor(3);
    });
  };
  source.addListener(counting);
}
