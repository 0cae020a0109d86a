import { LinkCode } from '../console.ts';
import { Finished, FinishRequest, PassDone, PassRequest, PassView, SignInPass, Stakes } from '../sign-in.ts';
import { daemonRoute } from './route.ts';

export const signInLinkRoutes = {
  open: daemonRoute({
    method: 'POST',
    path: '/login/open',
    needs: 'ticket',
    summary: "Trade a sign-in link's code for a pass to its window",
    body: LinkCode,
    returns: SignInPass,
  }),
  view: daemonRoute({
    method: 'POST',
    path: '/login/view',
    needs: 'ticket',
    summary: "Get a dt_ token for a pass's window",
    body: PassRequest,
    returns: PassView,
  }),
  control: daemonRoute({
    method: 'POST',
    path: '/login/control',
    needs: 'ticket',
    summary: "Take control of a pass's window",
    body: PassRequest,
  }),
  stakes: daemonRoute({
    method: 'POST',
    path: '/login/stakes',
    needs: 'ticket',
    summary: "Say what canceling a pass's sign-in would leave signed in",
    body: PassRequest,
    returns: Stakes,
  }),
  done: daemonRoute({
    method: 'POST',
    path: '/login/done',
    needs: 'ticket',
    summary: "Press Done for a pass's sign-in, and say whether it holds",
    body: PassDone,
    returns: Finished,
  }),
  finish: daemonRoute({
    method: 'POST',
    path: '/login/finish',
    needs: 'ticket',
    summary: "End a pass's sign-in, as done or as canceled",
    body: FinishRequest,
  }),
};
