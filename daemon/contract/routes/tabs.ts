import { Epoch, OpenTab, TabList, TabReply, UpdateTab } from '../tabs.ts';
import { sessionRoute } from './route.ts';

export const tabRoutes = {
  list: sessionRoute({
    method: 'GET',
    path: '/sessions/:session/tabs',
    needs: 'ps',
    summary: "List a session's tabs",
    returns: TabList,
  }),
  open: sessionRoute({
    method: 'POST',
    path: '/sessions/:session/tabs',
    needs: 'ps',
    summary: 'Open a tab in front, and wait until its page can be read',
    body: OpenTab,
    returns: TabReply,
    status: 201,
  }),
  update: sessionRoute({
    method: 'PATCH',
    path: '/sessions/:session/tabs/:tab',
    needs: 'ps',
    summary: 'Label a tab, or bring it to the front',
    body: UpdateTab,
    returns: TabReply,
  }),
  close: sessionRoute({
    method: 'DELETE',
    path: '/sessions/:session/tabs/:tab',
    needs: 'ps',
    summary: 'Close a tab; a blank one replaces the last',
  }),
  epoch: sessionRoute({
    method: 'GET',
    path: '/sessions/:session/epoch',
    needs: 'ps',
    summary: 'Tell whether a session has got a new window',
    returns: Epoch,
  }),
  focus: sessionRoute({
    method: 'POST',
    path: '/sessions/:session/focus',
    needs: 'ps',
    summary: "Raise a session's window in its tile",
  }),
};
