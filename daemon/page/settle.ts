import { type Call, pageTimeout } from './call.ts';
import { reread } from './outline.ts';
import { ignoreGone } from './world.ts';

/** A request that takes longer may be a long poll, and the caller hears that it is still open. */
const REQUEST_PATIENCE_MS = 2000;

/** Waits for what an action set going: queued work, a navigation, its requests. */
export async function settle(call: Call): Promise<void> {
  const { tab, activity, target } = call;
  const frame = target?.frame ?? tab.main;
  const navigating = () => tab.loading.has(tab.id) || tab.loading.has(frame.id);

  let patienceEnds: number | undefined;
  call.extend();
  for (;;) {
    const [documents, prefix] = [tab.documents, frame.prefix];
    call.fieldText = await (tab.frames().includes(frame) ? frame : tab.main)
      .ask('settle', target?.ref ?? null, call.reporting)
      .catch(ignoreGone);
    const navigated = navigating() || tab.documents !== call.documentsBefore || frame.prefix !== prefix;
    if (!(await call.until(() => !navigating())) && tab.loading.has(tab.id))
      throw pageTimeout(call.settings.timeoutMs);
    if (navigated) {
      await reread(call, () => tab.main.ask('loaded'));
      if (frame.parent) await frame.ask('loaded').catch(ignoreGone);
    }
    if (!call.remainingMs) return;
    if (navigating() || tab.documents !== documents) continue;
    if (!activity.requests.size) return;
    patienceEnds ??= Date.now() + Math.min(call.settings.patienceMs ?? REQUEST_PATIENCE_MS, call.remainingMs);
    if (!(await call.until(() => !activity.requests.size || navigating(), patienceEnds - Date.now()))) return;
  }
}
