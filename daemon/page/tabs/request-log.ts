import { EventEmitter } from 'node:events';
import type { CdpSession } from '../../browser/cdp/connection.ts';

const KEPT = 300;
const LONGEST_BODY = 65_536;
/** A body that the page never reads never finishes loading. */
const BODY_GRACE_MS = 200;

/** It is not masked, so nothing of it may be stored or shown as it is. */
export interface LoggedRequest {
  /** Rises with each request. */
  id: number;
  /** CDP's name for what asked for it, such as Document or Fetch. */
  type: string;
  method: string;
  url: string;
  body?: string;
  status?: number;
  failure?: string;
  done: boolean;
  startedAt: number;
  endedAt?: number;
}

/** A tab's latest requests, from all its frames. A redirect ends one request and begins another. */
export class RequestLog extends EventEmitter<{ change: []; request: [LoggedRequest] }> {
  lastId = 0;
  private requests: LoggedRequest[] = [];
  private readonly open = new Map<string, LoggedRequest>();

  since(id: number): LoggedRequest[] {
    return this.requests.filter((request) => request.id > id);
  }

  lastIdBefore(time = Number.POSITIVE_INFINITY): number {
    return this.requests.findLast(({ startedAt }) => startedAt < time)?.id ?? 0;
  }

  watch(session: CdpSession): void {
    session.on(
      'Network.requestWillBeSent',
      ({ requestId, loaderId, request, redirectResponse, wallTime, type = 'Other' }) => {
        if (redirectResponse) this.end(requestId, { status: redirectResponse.status });
        // A worker's script has no loader, and its end is told to the worker.
        if (!loaderId || !request.url.startsWith('http')) return;
        const { method, url, postData: body } = request;
        const logged = {
          id: ++this.lastId,
          type,
          method,
          url,
          body,
          done: false,
          startedAt: wallTime * 1000,
        };
        this.open.set(requestId, logged);
        if (this.requests.push(logged) > KEPT) this.forgetOldest();
        this.emit('request', logged);
        this.emit('change');
      },
    );
    session.on('Network.responseReceived', ({ requestId, response }) => {
      const request = this.open.get(requestId);
      if (!request) return;
      request.status = response.status;
      this.emit('change');
      setTimeout(() => this.end(requestId, {}), BODY_GRACE_MS).unref();
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.end(requestId, {}));
    session.on('Network.loadingFailed', ({ requestId, errorText }) =>
      this.end(requestId, { failure: errorText }),
    );
    session.post('Network.enable', {
      maxTotalBufferSize: 1,
      maxResourceBufferSize: 1,
      maxPostDataSize: LONGEST_BODY,
    });
  }

  /** Chromium says nothing more of the requests that a page leaves open as it goes. */
  pageLeft(): void {
    for (const [requestId, { type, status }] of this.open)
      if (type !== 'Document') this.end(requestId, status ? {} : { failure: ABANDONED });
  }

  private end(requestId: string, outcome: Pick<LoggedRequest, 'status' | 'failure'>): void {
    const request = this.open.get(requestId);
    if (!request) return;
    this.open.delete(requestId);
    Object.assign(request, outcome, { done: true, endedAt: Date.now() });
    this.emit('change');
  }

  /** Pictures and styles go first, so that a heavy page doesn't push out the request that led to it. */
  private forgetOldest(): void {
    const isAsset = ({ type, method }: LoggedRequest) =>
      method === 'GET' && !/^(Fetch|XHR|Document)$/.test(type);
    const [oldest] = this.requests.splice(
      Math.max(0, this.requests.slice(0, KEPT / 2).findIndex(isAsset)),
      1,
    );
    for (const [requestId, request] of this.open) if (request === oldest) this.open.delete(requestId);
  }
}

export const ABANDONED = 'net::ERR_ABORTED';

/** A request that the page itself gave up has not failed. */
export function hasFailed({ status = 0, failure }: LoggedRequest): boolean {
  return status >= 400 || (!status && failure !== undefined && failure !== ABANDONED);
}
