import type { Frame } from '../../page/tabs/frame.ts';
import { ignoreGone } from '../../page/tabs/isolated-world.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { Progress } from '../../util/progress.ts';
import type { OutcomeScript, PageState, ShownMessage } from './script-types.ts';

const SCRIPT = 'dist/skills/injected/outcome.entry.js';
const ANSWER_MS = 3000;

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

export interface TabState extends Omit<PageState, 'messages'> {
  messages: (ShownMessage & { document: string })[];
}

/** The state of the main frame and of the element's own. Undefined while the tab is between pages or asks a question. */
export async function stateOf(
  tab: Tab,
  values: string[],
  element?: { frame: Frame; ref: string },
  sent: string[] = [],
): Promise<TabState | undefined> {
  if (tab.dialog || tab.ended || tab.crashed || tab.loading.has(tab.id)) return undefined;
  const frames = [...new Set([tab.main, element?.frame ?? tab.main])].filter((frame) =>
    tab.frames().includes(frame),
  );
  const states = await Promise.all(
    frames.map((frame) =>
      askPage(frame, 'pageState', values, frame === element?.frame ? element.ref : null, sent),
    ),
  );
  if (!states[0]) return undefined;
  return {
    messages: states.flatMap(
      (state, index) =>
        state?.messages.map((message) => ({ ...message, document: frames[index]?.prefix ?? '' })) ?? [],
    ),
    asksForPassword: states.some((state) => state?.asksForPassword),
    shown: states.flatMap((state) => state?.shown ?? []),
    stillThere: states.some((state) => state?.stillThere),
    lead: states[0].lead,
  };
}

/** The messages that were not there before. On a new page, one with the same words is a standing banner. */
export function newMessages(before: TabState | undefined, now: TabState): TabState['messages'] {
  return now.messages.filter(
    ({ id, text, document }) =>
      !before?.messages.some((old) => old.text === text && (old.document !== document || old.id === id)),
  );
}
