import { tabRoutes } from '../../contract/routes/tabs.ts';
import { implement } from '../handlers.ts';

export const tabHandlers = implement(tabRoutes, {
  async list({ session: { browser } }) {
    await browser.refreshTabs();
    return { tabs: browser.listTabs() };
  },
  async open({ session, body }) {
    session.assertDrivable();
    return { tab: await session.browser.openTab(body) };
  },
  async update({ session, params, body }) {
    if (body.active) session.assertDrivable();
    return { tab: await session.browser.updateTab(params.tab, body) };
  },
  async close({ session, params }) {
    session.assertDrivable();
    await session.browser.closeTab(params.tab);
  },
  epoch: ({ session: { browser } }) => ({
    primary_tab_id: browser.describe().primary_tab_id,
    epoch: browser.epoch,
  }),
  async focus({ session }) {
    session.assertDrivable();
    await session.browser.focus();
  },
});
