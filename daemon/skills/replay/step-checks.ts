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

/** Returns the function that finds the first part of a check that doesn't hold. */
function checker(check: Check, before: Before, waiter: TargetWaiter, values: RunValues) {
  const wanted = mapStrings(check, (text) => render(text, values.text));
  const { text, no_text, change } = wanted;
  const [visible, gone] = [check.visible, check.gone].map((target) => target && values.target(target));
  return async (tab: Tab): Promise<Check | undefined> => {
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
}

/** For a condition. That it doesn't hold counts only once the page has stopped changing. */
export async function holdsOnceSettled(
  check: Check,
  waiter: TargetWaiter,
  values: RunValues,
): Promise<boolean> {
  const firstFailing = checker(check, {}, waiter, values);
  const isAboutAbsence = check.gone || check.no_text;
  const answer = await waiter.until(async (tab) => {
    const holds = !(await firstFailing(tab));
    return (holds && !isAboutAbsence) || waiter.patient ? holds : undefined;
  });
  return answer ?? false;
}

/** Waits until all of a step's checks hold at once. */
export async function verify(
  check: Check,
  before: Before,
  waiter: TargetWaiter,
  values: RunValues,
): Promise<void> {
  const firstFailing = checker(check, before, waiter, values);
  let failing = mapStrings(check, (text) => render(text, values.text));
  let address = '';
  const held = await waiter.until(async (tab) => {
    address = tab.url;
    const found = await firstFailing(tab);
    failing = found ?? failing;
    return found ? undefined : true;
  });
  if (held) return;
  const instead = failing.url ? ` The tab is at ${address}.` : '';
  throw new Stop('check_failed', `The check failed: it expects that ${checkSummary(failing)}.${instead}`);
}
