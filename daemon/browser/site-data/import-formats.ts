// Reads the files in which other tools hand over sign-ins. No message quotes a value.
import { z } from 'zod';
import { ConiferError } from '../../contract/errors.ts';
import { MAX_IMPORTED_COOKIES } from '../../contract/identity.ts';
import { describeIssues } from '../../contract/issues.ts';
import { parseJson } from '../../store/damage.ts';
import type { Cookie } from '../extension/api.ts';

const MAX_ORIGINS = 200;
const SECONDS_FROM_1601 = 11_644_473_600;

export interface SiteStorage {
  origin: string;
  localStorage: { name: string; value: string }[];
}

export interface Imported {
  cookies: Cookie[];
  origins: SiteStorage[];
  skipped: string[];
}

const SAME_SITE: Record<string, Cookie['sameSite']> = {
  strict: 'strict',
  lax: 'lax',
  none: 'no_restriction',
  no_restriction: 'no_restriction',
};

/** Playwright and Puppeteer write `expires`, and Selenium `expiry`; extensions write what Chrome gives them. */
const JsonCookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string().min(1),
  path: z.string().nullish(),
  secure: z.boolean().nullish(),
  httpOnly: z.boolean().nullish(),
  hostOnly: z.boolean().nullish(),
  sameSite: z.string().nullish(),
  expires: z.number().nullish(),
  expiry: z.number().nullish(),
  expirationDate: z.number().nullish(),
  partitionKey: z
    .union([
      z.string(),
      z.object({
        topLevelSite: z.string().optional(),
        sourceOrigin: z.string().optional(),
        hasCrossSiteAncestor: z.boolean().optional(),
      }),
    ])
    .nullish(),
});

const StorageState = z.object({
  cookies: z.array(JsonCookie).default([]),
  origins: z
    .array(
      z.object({
        origin: z.url({ protocol: /^https?$/ }),
        localStorage: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
        indexedDB: z.array(z.unknown()).default([]),
      }),
    )
    .max(MAX_ORIGINS)
    .default([]),
});

const invalid = (why: string) => new ConiferError('invalid-field', `The file was not imported: ${why}`);

export function readImport(content: string): Imported {
  if (content.includes('\0')) throw invalid('it is not UTF-8 text. Save it as UTF-8.');
  // `trimStart` takes a byte order mark too.
  const read = /^[[{]/.test(content.trimStart()) ? fromJson(content.trim()) : fromCookiesTxt(content);
  if (!read.cookies.length && !read.origins.length) throw invalid('it holds no cookie and no localStorage.');
  if (read.cookies.length > MAX_IMPORTED_COOKIES)
    throw invalid(
      `it has more than the ${MAX_IMPORTED_COOKIES} cookies that Chromium keeps. Export fewer sites.`,
    );
  return read;
}

function fromJson(text: string): Imported {
  const json = parseJson(text);
  if (json === undefined) throw invalid('it is not whole JSON.');
  const { data, error } = StorageState.safeParse(Array.isArray(json) ? { cookies: json } : json);
  if (error) throw invalid(describeIssues(error));
  const withDatabases = data.origins.filter(({ indexedDB }) => indexedDB.length);
  return {
    cookies: data.cookies.map(toCookie),
    origins: data.origins.filter(({ localStorage }) => localStorage.length),
    skipped: withDatabases.map(
      ({ origin }) => `The IndexedDB of ${origin}: only cookies and localStorage are imported.`,
    ),
  };
}

function fromCookiesTxt(text: string): Imported {
  const cookies = text.split(/\r\n?|\n/).flatMap((written, index) => {
    const httpOnly = /^\s*#HttpOnly_/i.test(written);
    const line = written.replace(/^\s*(#HttpOnly_)?/i, '');
    if (!line || line.startsWith('#')) return [];
    // Tabs often become spaces on the way through a chat or an editor.
    const separator = line.includes('\t') ? '\t' : / +/;
    const [domain = '', subdomains = '', path, secure = '', expires = '', name, ...value] =
      line.split(separator);
    const isFlag = (field: string) => /^(true|false)$/i.test(field);
    if (!isFlag(subdomains) || !isFlag(secure) || Number.isNaN(Number(expires)) || name === undefined)
      throw invalid(
        `line ${index + 1} is no cookie. Expected a storageState, or a cookies.txt with domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value.`,
      );
    const isTrue = (field: string) => /^t/i.test(field);
    const hostOnly = !isTrue(subdomains) && !domain.startsWith('.');
    const cookie = { name, value: value.join(' ').trim(), domain, path, hostOnly, httpOnly };
    return toCookie({ ...cookie, secure: isTrue(secure), expires: Number(expires) });
  });
  return { cookies, origins: [], skipped: [] };
}

function toCookie(given: z.infer<typeof JsonCookie>): Cookie {
  const { name, value, partitionKey } = given;
  const host = given.domain.toLowerCase().replace(/^\.|:\d+$/g, '');
  const hostOnly = given.hostOnly ?? !given.domain.startsWith('.');
  const secure = given.secure ?? false;
  const sameSite = SAME_SITE[given.sameSite?.toLowerCase() ?? ''] ?? 'unspecified';
  const partition = typeof partitionKey === 'string' ? { topLevelSite: partitionKey } : partitionKey;
  const topLevelSite = partition?.topLevelSite ?? partition?.sourceOrigin;
  return {
    name,
    value,
    domain: hostOnly || name.startsWith('__Host-') ? host : `.${host}`,
    path: given.path || '/',
    secure,
    httpOnly: given.httpOnly ?? false,
    // Firefox reports None for a cookie that set nothing, and Chromium takes that only from a secure one.
    sameSite: sameSite === 'no_restriction' && !secure ? 'unspecified' : sameSite,
    expirationDate: inUnixSeconds(given.expirationDate ?? given.expires ?? given.expiry ?? 0),
    partitionKey: topLevelSite
      ? { topLevelSite, hasCrossSiteAncestor: partition?.hasCrossSiteAncestor }
      : undefined,
  };
}

/**
 * Tools count from 1970, or from 1601 as Chromium's own store does, and in several units. Only one reading
 * falls between 1990 and 2200. Undefined for a cookie that has no expiry.
 */
function inUnixSeconds(time: number): number | undefined {
  if ([0, -1, -SECONDS_FROM_1601].includes(time)) return undefined;
  const readings = [1, 1e3, 1e6, 1e7].flatMap((unit) => [time / unit, time / unit - SECONDS_FROM_1601]);
  return readings.find((seconds) => seconds > 6.3e8 && seconds < 7.3e9) ?? (time > 1e12 ? time / 1000 : time);
}
