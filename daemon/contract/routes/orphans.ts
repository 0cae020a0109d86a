import { ClaimDownload, ClaimedDownload, OrphanDownloadList, OrphanTabList } from '../tabs.ts';
import { computerRoute } from './route.ts';

export const orphanRoutes = {
  listTabs: computerRoute({
    method: 'GET',
    path: '/orphans',
    needs: 'ct',
    summary: 'List tabs that no session owns',
    returns: OrphanTabList,
  }),
  closeTab: computerRoute({
    method: 'DELETE',
    path: '/orphans/:tab',
    needs: 'ct',
    summary: 'Close a tab that no session owns',
  }),
  listDownloads: computerRoute({
    method: 'GET',
    path: '/downloads/orphans',
    needs: 'ct',
    summary: 'List downloads that no session owns',
    returns: OrphanDownloadList,
  }),
  claimDownload: computerRoute({
    method: 'POST',
    path: '/downloads/orphans/:guid/claim',
    needs: 'ct',
    summary: 'Give an unowned download to a session',
    body: ClaimDownload,
    returns: ClaimedDownload,
  }),
  discardDownload: computerRoute({
    method: 'DELETE',
    path: '/downloads/orphans/:guid',
    needs: 'ct',
    summary: 'Discard an unowned download',
  }),
};
