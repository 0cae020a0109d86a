import {
  CheckSignIn,
  ImportedIdentity,
  ImportIdentity,
  KnownSignIn,
  SignedOut,
  SiteList,
} from '../identity.ts';
import { ChangeSettings, SettingsReply } from '../settings.ts';
import { computerRoute } from './route.ts';

export const identityRoutes = {
  sites: computerRoute({
    method: 'GET',
    path: '/identity/sites',
    needs: 'ct',
    summary: 'List the sites that hold cookies or storage',
    returns: SiteList,
  }),
  check: computerRoute({
    method: 'POST',
    path: '/identity/checks',
    needs: 'ct',
    summary: 'Open a site in a private window, and say whether it asks for a sign-in',
    body: CheckSignIn,
    returns: KnownSignIn,
  }),
  signOut: computerRoute({
    method: 'DELETE',
    path: '/identity/sites/:site',
    needs: 'ct',
    summary: "Remove a site's cookies and storage, and close its tabs in every session",
    returns: SignedOut,
  }),
  import: computerRoute({
    method: 'POST',
    path: '/identity/imports',
    needs: 'ct',
    summary: 'Add the sign-ins of a Playwright storageState or a cookies.txt',
    body: ImportIdentity,
    returns: ImportedIdentity,
  }),
};

export const settingsRoutes = {
  get: computerRoute({
    method: 'GET',
    path: '/settings',
    needs: 'ct',
    summary: "A Computer's proxy, CAs, language, time zone, location and permissions",
    returns: SettingsReply,
    anyState: true,
  }),
  change: computerRoute({
    method: 'PATCH',
    path: '/settings',
    needs: 'pk',
    summary: 'Change settings. A running Computer restarts, and must have no sessions',
    body: ChangeSettings,
    returns: SettingsReply,
    anyState: true,
  }),
};
