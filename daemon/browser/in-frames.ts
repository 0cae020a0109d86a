import type { Protocol } from 'devtools-protocol';
import { Progress } from '../util/progress.ts';
import type { CdpSession } from './cdp/connection.ts';
import type { Tab } from './tab.ts';
import { WORLD } from './world.ts';

const ANSWER_WAIT_MS = 5000;
const MOST_FRAMES = 20;

const idsIn = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] => [
  frame.id,
  ...childFrames.flatMap(idsIn),
];

async function evaluate<Value>(session: CdpSession, frameId: string, expression: string): Promise<Value> {
  const world = await session.send('Page.createIsolatedWorld', { frameId, worldName: WORLD });
  const request = {
    expression,
    contextId: world.executionContextId,
    returnByValue: true,
    awaitPromise: true,
  };
  return (await session.send('Runtime.evaluate', request)).result.value;
}

const ifAnswered = <Value>(work: Promise<Value>) =>
  Progress.atMost(ANSWER_WAIT_MS, work).catch(() => undefined);

/** Runs out of the page's sight, in a blind tab too. Undefined if the page can't answer. */
export async function inMainFrame<Value>(
  tab: Tab | undefined,
  expression: string,
): Promise<Value | undefined> {
  return tab && !tab.dialog ? ifAnswered(evaluate<Value>(tab.session, tab.id, expression)) : undefined;
}

/** The same in each frame, the main one first. */
export async function inFrames<Value>(
  tab: Tab | undefined,
  expression: string,
): Promise<(Value | undefined)[]> {
  if (!tab || tab.dialog) return [undefined];
  const inSession = async (session: CdpSession) => {
    const tree = await ifAnswered(session.send('Page.getFrameTree'));
    const ids = tree ? idsIn(tree.frameTree).slice(0, MOST_FRAMES) : [];
    return tree
      ? Promise.all(ids.map((id) => ifAnswered(evaluate<Value>(session, id, expression))))
      : [undefined];
  };
  return (await Promise.all(tab.sessions.slice(0, MOST_FRAMES).map(inSession))).flat();
}
