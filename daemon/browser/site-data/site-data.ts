import { getDomain, getHostname } from 'tldts';
import { ConiferError } from '../../contract/errors.ts';
import type { SignedOut, SiteState } from '../../contract/identity.ts';
import type { Cookie } from '../extension/api.ts';
import type { Extension } from '../extension.ts';
import type { BrowserDirs } from '../mounts.ts';
import type { Window } from '../window.ts';
import { storageFlushed } from './local-storage.ts';
import { storageKeys, storedOrigins } from './stored-origins.ts';

/** Cookies can be shared within a registrable domain, so that is what one signs out of. */
export function siteOf(address: string): string {
  const host = address.replace(/^\./, '');
  return getDomain(host, { allowPrivateDomains: true }) ?? getHostname(host) ?? '';
}

const ownerOf = ({ partitionKey, domain }: Cookie) => siteOf(partitionKey?.topLevelSite || domain);

/** A storage key's origin, and the site that it was a frame of. */
const originsIn = (key: string) => key.split('^0').flatMap((part) => URL.parse(part)?.origin ?? []);

interface Parts {
  extension: Extension;
  windows: ReadonlySet<Window>;
  dirs: BrowserDirs;
  saveCookies(): Promise<void>;
}

/** What sites have stored in a Computer's browser. */
export class SiteData {
  /** The origins that have asked for an HTTP password. Chromium keeps the answers, and lists them to nobody. */
  private readonly challengers = new Set<string>();

  constructor(private readonly parts: Parts) {
    parts.extension.on('challenged', ({ origin, proxy }) => proxy || this.challengers.add(origin));
  }

  async list(): Promise<SiteState[]> {
    const { extension, dirs } = this.parts;
    const [cookies, origins] = await Promise.all([
      extension.invoke('cookies'),
      storedOrigins(dirs.profile, dirs.run),
    ]);
    const sites = new Map<string, SiteState>();
    const entry = (site: string) => {
      const state = sites.get(site) ?? { site, cookies: 0, storage: [] };
      sites.set(site, state);
      return state;
    };
    for (const cookie of cookies) entry(ownerOf(cookie)).cookies++;
    for (const origin of origins.sort()) entry(siteOf(origin)).storage.push(origin);
    return [...sites.values()].sort((a, b) => a.site.localeCompare(b.site));
  }

  /** Resolves once the site's cookies, storage and cached pages are gone, and a kill would not bring them back. */
  async signOut(address: string): Promise<SignedOut> {
    const { extension, windows, dirs, saveCookies } = this.parts;
    const site = siteOf(address.trim());
    const isOpen = (url: string) => url.startsWith('http') && siteOf(url) === site;
    const open = [...windows].flatMap((window) =>
      [...window.tabs.values()].filter(({ page }) => isOpen(page.url)).map((tab) => ({ window, tab })),
    );
    // An open page would write its tokens again.
    for (const { window, tab } of open) {
      await window.closeTab(tab);
      window.notices.post(`An operator signed out of ${site}, which closed its tabs.`);
    }
    await storageFlushed();
    const state = (await this.list()).find((other) => other.site === site);
    const challengers = [...this.challengers].filter(isOpen);
    const keys = (await storageKeys(dirs.profile, dirs.run)).filter((key) => originsIn(key).some(isOpen));
    const cookies = async () =>
      (await extension.invoke('cookies')).filter((cookie) =>
        [ownerOf(cookie), siteOf(cookie.domain)].includes(site),
      );
    // Nothing lists what the cache holds, and a site's pages may have fetched the account's data from any origin.
    await extension.invoke('clearCache');
    if (!state && !open.length && !challengers.length && !keys.length && !(await cookies()).length)
      throw new ConiferError(
        'site-not-found',
        `The browser holds nothing of ${site || 'that site'}. List the sites.`,
      );
    const origins = new Set([
      ...(state?.storage ?? []),
      ...open.map(({ tab }) => new URL(tab.page.url).origin),
      ...keys.flatMap(originsIn).filter(isOpen),
    ]);
    if (origins.size) await extension.invoke('clearStorage', [...origins]);
    for (const key of keys) if (key.includes('^')) await extension.clearStorageKey(key);
    for (const { httpAuth } of windows) httpAuth.forget(isOpen);
    if (challengers.length) await extension.invoke('clearHttpAuth', challengers);
    for (const origin of challengers) this.challengers.delete(origin);
    await extension.invoke(
      'changeCookies',
      (await cookies()).map((cookie) => ({ cookie, removed: true })),
    );
    await saveCookies();
    if ((await cookies()).length)
      throw new ConiferError(
        'session-busy',
        `${site} has set cookies again, perhaps in a frame of another site's page. Close that, and repeat.`,
      );
    return { site, cookies: 0, storage: [], ...state, closed_tabs: open.length };
  }

  /** Sets the cookies, and gives a reason for each that the browser does not hold afterwards. */
  async addCookies(cookies: Cookie[]): Promise<string[]> {
    const { extension, saveCookies } = this.parts;
    const hasExpired = ({ expirationDate = Infinity }: Cookie) => expirationDate * 1000 <= Date.now();
    // Setting an expired one would delete the cookie of that name.
    const live = cookies.filter((cookie) => !hasExpired(cookie));
    await extension.invoke(
      'changeCookies',
      live.map((cookie) => ({ cookie, removed: false })),
    );
    await saveCookies();
    const keyOf = ({ name, value, domain, path, partitionKey }: Cookie) =>
      JSON.stringify([
        name,
        value,
        domain.replace(/^\./, ''),
        path,
        siteOf(partitionKey?.topLevelSite ?? ''),
      ]);
    const held = new Set((await extension.invoke('cookies')).map(keyOf));
    return cookies.flatMap((cookie) => {
      const why = hasExpired(cookie) ? 'it has expired' : 'Chromium refused it, or a later line replaced it';
      const missing = hasExpired(cookie) || !held.has(keyOf(cookie));
      return missing
        ? `The cookie ${JSON.stringify(cookie.name.slice(0, 100))} of ${cookie.domain}: ${why}.`
        : [];
    });
  }
}
