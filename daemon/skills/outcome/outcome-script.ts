import type { Frame } from '../../page/tabs/frame.ts';
import { ignoreGone } from '../../page/tabs/isolated-world.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { Progress } from '../../util/progress.ts';
import type { OutcomeScript, PageState } from './script-types.ts';

const SCRIPT = 'dist/skills/injected/outcome.entry.js';
const ANSWER_MS = 3000;

export interface Held {
  frame: Frame;
  ref: string;
}

/** Undefined if the document has gone, or doesn't answer. */
export function askPage<Name extends keyof OutcomeScript>(
  frame: Frame,
  name: Name,
  ...values: Parameters<OutcomeScript[Name]>
): Promise<Awaited<ReturnType<OutcomeScript[Name]>> | undefined> {
  return Progress.atMost(
    ANSWER_MS,
    frame.call<Awaited<ReturnType<OutcomeScript[Name]>>>(SCRIPT, name, ...values).catch(ignoreGone),
  );
}

export const canAnswer = (tab: Tab): boolean =>
  !(tab.dialog || tab.ended || tab.crashed || tab.loading.has(tab.id));

/** The state of the main frame and of the element's own. Undefined while the tab is between pages or asks a question. */
export async function stateOf(
  tab: Tab,
  since = Infinity,
  values: string[] = [],
  element?: Held,
): Promise<PageState | undefined> {
  if (!canAnswer(tab)) return undefined;
  const frames = [...new Set([tab.main, element?.frame ?? tab.main])].filter((frame) =>
    tab.frames().includes(frame),
  );
  const answers = await Promise.all(
    frames.map((frame) =>
      askPage(
        frame,
        'pageState',
        Math.min(since, Number.MAX_SAFE_INTEGER),
        values,
        frame === element?.frame ? element.ref : null,
      ),
    ),
  );
  const states = answers.flatMap((state) => state ?? []);
  return (
    answers[0] && {
      messages: states.flatMap(({ messages }) => messages),
      invalid: states.flatMap(({ invalid }) => invalid),
      shown: states.flatMap(({ shown }) => shown),
      asksForSignIn: states.some(({ asksForSignIn }) => asksForSignIn),
      stillThere: states.some(({ stillThere }) => stillThere),
      holdsValues: states.some(({ holdsValues }) => holdsValues),
      isFormAgain: answers[0].isFormAgain,
      lead: answers[0].lead,
    }
  );
}
