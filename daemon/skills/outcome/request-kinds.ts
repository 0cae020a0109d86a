// A kind of request is its method, its path and its operation: `POST /rpc method=order.create`.
// A link's path may end in keys, of which its query has one: `GET /orders?delete`.
import type { WireRequest } from '../../browser/wire/entries.ts';
import { operationIn } from '../../browser/wire/fields.ts';
import type { Commit, Requests, Write } from '../../contract/skill-checks.ts';
import type { Step } from '../../contract/skill-steps.ts';
import { clip } from '../../page/text-parts.ts';
import { escapeRegExp, type Lookup } from '../format/template.ts';
import { fitsPattern } from '../replay/url-patterns.ts';

export function hasAddress(
  kind: string,
  { method, url }: { method: string; url: string },
  lookup: Lookup = () => '',
): boolean {
  const [wanted, address = ''] = kind.split(' ');
  const [, path = address, keys] = /^(.*)\?([\w&-]+)$/.exec(address) ?? [];
  const hasKey = keys?.split('&').some((key) => URL.parse(url)?.searchParams.has(key)) ?? true;
  return method === wanted && hasKey && fitsPattern(url, path, lookup);
}

export function hasOperation(kind: string, operation = ''): boolean {
  const [, , wanted = ''] = kind.split(' ');
  return new RegExp(`^${wanted.split('*').map(escapeRegExp).join('.*')}$`).test(operation);
}

export const isKind = (kind: string, request: WireRequest, lookup?: Lookup): boolean =>
  hasAddress(kind, request, lookup) && hasOperation(kind, operationIn(request));

/** By its standard, whatever the site. A list of operations may have anything behind its first. */
export const isGraphQlQuery = (request: WireRequest): boolean =>
  /^(query|subscription)=/.test(operationIn(request) ?? '') &&
  !/\bmutation\b/.test(request.body?.toString() ?? '');

/** Its kind, for a sentence. */
export function describeRequest(request: WireRequest): string {
  const path = clip(URL.parse(request.url)?.pathname ?? '', 200);
  return [request.method, path, operationIn(request)].filter(Boolean).join(' ');
}

/** The kinds that are taken to change nothing. */
export const uncounted = (requests?: Requests): string[] => [
  ...(requests?.reads ?? []),
  ...(requests?.statistics ?? []),
];

export const nonCommits = (requests?: Requests): string[] => [
  ...uncounted(requests),
  ...(requests?.extras ?? []),
];

export const commitOf = ({ commit }: Step): Commit | undefined =>
  commit === true ? {} : commit || undefined;

export const writesOf = (commit: Commit | undefined): Write[] =>
  [commit ?? [], commit?.also ?? []].flat().filter(({ request }) => request);

export const statusClass = (status = 0): string => `${Math.floor(status / 100)}xx`;
