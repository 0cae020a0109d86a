import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../cdp/connection.ts';
import { ABANDONED, type Happening, pathOf, type WireRequest } from './entries.ts';
import type { Journal } from './journal.ts';

/** A body that the page never reads never finishes loading. */
const BODY_GRACE_MS = 200;
const UNREAD_MS = 5000;
const MOST_OPEN = 1000;
export const LONGEST_ANSWER = 4 * 2 ** 20;

/** The page and the gate each tell of a request, in either order, and a worker's is told by the gate alone. */
type Teller = 'page' | 'gate';

interface Hop {
  request: WireRequest;
  toldBy: Set<Teller>;
  /** Its answer is worth reading once it has come. */
  isData?: boolean;
  /** How many bytes of its body have yet to come, if its headers tell. */
  bytesDue?: number;
}

export const headerOf = (headers: Record<string, string>, name: string): string | undefined =>
  Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];

export function answerOf(status: number, headers: Record<string, string>, url: string): Partial<WireRequest> {
  const location = headerOf(headers, 'location');
  return {
    status,
    location: location && URL.parse(location, url)?.href,
    retryAfter: headerOf(headers, 'retry-after'),
  };
}

export const textOfBody = ({ body, base64Encoded }: { body: string; base64Encoded: boolean }): string =>
  base64Encoded ? Buffer.from(body, 'base64').toString() : body;

function bodyOf({ headers, hasPostData, postDataEntries: parts = [] }: Protocol.Network.Request) {
  if (!hasPostData && !parts.length) return {};
  return {
    body: Buffer.concat(parts.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'))),
    contentType: headerOf(headers, 'content-type'),
    hasFile: !parts.length || parts.some(({ bytes }) => bytes === undefined),
  };
}

/** Writes what CDP tells of one tab into the journal. */
export class TabFeed {
  /** Whether bodies and answers are kept. */
  keepsBodies = false;
  private readonly open = new Map<string, Hop[]>();
  /** Paths whose bodies the page leaves unread, so that each costs its wait once. */
  private readonly unread = new Set<string>();

  constructor(
    readonly tabId: string,
    private readonly journal: Journal,
  ) {}

  /** The entry of a request, which is added if the other teller has not been first. */
  hop(teller: Teller, id: string, told: Protocol.Network.Request, type: string, at?: number): WireRequest {
    const { method, url } = told;
    const hops = this.open.get(id) ?? [];
    const body = this.keepsBodies ? bodyOf(told) : {};
    const known = hops.find(
      ({ toldBy, request }) => !toldBy.has(teller) && request.url === url && request.method === method,
    );
    if (known) {
      known.toldBy.add(teller);
      return Object.assign(known.request, teller === 'gate' ? body : { type, at });
    }
    const previous = hops.at(-1)?.request;
    const given = { kind: 'request', type, method, url, ...body, previous, done: false } as const;
    const request = this.journal.add(this.tabId, given, at);
    if (previous) this.journal.update(previous, { next: request, done: true });
    this.open.set(id, [...hops, { request, toldBy: new Set([teller]) }]);
    for (const oldest of this.open.keys()) {
      if (this.open.size <= MOST_OPEN) break;
      this.open.delete(oldest);
    }
    return request;
  }

  /** The hop before this one, if that stopped at the gate. */
  lastAtGate(id: string): WireRequest | undefined {
    return this.open.get(id)?.findLast(({ toldBy }) => toldBy.has('gate'))?.request;
  }

  /** The answer has come, and its body follows unless the page never reads it. */
  answered(request: WireRequest, answer: Partial<WireRequest>): void {
    this.journal.update(request, answer);
    setTimeout(() => request.done || this.journal.update(request, { done: true }), BODY_GRACE_MS).unref();
  }

  watch(session: CdpSession): void {
    const note = (happening: Happening) => void this.journal.add(this.tabId, happening);
    session.on('Page.windowOpen', ({ url }) => note({ kind: 'popup', url, inFront: true }));
    session.on('Page.frameRequestedNavigation', ({ url, disposition }) => {
      if (/^new/.test(disposition)) note({ kind: 'popup', url, inFront: disposition === 'newWindow' });
    });
    session.on('Page.downloadWillBegin', () => note({ kind: 'download' }));
    session.on('Page.fileChooserOpened', () => note({ kind: 'file-chooser' }));
    session.on('Page.javascriptDialogOpening', ({ type, message }) =>
      note({ kind: 'dialog', type, message }),
    );
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      if (frameId === this.tabId) note({ kind: 'navigation', url });
    });
    session.on('Page.frameNavigated', ({ frame: { id, url, urlFragment = '', loaderId } }) => {
      if (id !== this.tabId) return;
      this.pageLeft();
      note({ kind: 'navigation', url: url + urlFragment, loaderId });
    });
    this.watchRequests(session);
    session.post('Page.enable', { enableFileChooserOpenedEvent: true });
  }

  /** Chromium copies every answer into buffers of these sizes. */
  enable(session: CdpSession): void {
    const size = this.keepsBodies ? LONGEST_ANSWER : 1;
    session.post('Network.enable', {
      maxTotalBufferSize: 4 * size,
      maxResourceBufferSize: size,
      maxPostDataSize: size,
    });
  }

  private watchRequests(session: CdpSession): void {
    const latest = (id: string) => this.open.get(id)?.findLast(({ toldBy }) => toldBy.has('page'));
    session.on(
      'Network.requestWillBeSent',
      ({ requestId, loaderId, request, redirectResponse: redirect, wallTime, type = 'Other' }) => {
        const before = latest(requestId)?.request;
        if (before && redirect)
          this.journal.update(before, {
            ...answerOf(redirect.status, redirect.headers, before.url),
            done: true,
          });
        // A worker's script has no loader, and its end is told to the worker.
        if (loaderId && request.url.startsWith('http'))
          this.hop('page', requestId, request, type, wallTime * 1000);
      },
    );
    session.on('Network.requestWillBeSentExtraInfo', ({ requestId }) => {
      const request = this.lastAtGate(requestId);
      if (request?.verdict === 'pass') this.journal.update(request, { hasLeft: true });
    });
    session.on(
      'Network.responseReceived',
      ({ requestId, response: { status, headers, url, mimeType, fromDiskCache }, type }) => {
        const hop = latest(requestId);
        if (!hop) return;
        hop.isData = /^(XHR|Fetch)$/.test(type) && /json|^text\/(plain|html)/.test(mimeType);
        const { request } = hop;
        // The gate has read the bodies of its own. Other types may be streams.
        const willEnd = hop.isData && !request.verdict && /[/+](json|html)$/.test(mimeType);
        // Chromium takes in a body unasked, but for a fetch's that may not be stored.
        const mayStayUnread = type === 'Fetch' && /no-store/i.test(headerOf(headers, 'cache-control') ?? '');
        const isArriving = willEnd && !(mayStayUnread && this.unread.has(pathOf(request)));
        this.answered(request, { ...answerOf(status, headers, url), isCached: fromDiskCache, isArriving });
        if (!isArriving || !mayStayUnread) return;
        if (!headerOf(headers, 'content-encoding'))
          hop.bytesDue = Number(headerOf(headers, 'content-length')) || undefined;
        setTimeout(() => this.giveUpUnread(request), UNREAD_MS).unref();
      },
    );
    session.on('Network.dataReceived', ({ requestId, dataLength }) => {
      const hop = latest(requestId);
      if (!hop?.bytesDue) return;
      hop.bytesDue -= dataLength;
      if (!hop.bytesDue) this.journal.update(hop.request, { isArriving: false });
    });
    session.on('Network.loadingFinished', async ({ requestId }) => {
      const { request, isData } = latest(requestId) ?? {};
      if (request) this.unread.delete(pathOf(request));
      if (request && isData && this.keepsBodies && request.answer === undefined)
        request.answer = await session
          .send('Network.getResponseBody', { requestId })
          .then(textOfBody, () => undefined);
      this.end(requestId);
    });
    session.on('Network.loadingFailed', ({ requestId, errorText }) => this.end(requestId, errorText));
  }

  private giveUpUnread(request: WireRequest): void {
    if (!request.isArriving) return;
    if (this.unread.size >= MOST_OPEN) this.unread.clear();
    this.unread.add(pathOf(request));
    this.journal.update(request, { isArriving: false });
  }

  private end(id: string, failure?: string): void {
    const request = this.open.get(id)?.at(-1)?.request;
    // The gate still hears of a request that outlives its page.
    if (!request || (failure === ABANDONED && request.type === 'Ping' && request.verdict !== 'refuse'))
      return;
    this.open.delete(id);
    const isCut = request.isArriving && failure !== ABANDONED;
    this.journal.update(request, {
      failure: request.status && !isCut ? undefined : (request.failure ?? failure),
      isArriving: false,
      done: true,
    });
  }

  /** Chromium says nothing more of the requests that a page leaves open as it goes. */
  private pageLeft(): void {
    for (const [id, hops] of this.open) if (hops[0]?.request.type !== 'Document') this.end(id, ABANDONED);
  }
}
