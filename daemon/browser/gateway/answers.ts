// The calls that the gateway answers itself, because Chromium's answer would span all sessions.
import { z } from 'zod';
import { ProtocolError } from '../connection.ts';
import type { Tab } from '../tab.ts';
import { admits, BROWSER_TARGET, DEFAULT_FILTER } from './browser-session.ts';
import { type Call, INVALID_PARAMS, type Params, reading, TargetFilter } from './call.ts';

type Answer = (params: Params, call: Call) => unknown;

const targetId = z.string();
const flag = z.boolean().optional();
const flatten = z.literal(true, 'only flat sessions are served: pass flatten: true');

/** Another session's target gets the words that Chromium has for an unknown one. */
function tabWith(id: string | undefined, { window, attachment }: Call): Tab {
  const tab = id ? [...window.tabs.values()].find((candidate) => candidate.hasTarget(id)) : attachment?.tab;
  if (!tab) throw new ProtocolError('No target with given id found', INVALID_PARAMS);
  return tab;
}

const boundsOf = ({ window }: Call) => ({ ...window.tile.bounds, windowState: 'normal' });

function ownWindow(result: (call: Call) => object): Answer {
  return reading({ windowId: z.int() }, ({ windowId }, call: Call) => {
    if (windowId !== call.window.windowId) throw new ProtocolError('Browser window not found');
    return result(call);
  });
}

function attachToBrowser({ client, browser }: Call) {
  const sessionId = client.openBrowserSession();
  const event = { sessionId, targetInfo: BROWSER_TARGET, waitingForDebugger: false };
  client.emit('Target.attachedToTarget', event, browser.id);
  return { sessionId };
}

export const ANSWERS: Record<string, Answer> = {
  'Target.getBrowserContexts': (_, { window }) => ({
    browserContextIds: [],
    defaultBrowserContextId: window.active?.page.browserContextId,
  }),
  'Target.createBrowserContext': () => {
    throw new ProtocolError(
      "A session has one browser context, the Computer's profile. Use the default one, such as Playwright's browser.contexts()[0].",
    );
  },
  'Target.getTargets': reading({ filter: TargetFilter }, async ({ filter = DEFAULT_FILTER }, call: Call) => {
    const { targetInfos } = await call.root.send('Target.getTargets', { filter: [{}] });
    const tabs = [...call.window.tabs.values()];
    const own = targetInfos.filter((target) => tabs.some((tab) => tab.hasTarget(target.targetId)));
    return { targetInfos: own.filter((target) => admits(filter, target)) };
  }),
  'Target.getTargetInfo': reading({ targetId: targetId.optional() }, (params, call: Call) => {
    if (params.targetId) tabWith(params.targetId, call);
    const id = params.targetId || call.attachment?.target.targetId;
    return id ? call.root.send('Target.getTargetInfo', { targetId: id }) : { targetInfo: BROWSER_TARGET };
  }),
  'Target.setDiscoverTargets': reading(
    { discover: z.boolean(), filter: TargetFilter },
    ({ discover, filter = DEFAULT_FILTER }, { browser }: Call) => browser.discover(discover ? filter : []),
  ),
  'Target.setAutoAttach': reading(
    { autoAttach: z.boolean(), waitForDebuggerOnStart: z.boolean(), filter: TargetFilter },
    ({ autoAttach, waitForDebuggerOnStart, filter = DEFAULT_FILTER }, { browser }: Call) =>
      browser.autoAttach(autoAttach ? filter : [], waitForDebuggerOnStart),
  ),
  'Target.attachToTarget': reading({ targetId, flatten }, async ({ targetId: id }, call: Call) => {
    if (id === BROWSER_TARGET.targetId) return attachToBrowser(call);
    return { sessionId: await call.attachments.attach(tabWith(id, call), id, call.browser.id) };
  }),
  'Target.attachToBrowserTarget': (_, call) => attachToBrowser(call),
  'Target.detachFromTarget': reading({ sessionId: z.string() }, ({ sessionId }, call: Call) => {
    const attachment = call.attachments.get(sessionId);
    if (attachment) call.attachments.detach(attachment);
    else if (call.client.closeBrowserSession(sessionId))
      call.client.emit('Target.detachedFromTarget', { sessionId, targetId: 'browser' }, call.browser.id);
    else throw new ProtocolError('No session with given id', INVALID_PARAMS);
  }),
  'Target.createTarget': reading(
    { url: z.string(), background: flag, forTab: flag },
    async ({ url, background, forTab }, { window, browser }: Call) => {
      const address = window.rules.sites.check(url || 'about:blank');
      const tab = await window.openTab(address, !background);
      if (address === 'about:blank') await tab.load(address);
      await browser.settled();
      return { targetId: (forTab && tab.outer?.targetId) || tab.id };
    },
  ),
  'Target.activateTarget': reading({ targetId }, (params, call: Call) =>
    call.window.activate(tabWith(params.targetId, call)),
  ),
  'Target.closeTarget': reading({ targetId }, async (params, call: Call) => {
    await call.window.closeTab(tabWith(params.targetId, call));
    return { success: true };
  }),

  'Browser.close': (_, { client }) => client.closeAfterAnswer(),
  'Browser.getWindowForTarget': reading({ targetId: targetId.optional() }, (params, call: Call) => {
    tabWith(params.targetId, call);
    return { windowId: call.window.windowId, bounds: boundsOf(call) };
  }),
  'Browser.getWindowBounds': ownWindow((call) => ({ bounds: boundsOf(call) })),
  // A window keeps its tile.
  'Browser.setWindowBounds': ownWindow(() => ({})),
  'Browser.setContentsSize': ownWindow(() => ({})),
  // Downloads go to the session's directory, whatever a client asks.
  'Browser.setDownloadBehavior': reading({ eventsEnabled: flag }, ({ eventsEnabled }, { browser }: Call) => {
    browser.hearsDownloads = eventsEnabled ?? false;
  }),
  'Page.setDownloadBehavior': () => {},
  'Browser.cancelDownload': reading({ guid: z.string() }, ({ guid }, call: Call) =>
    call.cancelDownload(guid),
  ),

  'Page.bringToFront': (_, call) => call.window.activate(tabWith(undefined, call)),
  // The daemon's session saw the dialog open, so a client that came later can answer it too.
  'Page.handleJavaScriptDialog': reading(
    { accept: z.boolean(), promptText: z.string().optional() },
    ({ accept, promptText }, call: Call) =>
      tabWith(undefined, call).session.send('Page.handleJavaScriptDialog', { accept, promptText }),
  ),
  // Puppeteer sends this to every session, a browser's too.
  'Runtime.runIfWaitingForDebugger': () => {},
};
