import type { Check } from '../../contract/skill-steps.ts';
import type { Frame } from '../../page/frame.ts';
import type { Tab } from '../../page/tab.ts';
import type { Arguments } from '../arguments.ts';
import { ask } from '../script.ts';
import { mapStrings, render } from '../template.ts';
import { checkInWords } from '../words.ts';
import type { Lookout } from './lookout.ts';
import { Stop } from './stop.ts';
import { fitsPattern } from './urls.ts';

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
  lookout: Lookout,
  values: Arguments,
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
    if (text && !(await lookout.shows(tab, text))) return { text };
    if (no_text && (await lookout.shows(tab, no_text))) return { no_text };
    if (visible && !(await lookout.isThere(tab, visible))) return { visible };
    if (gone && (await lookout.isThere(tab, gone))) return { gone };
    return undefined;
  };

  const held = await lookout.until(async (tab) => {
    const found = await firstFailing(tab);
    failing = found ?? failing;
    return found ? undefined : true;
  });
  if (held) return;
  const instead = failing.url ? ` The tab is at ${address}.` : '';
  throw new Stop('check_failed', `The check failed: it expects that ${checkInWords(failing)}.${instead}`);
}
