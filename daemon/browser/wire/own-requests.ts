// Tells the site's own requests from statistics and adverts.
import { type Entry, isFetch, requestsIn, type WireRequest, wasGivenBefore } from './entries.ts';
import { operationIn } from './fields.ts';
import { siteOf } from './site-of.ts';

/** Statistics give a page no data, know no sign-in and speak no GraphQL. */
const isOfApi = (request: WireRequest) =>
  (request.method === 'GET' && request.answer !== undefined) ||
  request.hasAuthorization ||
  /^(query|mutation)=/.test(operationIn(request) ?? '');

/** Whether it goes to the page's site, or to that site's API on another domain. */
export function isOwnSite({ url }: WireRequest, pageUrl: string, entries: Entry[]): boolean {
  const site = siteOf(url);
  return (
    site === siteOf(pageUrl) ||
    requestsIn(entries).some((other) => siteOf(other.url) === site && isOfApi(other))
  );
}

/** Whether the page asks for the site's data by it, and so lacks some until it is answered. */
export const asksSite = (request: WireRequest, pageUrl: string, entries: Entry[]): boolean =>
  isFetch(request) && (isOwnSite(request, pageUrl, entries) || wasGivenBefore(request, entries));
