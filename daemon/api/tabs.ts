import { Epoch, OpenTab, TabList, TabReply, UpdateTab } from '../contract/tabs.ts';
import { cdpRoutes } from './cdp.ts';
import { orphanRoutes } from './orphans.ts';
import { type Route, sessionRoute } from './route.ts';

export const tabsRoutes: Route[] = [
  sessionRoute({
    method: 'GET',
    path: '/sessions/:session/tabs',
    needs: 'ps',
    summary: "List a session's tabs",
    returns: TabList,
    async handle({ session: { browser } }) {
      await browser.refreshTabs();
      return { tabs: browser.listTabs() };
    },
  }),
  sessionRoute({
    method: 'POST',
    path: '/sessions/:session/tabs',
    needs: 'ps',
    summary: 'Open a tab in front, and wait until its page can be read',
    body: OpenTab,
    returns: TabReply,
    status: 201,
    async handle({ session, body }) {
      session.assertDrivable();
      return { tab: await session.browser.openTab(body) };
    },
  }),
  sessionRoute({
    method: 'PATCH',
    path: '/sessions/:session/tabs/:tab',
    needs: 'ps',
    summary: 'Label a tab, or bring it to the front',
    body: UpdateTab,
    returns: TabReply,
    async handle({ session, params, body }) {
      if (body.active) session.assertDrivable();
      return { tab: await session.browser.updateTab(params.tab, body) };
    },
  }),
  sessionRoute({
    method: 'DELETE',
    path: '/sessions/:session/tabs/:tab',
    needs: 'ps',
    summary: 'Close a tab; a blank one replaces the last',
    async handle({ session, params }) {
      session.assertDrivable();
      await session.browser.closeTab(params.tab);
    },
  }),
  sessionRoute({
    method: 'GET',
    path: '/sessions/:session/epoch',
    needs: 'ps',
    summary: 'Tell whether a session has got a new window',
    returns: Epoch,
    handle: ({ session: { browser } }) => ({
      primary_tab_id: browser.describe().primary_tab_id,
      epoch: browser.epoch,
    }),
  }),
  sessionRoute({
    method: 'POST',
    path: '/sessions/:session/focus',
    needs: 'ps',
    summary: "Raise a session's window in its tile",
    async handle({ session }) {
      session.assertDrivable();
      await session.browser.focus();
    },
  }),
  ...cdpRoutes,
  ...orphanRoutes,
];
