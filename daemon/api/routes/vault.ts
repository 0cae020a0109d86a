import { ConiferError } from '../../contract/errors.ts';
import { vaultRoutes } from '../../contract/routes/vault.ts';
import { VaultName } from '../../contract/vault.ts';
import { implement } from '../handlers.ts';

export const vaultHandlers = implement(vaultRoutes, {
  list: ({ computer }) => ({ entries: computer.vault.list() }),
  set({ computer, params, body }) {
    const { error } = VaultName.safeParse(params.name);
    if (error) throw new ConiferError('invalid-field', `name: ${error.issues[0]?.message}`);
    return computer.vault.set(params.name, body);
  },
  delete: ({ computer, params }) => computer.vault.delete(params.name),
  signIn: ({ computer, params, signal }) => computer.identity.signIn(params.name, signal),
  reset: ({ computer: { vault, passkeys } }) => ({
    set_aside: [vault, passkeys].flatMap(({ storage }) => storage.setAsideIfUnreadable()),
  }),
});
