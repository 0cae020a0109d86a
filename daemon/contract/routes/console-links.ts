import { ConsoleLink, LinkCode } from '../console.ts';
import { KeyReply } from '../keys.ts';
import { daemonRoute } from './route.ts';

export const consoleLinkRoutes = {
  create: daemonRoute({
    method: 'POST',
    path: '/console/links',
    needs: 'pk',
    summary: 'Make a link that signs a browser in to the console, once',
    returns: ConsoleLink,
    status: 201,
  }),
  signIn: daemonRoute({
    method: 'POST',
    path: '/console/sign-in',
    needs: 'ticket',
    summary: "Trade a console link's code for a project key that lasts a day",
    body: LinkCode,
    returns: KeyReply,
    status: 201,
  }),
};
