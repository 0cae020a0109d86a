import pLimit from 'p-limit';
import type { FileAccess } from '../browser/file-access.ts';
import type { SessionBrowser } from '../browser/session-browser.ts';
import { readImport } from '../browser/site-data/import-formats.ts';
import { storageFlushed, writeLocalStorage } from '../browser/site-data/local-storage.ts';
import { Sites } from '../browser/sites.ts';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { ImportedIdentity } from '../contract/identity.ts';
import type { VaultSignIn } from '../contract/vault.ts';
import { Page } from '../page/page.ts';
import { FormSignIn } from '../skills/sign-in/form-sign-in.ts';
import { VaultSecrets } from '../skills/sign-in/vault-secrets.ts';
import type { PasskeyStore } from '../vault/passkey-store.ts';
import { SessionPasskeys } from '../vault/session-passkeys.ts';
import type { Vault } from '../vault/vault.ts';
import type { DesktopSupervisor } from './desktop-supervisor.ts';

interface IdentityHost {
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

  constructor(private readonly computer: IdentityHost) {}

  /** Signs in with a password of the vault, by the site's own form. */
  signIn(name: string, signal: AbortSignal, allowedSites?: string[]): Promise<VaultSignIn> {
    const { vault } = this.computer;
    const entry = vault.describe(name);
    if (entry.type !== 'password')
      throw new ConiferError(
        'invalid-field',
        `${name} is no password. Name the password, and its account's TOTP seed is found.`,
      );
    new Sites(allowedSites).check(entry.url ?? entry.origins[0] ?? '');
    return this.withPrivatePage(allowedSites, (page) =>
      new FormSignIn(page, entry, new VaultSecrets(vault), signal).run(),
    );
  }

  withPrivatePage<Result>(
    allowedSites: string[] | undefined,
    work: (page: Page) => Promise<Result>,
  ): Promise<Result> {
    return this.withPrivateWindow(allowedSites, async (window) => {
      const page = new Page({ browser: () => window });
      return work(page).finally(() => page.close());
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
