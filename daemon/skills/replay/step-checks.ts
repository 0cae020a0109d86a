import type { Check } from '../../contract/skill-steps.ts';
import type { Frame } from '../../page/tabs/frame.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { checkSummary } from '../format/step-summary.ts';
import { mapStrings, render } from '../format/template.ts';
import { ask } from '../frame-script.ts';
import type { RunValues } from './run-values.ts';
import { Stop } from './stop.ts';
import type { TargetWaiter } from './target-waiter.ts';
import { fitsPattern } from './url-patterns.ts';

/** How things stood before a step's input. */
export interface Before {
  url?: string;
  /** The frame that was told to look out for a reaction. */
  armed?: Frame;
}

/** Waits until all of a step's checks hold at once. */
export async function verify(
  check: Check,
  before: Before,
  waiter: TargetWaiter,
  values: RunValues,
): Promise<void> {
  const wanted = mapStrings(check, (text) => render(text, values.text));
  const { text, no_text, change } = wanted;
  const [visible, gone] = [check.visible, check.gone].map((target) => target && values.target(target));
  let failing: Check = wanted;
  let address = '';

  const firstFailing = async (tab: Tab): Promise<Check | undefined> => {
    address = tab.url;
    // /issues/new fits /issues/*, but a form that stayed where it was has not been taken.
    const stayed = check.url?.includes('*') && tab.url === before.url;
    if (check.url && (stayed || !fitsPattern(tab.url, check.url, values.text))) return { url: wanted.url };
    const armed = change && tab.frames().find((frame) => frame === before.armed);
    if (armed && !(await ask(armed, 'reacted'))) return { change };
    if (text && !(await waiter.shows(tab, text))) return { text };
    if (no_text && (await waiter.shows(tab, no_text))) return { no_text };
    if (visible && !(await waiter.isThere(tab, visible))) return { visible };
    if (gone && (await waiter.isThere(tab, gone))) return { gone };
    return undefined;
  };

  const held = await waiter.until(async (tab) => {
    const found = await firstFailing(tab);
    failing = found ?? failing;
    return found ? undefined : true;
  });
  if (held) return;
  const instead = failing.url ? ` The tab is at ${address}.` : '';
  throw new Stop('check_failed', `The check failed: it expects that ${checkSummary(failing)}.${instead}`);
}
