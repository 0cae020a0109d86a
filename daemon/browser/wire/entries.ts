// What a journal holds. Nothing here is masked, so none of it may be stored or shown as it is.

interface Placed {
  /** Rises with each entry of a window. */
  seq: number;
  tab: string;
  /** By the wall clock. */
  at: number;
}

/** One hop of an HTTP request, or one frame that was sent on a WebSocket, whose method is WS. */
export interface WireRequest extends Placed {
  kind: 'request';
  /** CDP's name for what asked for it, such as Document or Fetch. */
  type: string;
  method: string;
  url: string;
  /** Known only while the gate is on. */
  body?: Buffer;
  contentType?: string;
  /** A part of its body is a file, which can't be read. */
  hasFile?: boolean;
  /** Known once it has stopped at the gate: who sent it, with what, and whether it loads the tab's own page. */
  origin?: string;
  hasAuthorization?: boolean;
  isTopLevel?: boolean;
  /** The frame whose page it loads. */
  frame?: string;
  isOfWorker?: boolean;
  /** Absent if it did not stop at the gate. */
  verdict?: 'held' | 'pass' | 'refuse';
  /** It has a connection, and its headers are on their way. */
  hasLeft?: boolean;
  status?: number;
  /** When its headers came, and then when a body that `isArriving` ended. */
  answeredAt?: number;
  /** It is a long poll, whose answer nothing waits for. */
  isPoll?: boolean;
  location?: string;
  retryAfter?: string;
  /** The answer's text. Known only while the gate is on, and never for a document. */
  answer?: string;
  /** With a status, its body broke off. */
  failure?: string;
  /** The browser's cache answered, and the site was not asked. */
  isCached?: boolean;
  /** Its body is data that will come to an end, and has not yet. It may be `done` before. */
  isArriving?: boolean;
  done: boolean;
  /** The hop that was redirected to this one, and the one that this was redirected to. */
  previous?: WireRequest;
  next?: WireRequest;
}

export type Happening =
  | { kind: 'input' }
  /** Without a loader, the document stayed. */
  | { kind: 'navigation'; url: string; loaderId?: string }
  | { kind: 'popup'; url: string; inFront: boolean }
  | { kind: 'dialog'; type: string; message: string }
  | { kind: 'download' }
  | { kind: 'file-chooser' };

export type Entry = WireRequest | (Happening & Placed);

export const ABANDONED = 'net::ERR_ABORTED';

export const mayWrite = ({ method }: { method: string }): boolean => !/^(GET|HEAD|OPTIONS)$/.test(method);

export const isFetch = ({ type }: WireRequest): boolean => /^(Fetch|XHR)$/.test(type);

export const requestsIn = (entries: Entry[]): WireRequest[] =>
  entries.filter((entry) => entry.kind === 'request');

export const lastDocumentIn = (entries: Entry[]): WireRequest | undefined =>
  requestsIn(entries).findLast(({ type }) => type === 'Document');

/** A page may send such a request by itself, as it loads. */
export const mayBeOfLoad = ({ method, type }: WireRequest): boolean =>
  /^(POST|WS)$/.test(method) && type !== 'Document';

/** After a 307 or a 308 the same request goes on to another address, and the answer is the one from there. */
export function answerTo(request: WireRequest): WireRequest {
  const isSentOn = request.status === 307 || request.status === 308;
  return isSentOn && request.next ? answerTo(request.next) : request;
}

/** Whether the site's answer has come, or none will. */
export function isAnswered(request: WireRequest): boolean {
  const { status, failure } = answerTo(request);
  return failure !== undefined || (status !== undefined && status !== 307 && status !== 308);
}

/** A request that the page itself gave up has not failed. */
export function hasFailed({ status = 0, failure }: WireRequest): boolean {
  return status >= 400 || (failure !== undefined && failure !== ABANDONED);
}

/** Sites answer 400 or 404 where there is nothing to give, as for the page after the last. */
export const wasDenied = (request: WireRequest): boolean =>
  hasFailed(request) && request.status !== 400 && request.status !== 404;

export const pathOf = ({ url }: WireRequest): string => url.replace(/\?.*/s, '');

/** Whether its address has answered the page before, as a site's API has on whatever domain. */
export const wasGivenBefore = (request: WireRequest, entries: Entry[]): boolean =>
  requestsIn(entries).some(
    (other) =>
      other.seq < request.seq &&
      other.method === request.method &&
      pathOf(other) === pathOf(request) &&
      other.status === 200,
  );

/** The requests that are still open and worth waiting for: the page may draw their answers. */
export const openAmong = (entries: Entry[]): WireRequest[] =>
  requestsIn(entries).filter(
    ({ done, type, isPoll }) => !done && !isPoll && /^(Fetch|XHR|Script)$/.test(type),
  );

/** Its answer, or the rest of its body, is still to come. */
export const isUnderWay = ({ done, isArriving, isPoll }: WireRequest): boolean =>
  (!done || isArriving === true) && !isPoll;

/** The requests whose data the page still lacks, or has only a part of. */
export const lackingAmong = (entries: Entry[]): WireRequest[] => [
  ...openAmong(entries).filter((request) => !isAnswered(request)),
  ...requestsIn(entries).filter(({ isArriving, isPoll }) => isArriving && !isPoll),
];
