import {
  BeginSignIn,
  DoneRequest,
  LinkedSignInReply,
  SignInList,
  SignInQuery,
  SignInReply,
} from '../sign-in.ts';
import { computerRoute } from './route.ts';

export const signInRoutes = {
  begin: computerRoute({
    method: 'POST',
    path: '/sign-ins',
    needs: 'ct',
    summary: 'Ask a person to sign in: a blind session, and a link to it that works once',
    body: BeginSignIn,
    returns: LinkedSignInReply,
    status: 201,
  }),
  list: computerRoute({
    method: 'GET',
    path: '/sign-ins',
    needs: 'ct',
    summary: 'List sign-ins that are under way or ended lately',
    returns: SignInList,
    anyState: true,
  }),
  get: computerRoute({
    method: 'GET',
    path: '/sign-ins/:name',
    needs: 'ct',
    summary: 'Describe a sign-in, or wait for it to change',
    query: SignInQuery,
    returns: SignInReply,
    anyState: true,
  }),
  link: computerRoute({
    method: 'POST',
    path: '/sign-ins/:name/link',
    needs: 'ct',
    summary: 'Make a new link to a sign-in, and cut off whoever had the last',
    returns: LinkedSignInReply,
    status: 201,
  }),
  done: computerRoute({
    method: 'POST',
    path: '/sign-ins/:name/done',
    needs: 'ct',
    summary: "End a sign-in as the person's Done button does, and say whether it holds",
    body: DoneRequest,
    returns: SignInReply,
    anyState: true,
  }),
  cancel: computerRoute({
    method: 'POST',
    path: '/sign-ins/:name/cancel',
    needs: 'ct',
    summary: 'Cancel a sign-in',
    returns: SignInReply,
    anyState: true,
  }),
};
