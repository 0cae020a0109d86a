import {
  BeginSignIn,
  LinkedSignInReply,
  SignInList,
  SignInQuery,
  SignInReply,
} from '../../contract/sign-in.ts';
import { computerRoute } from '../route.ts';
import { withLink } from './passes.ts';

const ending = (verb: 'done' | 'cancel', state: 'done' | 'canceled', summary: string) =>
  computerRoute({
    method: 'POST',
    path: `/sign-ins/:name/${verb}`,
    needs: 'ct',
    summary,
    returns: SignInReply,
    anyState: true,
    async handle({ computer, params }) {
      const signIn = computer.signIns.get(params.name);
      await signIn.finish(state);
      return { sign_in: signIn.describe() };
    },
  });

export const signInRoutes = [
  computerRoute({
    method: 'POST',
    path: '/sign-ins',
    needs: 'ct',
    summary: 'Ask a person to sign in: a blind session, and a link to it that works once',
    body: BeginSignIn,
    returns: LinkedSignInReply,
    status: 201,
    handle: async ({ daemon, computer, body }) => ({
      sign_in: withLink(daemon, computer, await computer.signIns.begin(body)),
    }),
  }),
  computerRoute({
    method: 'GET',
    path: '/sign-ins',
    needs: 'ct',
    summary: 'List sign-ins that are under way or ended lately',
    returns: SignInList,
    anyState: true,
    handle: ({ computer }) => ({ sign_ins: computer.signIns.list().map((signIn) => signIn.describe()) }),
  }),
  computerRoute({
    method: 'GET',
    path: '/sign-ins/:name',
    needs: 'ct',
    summary: 'Describe a sign-in, or wait for it to change',
    query: SignInQuery,
    returns: SignInReply,
    anyState: true,
    async handle({ computer, params, query, signal }) {
      const signIn = computer.signIns.get(params.name);
      await signIn.changed(query.wait_seconds * 1000, signal);
      return { sign_in: signIn.describe() };
    },
  }),
  computerRoute({
    method: 'POST',
    path: '/sign-ins/:name/link',
    needs: 'ct',
    summary: 'Make a new link to a sign-in, and cut off whoever had the last',
    returns: LinkedSignInReply,
    status: 201,
    handle: ({ daemon, computer, params }) => ({
      sign_in: withLink(daemon, computer, computer.signIns.get(params.name)),
    }),
  }),
  ending('done', 'done', "End a sign-in as the person's Done button does"),
  ending('cancel', 'canceled', 'Cancel a sign-in'),
];
