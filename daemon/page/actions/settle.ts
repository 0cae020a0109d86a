import { type Operation, pageTimeout } from '../operation.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { parseEvents } from './page-events.ts';
import { untilLoaded } from './page-load.ts';

/** A request that takes longer may be a long poll, and the caller hears that it is still open. */
const REQUEST_PATIENCE_MS = 2000;

/** Waits for what an action set going: queued work, a navigation, its requests. */
export async function settle(operation: Operation): Promise<void> {
  const { tab, activity, target } = operation;
  const frame = target?.frame ?? tab.main;
  const navigating = () => tab.loading.has(tab.id) || tab.loading.has(frame.id);

  let patienceEnds: number | undefined;
  operation.extend();
  for (;;) {
    operation.waitingFor('it to handle the action');
    const [documents, prefix] = [tab.documents, frame.prefix];
    const events = await (tab.frames().includes(frame) ? frame : tab.main)
      .ask('settle', target?.ref ?? null, operation.reporting)
      .catch(ignoreGone);
    operation.events.push(...parseEvents(events));
    const navigated = navigating() || tab.documents !== operation.documentsBefore || frame.prefix !== prefix;
    if (navigated) operation.waitingFor('the next page to load');
    if (!(await operation.untilTab(() => !navigating())) && tab.loading.has(tab.id))
      throw pageTimeout(operation);
    if (navigated) {
      await untilLoaded(operation);
      if (frame.parent) await frame.ask('loaded').catch(ignoreGone);
    }
    if (!operation.remainingMs) return;
    if (navigating() || tab.documents !== documents) continue;
    if (!activity.requests.length) return;
    patienceEnds ??=
      Date.now() + Math.min(operation.settings.patienceMs ?? REQUEST_PATIENCE_MS, operation.remainingMs);
    if (
      !(await operation.untilTab(() => !activity.requests.length || navigating(), patienceEnds - Date.now()))
    )
      return;
  }
}
