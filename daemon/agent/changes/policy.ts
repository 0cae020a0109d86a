// Which sites a session may change, and which a turn may. Nothing here touches a browser.
import { isIPv4 } from 'node:net';
import { parse } from 'tldts';
import { Sites } from '../../browser/sites.ts';
import type { ChangeMode, ChangePolicy } from '../../contract/changes.ts';
import { ConiferError, messageOf } from '../../contract/errors.ts';

const STRICTNESS: ChangeMode[] = ['allow', 'ask', 'refuse'];

/** A WebSocket belongs to the site of the same host. */
export const asWebAddress = (url: string): string => url.replace(/^ws/i, 'http');

/** A session's `changes`. */
export class Policy {
  private readonly rest?: ChangeMode;
  /** The narrowest first. */
  private readonly bySite: { site: Sites; mode: ChangeMode }[];

  constructor(readonly given?: ChangePolicy) {
    const { '*': rest, ...sites } = typeof given === 'string' ? { '*': given } : (given ?? {});
    const rank = ([entry, mode]: [string, ChangeMode]) =>
      entry.split('.').length * 100 -
      Number(entry.includes('*')) * 50 +
      Number(entry.includes(':')) * 10 +
      STRICTNESS.indexOf(mode);
    this.rest = rest;
    try {
      this.bySite = Object.entries(sites)
        .sort((a, b) => rank(b) - rank(a))
        .map(([entry, mode]) => ({ site: new Sites([entry]), mode }));
    } catch (error) {
      throw new ConiferError('invalid-field', messageOf(error).replace('allowed_sites', 'changes'));
    }
  }

  /** Whether it holds anything back by itself. */
  get restricts(): boolean {
    return [this.rest ?? 'allow', ...this.bySite.map(({ mode }) => mode)].some((mode) => mode !== 'allow');
  }

  /** Undefined leaves it to the default. For an address that can't be known yet, it is the strictest that could apply. */
  modeFor(url: string | undefined): ChangeMode | undefined {
    if (url) return this.ownModeFor(url) ?? this.rest;
    const modes = [this.rest, ...this.bySite.map(({ mode }) => mode)];
    return STRICTNESS.findLast((mode) => modes.includes(mode) && (mode !== 'allow' || this.rest));
  }

  ownModeFor(url: string): ChangeMode | undefined {
    return this.bySite.find(({ site }) => site.allows(asWebAddress(url)))?.mode;
  }
}

/** A whole address, so that one in its query names nothing; or a host, but not that of an e-mail address. */
const MENTION =
  /https?:\/\/[^\s<>"`]+|(?<![\p{Script=Latin}\d@./_-])[a-z\d-]+(?:\.[a-z\d-]+)*(?::\d{2,5})?(?![\w-]*@)(?:\/[^\s<>"`]*)?/giu;
const PRIVATE_HOST = /(^localhost|\.(internal|local|localhost|test|example|lan|corp|home))$/;
/** These end both hosts and files. */
const MAY_BE_A_FILE = /^[^/:]+\.(md|py|sh|rs|pl|ps|so|cc|ai|zip|mov)$/i;

function sitesIn(text: string): { url: string; isCertain: boolean }[] {
  return (text.match(MENTION) ?? []).flatMap((mention) => {
    const hasScheme = /^https?:\/\//i.test(mention);
    const authority = /^(?:https?:\/\/)?((?:[^/?#\s]*@)?(?:\[[\da-f:]+\]|[\w.-]*\w)(?::\d+)?)/i.exec(
      mention,
    )?.[1];
    const url = URL.parse(`http://${authority}`);
    if (!authority || !url) return [];
    const { isIcann, isPrivate, domain } = parse(url.hostname, { allowPrivateDomains: true });
    // A URL takes any number for an address.
    const isIp = isIPv4(authority.replace(/:\d+$/, ''));
    const isHost = isIp || PRIVATE_HOST.test(url.hostname) || (domain && (isIcann || isPrivate));
    const hasPort = url.port !== '' && /^[a-z]/.test(url.hostname);
    return hasScheme || isHost || hasPort ? { url: url.href, isCertain: !MAY_BE_A_FILE.test(mention) } : [];
  });
}

/** The sites that a turn may change without asking. */
export class Scope {
  /** Until it has a site, the first that the turn opens becomes one. */
  isOpen = true;
  private readonly sites: Sites[] = [];

  /** The host of an address, with its subdomains, on its port. */
  add(address: string): void {
    const url = URL.parse(address);
    if (!url?.protocol.startsWith('http') || url.hostname.includes('*')) return;
    const host = url.hostname.replace(/^www\.(?=.*\.)/, '');
    const ports = /^(80|443|)$/.test(url.port) ? [80, 443] : [url.port];
    this.sites.push(new Sites(ports.map((port) => `${host}:${port}`)));
    this.isOpen = false;
  }

  /** Those that a person's words name. */
  addNamed(text: string): void {
    for (const { url, isCertain } of sitesIn(text)) {
      const { isOpen } = this;
      this.add(url);
      if (!isCertain) this.isOpen = isOpen;
    }
  }

  includes(url: string): boolean {
    return /^(http|ws)/.test(url) && this.sites.some((site) => site.allows(asWebAddress(url)));
  }
}

/** Whether two addresses have one owner, as `app.example.com` and `api.example.com` have. */
export function areRelated(a: string, b: string): boolean {
  const ownerOf = (address: string) => {
    const url = URL.parse(asWebAddress(address));
    return (
      url?.host && `${parse(url.hostname, { allowPrivateDomains: true }).domain ?? url.hostname}:${url.port}`
    );
  };
  return Boolean(ownerOf(a)) && ownerOf(a) === ownerOf(b);
}
