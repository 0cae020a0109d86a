import { getDomain } from 'tldts';

/** Requests that have the page's are the site's own. */
export const siteOf = (url: string) => getDomain(url) ?? URL.parse(url)?.hostname;
