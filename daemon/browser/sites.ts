import { ConiferError } from '../contract/errors.ts';

interface Site {
  protocol?: string;
  hostname: string;
  port?: number;
  subdomainsOnly: boolean;
}

const isWeb = (url: URL) => url.protocol === 'http:' || url.protocol === 'https:';
const hostOf = (url: URL) => url.hostname.replace(/\.$/, '');
const portOf = (url: URL) => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

function parseSite(entry: string): Site {
  const [, scheme, wildcard, host, port] =
    /^(https?:\/\/)?(\*\.)?(\[[^\]]+\]|[^\s/:?#@*\\]+)(?::(\d+))?\/?$/i.exec(entry.trim()) ?? [];
  const url = host && URL.parse(`${scheme ?? 'http://'}${host}:${port ?? ''}`);
  if (!url) {
    throw new ConiferError(
      'invalid-field',
      `allowed_sites: ${JSON.stringify(entry.slice(0, 200))} is not a site. Write example.com, *.example.com, example.com:8443 or https://example.com.`,
    );
  }
  return {
    protocol: scheme && url.protocol,
    hostname: hostOf(url),
    port: scheme || port ? portOf(url) : undefined,
    subdomainsOnly: Boolean(wildcard),
  };
}

function matches(site: Site, url: URL): boolean {
  const host = hostOf(url);
  return (
    (host.endsWith(`.${site.hostname}`) || (host === site.hostname && !site.subdomainsOnly)) &&
    (site.protocol ?? url.protocol) === url.protocol &&
    (site.port ?? portOf(url)) === portOf(url)
  );
}

/** What a session may open: the web, or the part of it on its list. */
export class Sites {
  private readonly list?: Site[];

  constructor(entries?: string[]) {
    this.list = entries?.map(parseSite);
  }

  get restricted(): boolean {
    return this.list !== undefined;
  }

  allows(address: string): boolean {
    return !this.refusal(address);
  }

  /** Returns the address as Chromium must get it, so that both read it alike. */
  check(address: string): string {
    const refusal = this.refusal(address);
    if (refusal) throw refusal;
    return new URL(address).href;
  }

  private refusal(address: string): ConiferError | undefined {
    const url = URL.parse(address);
    if (url?.protocol === 'blob:') return url.origin === 'null' ? undefined : this.refusal(url.origin);
    if (url?.protocol === 'data:' || (url?.protocol === 'about:' && url.pathname === 'blank')) return;
    if (!url || !isWeb(url)) {
      return new ConiferError(
        'invalid-field',
        'Only http:, https:, data: and about:blank addresses open. Give a whole URL, such as https://example.com/.',
      );
    }
    if (!this.list || this.list.some((site) => matches(site, url))) return;
    return new ConiferError(
      'site-not-allowed',
      `${url.origin} is not among this session's allowed_sites. Use a session whose list has it.`,
    );
  }
}
