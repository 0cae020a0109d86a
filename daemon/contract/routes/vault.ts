import { SetVaultEntry, VaultEntries, VaultEntry, VaultReset, VaultSignIn } from '../vault.ts';
import { computerRoute } from './route.ts';

export const vaultRoutes = {
  list: computerRoute({
    method: 'GET',
    path: '/vault',
    needs: 'ct',
    summary: "List the vault's entries, without their values",
    returns: VaultEntries,
    anyState: true,
  }),
  set: computerRoute({
    method: 'PUT',
    path: '/vault/:name',
    needs: 'ct',
    summary: 'Store or replace a password, a TOTP seed or HTTP credentials',
    body: SetVaultEntry,
    returns: VaultEntry,
    anyState: true,
  }),
  delete: computerRoute({
    method: 'DELETE',
    path: '/vault/:name',
    needs: 'ct',
    summary: "Delete one of the vault's entries",
    anyState: true,
  }),
  signIn: computerRoute({
    method: 'POST',
    path: '/vault/:name/sign-in',
    needs: 'ct',
    summary: "Sign in with a password and its account's TOTP seed, in a window that nobody can attach to",
    returns: VaultSignIn,
  }),
  reset: computerRoute({
    method: 'POST',
    path: '/vault-reset',
    needs: 'pk',
    summary: 'Set aside a vault and passkeys whose key is lost, and start empty',
    returns: VaultReset,
    anyState: true,
  }),
};
