import { orphanRoutes } from '../../contract/routes/orphans.ts';
import { implement } from '../handlers.ts';

export const orphanHandlers = implement(orphanRoutes, {
  async listTabs({ computer }) {
    const browser = await computer.supervisor.browser();
    return { orphans: browser.orphanTabs().map((target_id) => ({ target_id })) };
  },
  closeTab: async ({ computer, params }) => (await computer.supervisor.browser()).closeOrphanTab(params.tab),
  listDownloads: async ({ computer }) => ({
    orphans: (await computer.supervisor.browser()).downloads.orphans(),
  }),
  async claimDownload({ computer, params, body }) {
    const { workdir } = computer.sessions.get(body.session_name);
    const { downloads } = await computer.supervisor.browser();
    return { relative_path: await downloads.claim(params.guid, workdir, body.filename ?? undefined) };
  },
  discardDownload: async ({ computer, params }) =>
    (await computer.supervisor.browser()).downloads.discard(params.guid),
});
