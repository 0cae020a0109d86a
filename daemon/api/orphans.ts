import { ClaimDownload, ClaimedDownload, OrphanDownloadList, OrphanTabList } from '../contract/tabs.ts';
import { computerRoute } from './route.ts';

export const orphanRoutes = [
  computerRoute({
    method: 'GET',
    path: '/orphans',
    needs: 'ct',
    summary: 'List tabs that no session owns',
    returns: OrphanTabList,
    async handle({ computer }) {
      const browser = await computer.supervisor.browser();
      return { orphans: browser.orphanTabs().map((target_id) => ({ target_id })) };
    },
  }),
  computerRoute({
    method: 'DELETE',
    path: '/orphans/:tab',
    needs: 'ct',
    summary: 'Close a tab that no session owns',
    handle: async ({ computer, params }) => (await computer.supervisor.browser()).closeOrphanTab(params.tab),
  }),
  computerRoute({
    method: 'GET',
    path: '/downloads/orphans',
    needs: 'ct',
    summary: 'List downloads that no session owns',
    returns: OrphanDownloadList,
    handle: async ({ computer }) => ({ orphans: (await computer.supervisor.browser()).downloads.orphans() }),
  }),
  computerRoute({
    method: 'POST',
    path: '/downloads/orphans/:guid/claim',
    needs: 'ct',
    summary: 'Give an unowned download to a session',
    body: ClaimDownload,
    returns: ClaimedDownload,
    async handle({ computer, params, body }) {
      const { workdir } = computer.sessions.get(body.session_name);
      const { downloads } = await computer.supervisor.browser();
      return { relative_path: await downloads.claim(params.guid, workdir, body.filename ?? undefined) };
    },
  }),
  computerRoute({
    method: 'DELETE',
    path: '/downloads/orphans/:guid',
    needs: 'ct',
    summary: 'Discard an unowned download',
    handle: async ({ computer, params }) =>
      (await computer.supervisor.browser()).downloads.discard(params.guid),
  }),
];
