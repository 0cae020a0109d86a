import pLimit from 'p-limit';
import type { FileAccess } from '../browser/file-access.ts';
import type { SessionBrowser } from '../browser/session-browser.ts';
import { readImport } from '../browser/site-data/import-formats.ts';
import { storageFlushed, writeLocalStorage } from '../browser/site-data/local-storage.ts';
import { siteOf } from '../browser/site-data/site-data.ts';
import { Sites } from '../browser/sites.ts';
import { ConiferError, hasSlug, messageOf } from '../contract/errors.ts';
import type { ImportedIdentity, KnownSignIn, SignedOut, SiteState } from '../contract/identity.ts';
import type { SignInCheck } from '../contract/sign-in.ts';
import type { VaultSignIn } from '../contract/vault.ts';
import { Page } from '../page/page.ts';
import { FormSignIn } from '../skills/sign-in/form-sign-in.ts';
import {
  examine,
  type Finding,
  looksSignedIn,
  originOf,
  type SignInPlace,
} from '../skills/sign-in/sign-in-check.ts';
import { VaultSecrets } from '../skills/sign-in/vault-secrets.ts';
import type { PasskeyStore } from '../vault/passkey-store.ts';
import { SessionPasskeys } from '../vault/session-passkeys.ts';
import type { Vault } from '../vault/vault.ts';
import type { DesktopSupervisor } from './desktop-supervisor.ts';
import { KnownSignIns } from './known-sign-ins.ts';
import type { Layout } from './layout.ts';
import type { Services } from './services.ts';

const REST = { timeoutMs: 20_000, patienceMs: 6000 };

interface IdentityHost {
  readonly layout: Layout;
  readonly signIns: { isUnderWayAt(url: string): boolean };
  readonly services: Services;
  readonly supervisor: DesktopSupervisor;
  readonly vault: Vault;
  readonly passkeys: PasskeyStore;
}

const refuse = () => Promise.reject(new ConiferError('forbidden', 'A private window has no files.'));
const NO_FILES: FileAccess = { saveDownload: refuse, openUpload: refuse };

/** The work on a Computer's sign-ins that happens in a private window: one that no token and no person can reach. */
export class Identity {
  /** Two sign-ins at once could undo each other, and a code is good only once. */
  private readonly inTurn = pLimit(1);

  private knownSignIns?: KnownSignIns;

  constructor(private readonly computer: IdentityHost) {}

  async sites(): Promise<SiteState[]> {
    const stored = await (await this.computer.supervisor.browser()).siteData.list();
    const sites = new Map(stored.map((state) => [state.site, state]));
    for (const known of this.known.list()) {
      const site = siteOf(known.origin);
      const state = sites.get(site) ?? { site, cookies: 0, storage: [] };
      sites.set(site, { ...state, sign_ins: [...(state.sign_ins ?? []), known] });
    }
    return [...sites.values()].sort((a, b) => a.site.localeCompare(b.site));
  }

  async signOut(address: string): Promise<SignedOut> {
    const site = siteOf(address.trim());
    const isOfSite = (origin: string) => siteOf(origin) === site;
    const wasKnown = this.known.list().some(({ origin }) => isOfSite(origin));
    const { siteData } = await this.computer.supervisor.browser();
    const gone = await siteData.signOut(site).catch((error) => {
      if (wasKnown && hasSlug(error, 'site-not-found'))
        return { site, cookies: 0, storage: [], closed_tabs: 0 };
      throw error;
    });
    this.known.forget(isOfSite);
    return gone;
  }

  /** Whether a new tab at that page is asked to sign in. An origin alone stands for where it was signed in to. */
  check(address: string, signal?: AbortSignal): Promise<KnownSignIn> {
    const url = new URL(address).href;
    // A second visit could begin another round with the provider, and the site would forget theirs.
    if (this.computer.signIns.isUnderWayAt(url))
      throw new ConiferError(
        'session-busy',
        `A sign-in to ${new URL(url).host} waits for a person. Check afterwards.`,
      );
    const known = this.known.placeOf(url);
    const place = known && [known.url, `${originOf(url)}/`].includes(url) ? known : { url, asks: false };
    return this.withPrivateWindow(undefined, async ({ humanControls }) =>
      this.known.note(await examine(humanControls, place, { signal })),
    );
  }

  /** As `check`, but undefined for a site that was never signed in to, whose pages may need no account, or is being. */
  async checkSignIn(url: string, signal?: AbortSignal): Promise<KnownSignIn | undefined> {
    if (this.known.placeOf(url) && !this.computer.signIns.isUnderWayAt(url)) return this.check(url, signal);
  }

  /** For when a person has signed in at `place`, and ended at `landing`. */
  confirm(place: SignInPlace, landing: string, signal: AbortSignal): Promise<SignInCheck> {
    return this.withPrivateWindow(
      undefined,
      async (window) => (await this.confirmIn(window, place, { landing, isBlind: true, signal })).check,
    );
  }

  /** Signs in with a password of the vault, by the site's own form. */
  signIn(name: string, signal: AbortSignal, allowedSites?: string[]): Promise<VaultSignIn> {
    const { vault } = this.computer;
    const entry = vault.describe(name);
    if (entry.type !== 'password')
      throw new ConiferError(
        'invalid-field',
        `${name} is no password. Name the password, and its account's TOTP seed is found.`,
      );
    const url = new Sites(allowedSites).check(entry.url ?? entry.origins[0] ?? '');
    return this.withPrivatePage(allowedSites, async (page, window) => {
      const { humanControls } = window;
      const home = this.known.placeOf(url) ?? { url: `${originOf(url)}/`, asks: false };
      const stateAtHome = async () => (await examine(humanControls, home, { signal })).check.state;
      const wasEmpty = await this.holdsNothingOf([url, ...entry.origins]);
      const before = wasEmpty ? undefined : await stateAtHome();
      const untilAtRest = () =>
        humanControls.untilAtRest({ ...REST, looksFinished: () => looksSignedIn(humanControls), signal });
      const check = async (landing: string) => {
        const found = await this.confirmIn(window, { url, asks: true }, { landing, signal });
        const hasChanged = async () =>
          found.place.url === url
            ? before !== 'signed_in'
            : before === 'signed_out' &&
              (found.place.url === home.url || (await stateAtHome()) === 'signed_in');
        // Where everyone is shown the form, an earlier sign-in would outlast a wrong password and pass for this one.
        const isNew = found.check.state === 'signed_in' && (wasEmpty || (await hasChanged()));
        return { ...found.check, isNew };
      };
      return new FormSignIn({ page, untilAtRest, check }, entry, new VaultSecrets(vault), signal).run();
    });
  }

  withPrivatePage<Result>(
    allowedSites: string[] | undefined,
    work: (page: Page, window: SessionBrowser) => Promise<Result>,
  ): Promise<Result> {
    return this.withPrivateWindow(allowedSites, async (window) => {
      const page = new Page({ browser: () => window });
      return work(page, window).finally(() => page.close());
    });
  }

  /** Adds the cookies and localStorage of another browser. Nothing is changed unless the whole file can be read. */
  async import(content: string): Promise<ImportedIdentity> {
    const { cookies, origins, skipped } = readImport(content);
    const refused = await (await this.computer.supervisor.browser()).siteData.addCookies(cookies);
    const result: ImportedIdentity = {
      cookies: cookies.length - refused.length,
      origins: [],
      skipped: [...refused, ...skipped],
    };
    if (!origins.length) return result;
    await this.withPrivateWindow(undefined, async ({ humanControls }) => {
      for (const storage of origins) {
        await writeLocalStorage(humanControls.cdp, storage).then(
          () => result.origins.push(storage.origin),
          (error) => result.skipped.push(`The localStorage of ${storage.origin}: ${messageOf(error)}`),
        );
      }
      await storageFlushed();
    });
    return result;
  }

  private get known(): KnownSignIns {
    this.knownSignIns ??= new KnownSignIns(this.computer.layout.identity, this.computer.services.damage);
    return this.knownSignIns;
  }

  private async holdsNothingOf(addresses: string[]): Promise<boolean> {
    const sites = addresses.map(siteOf);
    const stored = await (await this.computer.supervisor.browser()).siteData.list();
    return !stored.some(({ site }) => sites.includes(site));
  }

  private async confirmIn(
    { humanControls }: SessionBrowser,
    place: SignInPlace,
    after: Parameters<typeof examine>[2],
  ): Promise<Finding> {
    const finding = await examine(humanControls, place, after);
    this.known.note(finding, { justSignedIn: true });
    return finding;
  }

  private withPrivateWindow<Result>(
    allowedSites: string[] | undefined,
    work: (window: SessionBrowser) => Promise<Result>,
  ): Promise<Result> {
    return this.inTurn(async () => {
      const browser = await this.computer.supervisor.browser();
      const passkeys = new SessionPasskeys(this.computer.passkeys, '');
      const options = {
        blind: true,
        private: true,
        cookieAccess: false,
        allowedSites,
        files: NO_FILES,
        passkeys,
      };
      const window = await browser.openSession(options);
      const result = await work(window).finally(() => window.close());
      await browser.saveCookies();
      return result;
    });
  }
}
