// The commands that the gateway answers itself, because Chromium's answer would span all sessions.
import { z } from 'zod';
import { CdpError, INVALID_PARAMS } from '../cdp/errors.ts';
import type { Tab } from '../tab.ts';
import { BROWSER_TARGET, DEFAULT_FILTER, matchesFilter } from './browser-target.ts';
import { type CommandContext, type Params, TargetFilter, withParams } from './command-context.ts';

type Answer = (params: Params, context: CommandContext) => unknown;

const targetId = z.string();
const flag = z.boolean().optional();
const flatten = z.literal(true, 'only flat sessions are served: pass flatten: true');

/** Another session's target is refused with Chromium's own message for an unknown target. */
function tabWith(id: string | undefined, { window, attachment }: CommandContext): Tab {
  const tab = id ? [...window.tabs.values()].find((candidate) => candidate.hasTarget(id)) : attachment?.tab;
  if (!tab) throw new CdpError('No target with given id found', INVALID_PARAMS);
  return tab;
}

const boundsOf = ({ window }: CommandContext) => ({ ...window.tile.bounds, windowState: 'normal' });

function ownWindow(result: (context: CommandContext) => object): Answer {
  return withParams({ windowId: z.int() }, ({ windowId }, context: CommandContext) => {
    if (windowId !== context.window.windowId) throw new CdpError('Browser window not found');
    return result(context);
  });
}

function attachToBrowser({ client, browser }: CommandContext) {
  const sessionId = client.openBrowserSession();
  const event = { sessionId, targetInfo: BROWSER_TARGET, waitingForDebugger: false };
  client.emit('Target.attachedToTarget', event, browser.id);
  return { sessionId };
}

export const ANSWERS: Record<string, Answer> = {
  'Target.getBrowserContexts': (_, { window, contexts }) => ({
    browserContextIds: contexts.ids,
    defaultBrowserContextId: window.active?.page.browserContextId,
  }),
  'Target.createBrowserContext': ({ disposeOnDetach, proxyServer }, { contexts }) => {
    if (proxyServer)
      throw new CdpError("A proxy is for the whole Computer. Set it in the Computer's settings.");
    return { browserContextId: contexts.create(disposeOnDetach === true) };
  },
  'Target.disposeBrowserContext': withParams(
    { browserContextId: z.string() },
    ({ browserContextId }, { contexts }: CommandContext) => contexts.dispose(browserContextId),
  ),
  'Target.getTargets': withParams(
    { filter: TargetFilter },
    async ({ filter = DEFAULT_FILTER }, context: CommandContext) => {
      const { targetInfos } = await context.root.send('Target.getTargets', { filter: [{}] });
      const tabs = [...context.window.tabs.values()];
      const own = targetInfos.filter((target) => tabs.some((tab) => tab.hasTarget(target.targetId)));
      return {
        targetInfos: own
          .filter((target) => matchesFilter(filter, target))
          .map((target) => context.contexts.describe(target)),
      };
    },
  ),
  'Target.getTargetInfo': withParams(
    { targetId: targetId.optional() },
    async (params, context: CommandContext) => {
      if (params.targetId) tabWith(params.targetId, context);
      const id = params.targetId || context.attachment?.target.targetId;
      if (!id) return { targetInfo: BROWSER_TARGET };
      return {
        targetInfo: context.contexts.describe(
          (await context.root.send('Target.getTargetInfo', { targetId: id })).targetInfo,
        ),
      };
    },
  ),
  'Target.setDiscoverTargets': withParams(
    { discover: z.boolean(), filter: TargetFilter },
    ({ discover, filter = DEFAULT_FILTER }, { browser }: CommandContext) =>
      browser.discover(discover ? filter : []),
  ),
  'Target.setAutoAttach': withParams(
    { autoAttach: z.boolean(), waitForDebuggerOnStart: z.boolean(), filter: TargetFilter },
    ({ autoAttach, waitForDebuggerOnStart, filter = DEFAULT_FILTER }, { browser }: CommandContext) =>
      browser.autoAttach(autoAttach ? filter : [], waitForDebuggerOnStart),
  ),
  'Target.attachToTarget': withParams(
    { targetId, flatten },
    async ({ targetId: id }, context: CommandContext) => {
      if (id === BROWSER_TARGET.targetId) return attachToBrowser(context);
      return { sessionId: await context.attachments.attach(tabWith(id, context), id, context.browser.id) };
    },
  ),
  'Target.attachToBrowserTarget': (_, context) => attachToBrowser(context),
  'Target.detachFromTarget': withParams(
    { sessionId: z.string() },
    ({ sessionId }, context: CommandContext) => {
      const attachment = context.attachments.get(sessionId);
      if (attachment) context.attachments.detach(attachment);
      else if (context.client.closeBrowserSession(sessionId))
        context.client.emit(
          'Target.detachedFromTarget',
          { sessionId, targetId: 'browser' },
          context.browser.id,
        );
      else throw new CdpError('No session with given id', INVALID_PARAMS);
    },
  ),
  'Target.createTarget': withParams(
    { url: z.string(), background: flag, forTab: flag },
    async (
      { url, background, forTab, browserContextId: id },
      { window, browser, contexts }: CommandContext,
    ) => {
      const address = window.rules.sites.check(url || 'about:blank');
      const open = () => window.openTab(address, !background);
      const tab = await (contexts.has(id) ? contexts.openIn(id, open) : open());
      if (address === 'about:blank') await tab.load(address);
      await browser.settled();
      return { targetId: (forTab && tab.tabTarget?.targetId) || tab.id };
    },
  ),
  'Target.activateTarget': withParams({ targetId }, (params, context: CommandContext) =>
    context.window.activate(tabWith(params.targetId, context)),
  ),
  'Target.closeTarget': withParams({ targetId }, async (params, context: CommandContext) => {
    await context.window.closeTab(tabWith(params.targetId, context));
    return { success: true };
  }),

  'Browser.close': (_, { client }) => client.closeAfterAnswer(),
  'Browser.getWindowForTarget': withParams(
    { targetId: targetId.optional() },
    (params, context: CommandContext) => {
      tabWith(params.targetId, context);
      return { windowId: context.window.windowId, bounds: boundsOf(context) };
    },
  ),
  'Browser.getWindowBounds': ownWindow((context) => ({ bounds: boundsOf(context) })),
  // A window keeps its tile.
  'Browser.setWindowBounds': ownWindow(() => ({})),
  'Browser.setContentsSize': ownWindow(() => ({})),
  // Downloads go to the session's directory, whatever a client asks.
  'Browser.setDownloadBehavior': withParams(
    { eventsEnabled: flag },
    ({ eventsEnabled }, { browser }: CommandContext) => {
      browser.downloadEventsEnabled = eventsEnabled ?? false;
    },
  ),
  'Page.setDownloadBehavior': () => {},
  'Browser.cancelDownload': withParams({ guid: z.string() }, ({ guid }, context: CommandContext) =>
    context.cancelDownload(guid),
  ),

  'Page.bringToFront': (_, context) => context.window.activate(tabWith(undefined, context)),
  // The daemon's session saw the dialog open, so a client that came later can answer it too.
  'Page.handleJavaScriptDialog': withParams(
    { accept: z.boolean(), promptText: z.string().optional() },
    ({ accept, promptText }, context: CommandContext) =>
      tabWith(undefined, context).session.send('Page.handleJavaScriptDialog', { accept, promptText }),
  ),
  // Puppeteer sends this to every session, a browser's too.
  'Runtime.runIfWaitingForDebugger': () => {},
};
