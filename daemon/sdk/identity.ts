import type { ImportedIdentity, KnownSignIn, SignedOut, SiteState } from '../contract/identity.ts';
import type { ChangeSettings, Settings } from '../contract/settings.ts';
import type { CallOptions } from './endpoint.ts';
import { ComputerPart } from './route-client.ts';

/** What sites have stored in a Computer's browser. */
export class Identity extends ComputerPart {
  async sites(options?: CallOptions): Promise<SiteState[]> {
    return (await this.routes.call('identity.sites', options)).sites;
  }

  /** Opens the site in a private window, and says whether it asks for a sign-in. */
  check(url: string, options?: CallOptions): Promise<KnownSignIn> {
    return this.routes.call('identity.check', { ...options, body: { url } });
  }

  /** Removes a site's cookies and storage, and closes its tabs. The site's server is not told. */
  signOut(site: string, options?: CallOptions): Promise<SignedOut> {
    return this.routes.call('identity.signOut', { ...options, params: { site } });
  }

  /** Takes the text of a cookies.txt or of a storageState, or what Playwright's `storageState()` returns. */
  import(content: string | object, options?: CallOptions): Promise<ImportedIdentity> {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    return this.routes.call('identity.import', { ...options, body: { content: text } });
  }
}

export class ComputerSettings extends ComputerPart {
  async get(options?: CallOptions): Promise<Settings> {
    return (await this.routes.call('settings.get', options)).settings;
  }

  /** `null` removes a setting. A running Computer restarts, and must have no sessions. */
  async change(changes: ChangeSettings, options?: CallOptions): Promise<Settings> {
    return (await this.routes.call('settings.change', { ...options, body: changes })).settings;
  }
}
