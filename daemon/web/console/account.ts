import { messageOf } from '../../contract/errors.ts';
import type { CreatedKey } from '../../contract/keys.ts';
import { ConiferError, connect } from '../../sdk/browser.ts';
import { RouteClient } from '../../sdk/route-client.ts';
import { daemonUrl, takeLinkCode } from '../daemon-url.ts';

// Not a cookie: every port of a host shares its cookies, so any other local server would get the key.
const STORED = `conifer-key ${location.pathname}`;

const storedKey = (): CreatedKey | null => JSON.parse(localStorage.getItem(STORED) ?? 'null');

/** Trades the code in the address, if there is one, for a key. Returns why that failed. */
async function redeemLink(): Promise<string | undefined> {
  const code = takeLinkCode();
  if (!code) return;
  try {
    const routes = new RouteClient<'daemon'>(connect({ url: daemonUrl }).api);
    const { key } = await routes.call('consoleLinks.signIn', { body: { code } });
    const replaced = storedKey();
    localStorage.setItem(STORED, JSON.stringify(key));
    if (replaced) await revoke(replaced).catch(() => {});
  } catch (error) {
    return messageOf(error);
  }
}

async function revoke({ id, token }: CreatedKey): Promise<void> {
  try {
    await connect({ url: daemonUrl, token }).keys.revoke(id);
  } catch (error) {
    if (!isSignedOut(error)) throw error;
  }
}

export function isSignedOut(error: unknown): boolean {
  return error instanceof ConiferError && error.slug === 'unauthorized';
}

export const linkProblem = await redeemLink();
export const key = storedKey();
export const conifer = connect({ url: daemonUrl, token: key?.token });
/** For the routes that only the console uses, and that the SDK has no methods for. */
export const daemonRoutes = new RouteClient<'daemon'>(conifer.api);

export async function signOut(): Promise<void> {
  // First, so that it goes also while the daemon is down. A key that was not revoked ends within a day.
  localStorage.removeItem(STORED);
  if (key)
    await Promise.race([revoke(key).catch(() => {}), new Promise((resolve) => setTimeout(resolve, 5000))]);
  location.replace(location.pathname);
}

// Other tabs follow a sign-in or a sign-out.
addEventListener('storage', (event) => event.key === STORED && location.reload());
