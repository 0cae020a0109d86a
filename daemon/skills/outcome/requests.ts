// Which of a page's requests change something.

import { unescape as percentDecode } from 'node:querystring';
import { decodeHTMLStrict } from 'entities/decode';
import { getDomain } from 'tldts';
import type { WireRequest } from '../../browser/wire/entries.ts';

/** Searches, previews, checks and statistics are POSTs too. These words count in a path's last two segments. */
const READING =
  'search|query|suggest\\w*|autocomplete|lookup|filter|validat\\w+|preview|render|markdown|markup|analytics|track\\w*|collect|metrics|telemetry|beacon|heartbeat|ping|poll|autosave';
const READING_PATH = new RegExp(`(^|[^a-z])(${READING})($|[^a-z])`, 'i');
/** Where one address serves every purpose, a field of the query or the form names it. */
const READING_FIELD = new RegExp(`(^|[?&])(action|op|cmd|method)=(${READING})(&|$)`, 'i');
const FORGERY_GUARD = /[?&][\w-]*(nonce|[cx]srf|sesskey|authenticity)[\w-]*=/i;
const SHORTEST_TELLING = 3;

const fold = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether a value is long enough that its presence is no chance. */
export const isTelling = (value: string): boolean => fold(value).length >= SHORTEST_TELLING;

/** In whatever encoding: a form, JSON, a path or an editor's HTML. */
export function carries({ url, body = Buffer.alloc(0) }: WireRequest, value: string): boolean {
  const fromJson = (text: string) =>
    text
      .replace(/\\+u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
      .replace(/\\+[nrt]/g, ' ');
  const fromHtml = (text: string) => decodeHTMLStrict(text.replace(/<[^<>]*>/g, ''));
  const text = `${url.replace(/^[^/]*\/\/[^/]*/, '')} ${body.toString()}`;
  const wanted = fold(value);
  return [text, percentDecode(text)]
    .flatMap((each) => [each, fromJson(each)])
    .some((each) => fold(each).includes(wanted) || fold(fromHtml(each)).includes(wanted));
}

/** Older applications change data by a link, which they guard against forgery and answer with a redirect. */
const isGuardedLink = ({ type, url, status }: WireRequest): boolean =>
  type === 'Document' && FORGERY_GUARD.test(url) && statusClass(status) !== '2xx';

const isWrite = (request: WireRequest): boolean =>
  /^(GET|HEAD|OPTIONS)$/.test(request.method)
    ? isGuardedLink(request)
    : /^(Fetch|XHR|Document)$/.test(request.type);

function isRead({ url, body: bytes, method }: WireRequest): boolean {
  const body = bytes?.toString() ?? '';
  if (/"query"\s*:\s*"(\s|\\n)*(query\b|\{)/.test(body) && !/\bmutation\b/.test(body)) return true;
  const { pathname, search } = new URL(url);
  const lastSegments = pathname.split('/').filter(Boolean).slice(-2).join('/');
  return (
    method === 'POST' &&
    (READING_PATH.test(lastSegments) || [search, body].some((fields) => READING_FIELD.test(fields)))
  );
}

const siteOf = (url: string) => getDomain(url) ?? URL.parse(url)?.hostname;

/** The requests that may have changed the site's data, the likeliest first. */
export function changesAmong(requests: WireRequest[], pageUrl: string, entered: string[]): WireRequest[] {
  const values = entered.filter(isTelling);
  const weigh = (request: WireRequest) =>
    2 * values.filter((value) => carries(request, value)).length + Number(request.type === 'Document');
  return requests
    .filter(
      (request) =>
        isWrite(request) &&
        !isRead(request) &&
        (siteOf(request.url) === siteOf(pageUrl) || weigh(request) > 0),
    )
    .sort((a, b) => weigh(b) - weigh(a));
}

export const statusClass = (status = 0): string => `${Math.floor(status / 100)}xx`;
