// What a recording keeps of the requests that followed an action: no body, and only values that it has anyway.

import {
  answerTo,
  type Entry,
  hasFailed,
  mayBeOfLoad,
  mayWrite,
  requestsIn,
  type WireRequest,
} from '../../browser/wire/entries.ts';
import { type Field, fieldsOf, operationIn } from '../../browser/wire/fields.ts';
import { isOwnSite } from '../../browser/wire/own-requests.ts';
import type { Carried, RecordedRequest } from '../../contract/handoffs.ts';
import { fold } from '../../page/same-text.ts';
import { withoutQuery } from '../drafting/url-templates.ts';
import { hasGuard, hasPlainGuard } from '../guarded-address.ts';
import { answerFields, errorsAmong, saysNo } from '../outcome/answers.ts';
import { type ExampleValue, findFields, keyOf, picksInAddress } from '../outcome/find-fields.ts';
import { describeRequest, isGraphQlQuery, statusClass } from '../outcome/request-kinds.ts';
import { carries, isTelling } from '../outcome/same-value.ts';
import { type ExampleRow, rowFieldsIn } from './row-fields.ts';

const MOST_FLAGS = 6;
const SHORTEST_TOKEN = 6;

export interface Setting {
  /** What has been entered or picked so far, and which of that the action itself entered. */
  values: ExampleValue[];
  own: ExampleValue[];
  /** The rows that have been clicked in or ticked so far. */
  rows: ExampleRow[];
  idsOf(label: string): string[];
  pageUrl: string;
  /** The action loaded a page, and gave it no input. */
  isLoad: boolean;
  /** All of the recording's entries. */
  all: Entry[];
}

const carried = ({ field, text, as, id, of }: Carried): Carried => ({ field, text, as, id, of });

/** An address, as far as it says where the request was redirected to. */
const placeOf = ({ url, location = '' }: WireRequest, address: string) =>
  withoutQuery(url) === withoutQuery(location) ? address.replace(/#.*/s, '') : withoutQuery(address);

/** It is redirected to a page that the example has been on. */
function leadsBack(request: WireRequest, { all, pageUrl, isLoad }: Setting): boolean {
  const { url, status, location = '', seq } = request;
  if (isLoad || statusClass(status) !== '3xx' || location.startsWith(url)) return false;
  const visited = all.flatMap((entry) => (entry.kind === 'navigation' && entry.seq < seq ? entry.url : []));
  return [pageUrl, ...visited].some((page) => placeOf(request, page) === placeOf(request, location));
}

/** Older applications change data by a link. They guard it against forgery, or lead back from a record by a redirect. */
function isWritingLink(request: WireRequest, setting: Setting): boolean {
  const { all, pageUrl, isLoad, values, own } = setting;
  const { type, method, url, status, previous, location = '' } = request;
  if (method !== 'GET' || type !== 'Document' || previous) return false;
  const query = fieldsOf(request).filter(({ name }) => name.startsWith('?'));
  const asks = (among: ExampleValue[], wanted: ExampleValue['kind']) =>
    among.some(({ kind, text }) => kind === wanted && isTelling(text) && carries(query, text));
  if (statusClass(status) !== '3xx') {
    // A search, an export or a frame may have such a token too, and some sites put it in every address.
    const next = all.find(({ kind, seq }) => seq > request.seq && /^(navigation|download|input)$/.test(kind));
    const isShown = next?.kind === 'navigation' && next.url.startsWith(url);
    return hasPlainGuard(url) && !hasGuard(pageUrl) && !isLoad && isShown && !asks(values, 'text');
  }
  const namesRecord =
    /[/=]\d+(?=$|[/?&])/.test(url) ||
    (placeOf(request, location) === placeOf(request, pageUrl) && asks(own, 'pick'));
  return hasGuard(url) || (namesRecord && leadsBack(request, setting));
}

/** A GET that brings the page nothing to show was sent for its effect. */
function bringsNothing(request: WireRequest, setting: Setting): boolean {
  const { method, type, status, answer, previous, isCached } = request;
  if (method !== 'GET' || previous || isCached) return false;
  if (type === 'Document') return leadsBack(request, setting);
  if (status === 204) return true;
  if (answer === undefined || statusClass(status) !== '2xx') return false;
  const sent = fieldsOf(request);
  const hasEntry = setting.values.some(
    ({ kind, text }) => kind === 'text' && isTelling(text) && carries(sent, text),
  );
  const { flags, data, saysNo } = answerOf(request, sent, []);
  return !data && !saysNo && Object.keys(flags).some((key) => /^(ok|success|body)$/.test(key) || hasEntry);
}

/** What tells a link from the plain page that has its path. */
function keysOfLink({ url, location = '' }: WireRequest, pageUrl: string): string[] | undefined {
  const pages = [pageUrl, location].filter((page) => withoutQuery(page) === withoutQuery(url));
  const keys = [...new URL(url).searchParams].flatMap(([key, value]) =>
    value && /^[A-Za-z_][\w-]*$/.test(key) && !pages.some((page) => new URL(page).searchParams.has(key))
      ? key
      : [],
  );
  return pages.length && keys.length ? keys : undefined;
}

function namesGivenBy(request: WireRequest, span: Entry[], { pageUrl, all }: Setting): string[] | undefined {
  const next = span.find(
    ({ kind, seq, tab }) => kind === 'navigation' && tab === request.tab && seq > request.seq,
  );
  const partsOf = (url: string) => picksInAddress(url).flatMap(({ text }) => text.split('/'));
  const [known, after] = [
    [pageUrl, withoutQuery(request.url)].flatMap(partsOf),
    partsOf(next && 'url' in next ? next.url : ''),
  ];
  const inAnswer = answerFields(request)
    .filter(({ name }) => /(id|pk|key|slug|name|code|number|path)$/.test(keyOf(name)))
    .map(({ value }) => value.replace(/^\//, ''));
  // A redirect may lead to a page of results too, but no later write goes to that.
  const writtenTo = requestsIn(all)
    .filter((other) => other.seq > request.seq && mayWrite(other) && !other.previous)
    .flatMap(({ url }) => partsOf(url));
  const inRedirect = partsOf(answerTo(request).location ?? '').filter(
    (part) => /\d/.test(part) && writtenTo.includes(part),
  );
  const names = [...inAnswer, ...inRedirect].filter(
    (part) => part && after.includes(part) && !known.includes(part),
  );
  return names.length ? names : undefined;
}

/** The keys and flags that say how it went. A record's own data is none of those, and differs from one to the next. */
function flagsOf(
  answer: Field[],
  sent: Field[],
  values: ExampleValue[],
  operation = '',
): Record<string, string> {
  const sentKeys = new Set(sent.map(({ name }) => keyOf(name)));
  const parentOf = (name: string) => name.replace(/[^.]*$/, '');
  const isData = (field: Field) =>
    answer.some(
      ({ name }) =>
        parentOf(name) === parentOf(field.name) && (sentKeys.has(keyOf(name)) || keyOf(name) === 'id'),
    );
  const isFlag = (field: Field) => {
    const key = keyOf(field.name);
    if (field.type === 'boolean') return /^(ok|success)$/.test(key) || !isData(field);
    const isWord =
      /^[\p{L}_ ]{1,24}$/u.test(field.value) && !values.some(({ text }) => carries([field], text));
    return (
      isWord &&
      /^(status|result|outcome|code|body|type)$/.test(key) &&
      (/^(ok|success)$/i.test(field.value) || !isData(field))
    );
  };
  const shallow = answer.filter(
    ({ name, type }) => type !== 'null' && !errorsAmong([{ name, value: 'any' }]).length,
  );
  const flags = shallow.filter(
    (field) => !/(^|\.)\d+(\.|$)/.test(field.name) && field.name.split('.').length <= 3 && isFlag(field),
  );
  // Of a record only the id is sure to be filled. An RPC's id is the call's, and GraphQL has a key for each mutation.
  const isRecord =
    !operation.startsWith('method=') && shallow.some(({ name }) => /^(id|uu?id|pk)$/i.test(name));
  const keys = shallow
    .map(
      ({ name }) =>
        (operation.startsWith('mutation=') ? /^(data\.[^.\d]+)(\.|$)/ : /^([^.\d]+)(\.|$)/).exec(name)?.[1] ??
        '',
    )
    .filter((key) =>
      isRecord
        ? /^(id|uu?id|pk)$/i.test(key)
        : key && key !== 'body' && (key.startsWith('data.') || !sentKeys.has(keyOf(key))),
    );
  const present = [...new Set(keys)]
    .filter((key) => !flags.some(({ name }) => name === key))
    .map((key) => [key, '*']);
  return Object.fromEntries(
    [...flags.map(({ name, value }) => [name, value]), ...present].slice(0, MOST_FLAGS),
  );
}

function answerOf(request: WireRequest, sent: Field[], values: ExampleValue[]): RecordedRequest['answer'] {
  const fields = answerFields(request);
  const { status, answer = '', type } = answerTo(request);
  const echoes = findFields(
    values.filter(({ kind, text }) => kind === 'text' && isTelling(text)),
    fields.filter(({ name }) => !/(^|\.)\d+\./.test(name)),
    () => [],
  );
  const sentKeys = new Set(sent.map(({ name }) => keyOf(name)));
  const news = fields.filter(
    ({ name }) => !sentKeys.has(keyOf(name)) && !/^(id|ok|success|status|message)$/.test(keyOf(name)),
  );
  const isEmpty = status === 200 && /^(XHR|Fetch)$/.test(type) && answerTo(request).answer === '';
  const isList =
    fields.some(({ name }) => /^([^.]+\.){0,3}\d+\./.test(name)) ||
    (!fields.length && (answer !== '' || (type === 'Document' && status === 200)));
  return {
    flags: isEmpty ? { body: '' } : flagsOf(fields, sent, values, operationIn(request)),
    echoes: echoes.filter(({ as }) => !as).map(carried),
    data: isList ? 'list' : news.length >= 3 ? 'some' : undefined,
    saysNo: saysNo(fields),
  };
}

/** A word that a value of the example holds may be made of it, as a slug is. */
function marksOf(request: WireRequest, sent: Field[], { all, values }: Setting): RecordedRequest['marks'] {
  const typed = values.filter(({ kind, text }) => kind === 'text' && isTelling(text));
  const last = requestsIn(all).findLast(
    (other) =>
      other.seq < request.seq && mayWrite(other) && typed.some(({ text }) => carries(fieldsOf(other), text)),
  );
  const before = new Map((last ? fieldsOf(last) : []).map(({ name, value }) => [name, value]));
  const isWord = (word = '') =>
    /^([A-Za-z][a-z _-]{1,23}|[A-Z_]{2,24})$/.test(word) &&
    !typed.some(({ text }) => fold(text).includes(fold(word)) || fold(word).includes(fold(text)));
  const marks = sent
    .filter(({ name, value }) => isWord(value) && before.get(name) !== value)
    .filter(({ name }) => !before.has(name) || isWord(before.get(name)))
    .map(({ name, value }) => [name, before.has(name) ? value : '']);
  return last && marks.length ? Object.fromEntries(marks.slice(0, MOST_FLAGS)) : undefined;
}

function recorded(request: WireRequest, isOfLoad: boolean, span: Entry[], setting: Setting): RecordedRequest {
  const { values, idsOf, pageUrl, all } = setting;
  const operation = operationIn(request);
  // An RPC's own number is no value of the page's.
  const sent = fieldsOf(request).filter(
    ({ name }) => !(name === 'id' && /^method=|^(type|event)=/.test(operation ?? '')),
  );
  const found = findFields(values, sent, idsOf);
  // A form leaves out a box that is off.
  const isForm =
    found.some(({ field, value }) => field === value.name) && !/json/.test(request.contentType ?? '');
  const off = values.filter(
    ({ kind, text, name }) =>
      isForm && kind === 'flag' && text === 'false' && name && !found.some(({ field }) => field === name),
  );
  const fields = [
    ...found.map(carried),
    ...off.map(({ name = '', text, of }): Carried => ({ field: name, text, as: 'flag', of })),
  ];
  const hasFile =
    request.hasFile || (request.method === 'PUT' && sent.some(({ name }) => name === 'body')) || undefined;
  const has = ({ kind, text }: ExampleValue) =>
    kind === 'file' ? hasFile : kind === 'text' && isTelling(text) && carries(sent, text);
  const entered = [...new Set([...fields, ...values.filter(has)].flatMap(({ of }) => of ?? []))];
  const uploads = values.some(({ kind }) => kind === 'file')
    ? requestsIn(all).filter(
        (other) =>
          other.seq < request.seq &&
          mayWrite(other) &&
          (other.hasFile ||
            values.some(
              ({ kind, text }) => kind === 'file' && carries(fieldsOf(other), text.replace(/^.*\//, '')),
            )),
      )
    : [];
  const given = new Set(uploads.flatMap(answerFields).map(({ value }) => value));
  const { status, location, done } = answerTo(request);
  const isPlain = !entered.length && mayBeOfLoad(request);
  const isLink = isWritingLink(request, setting);
  const mayBeWork = !isLink && !isOfLoad && bringsNothing(request, setting);
  // A slow save has no answer yet either, but no other like it came before.
  const isPoll = () =>
    request.isPoll ||
    requestsIn(all).some(
      (other) => other.seq < request.seq && describeRequest(other) === describeRequest(request),
    );
  const rows = rowFieldsIn(sent, found, setting.rows, pageUrl);
  return {
    method: request.method,
    url: withoutQuery(request.url),
    operation,
    isRead: isGraphQlQuery(request) || (isPlain && (isOfLoad || (!status && !done && isPoll()))) || undefined,
    isWritingLink: isLink || undefined,
    mayBeWork: mayBeWork || undefined,
    keys: isLink || mayBeWork ? keysOfLink(request, pageUrl) : undefined,
    isForeign: (!isOwnSite(request, pageUrl, all) && request.type !== 'Document') || undefined,
    names: entered.length && mayWrite(request) ? namesGivenBy(request, span, setting) : undefined,
    isBeacon: request.type === 'Ping' || undefined,
    hasFile,
    status,
    redirect: statusClass(status) === '3xx' && location ? withoutQuery(location) : undefined,
    fields,
    rows: rows.length ? rows : undefined,
    carries: entered,
    tokens: sent
      .filter(
        ({ name, value }) =>
          value.length >= SHORTEST_TOKEN && given.has(value) && !fields.some(({ field }) => field === name),
      )
      .map(({ name }) => name),
    marks:
      entered.length && mayWrite(request)
        ? marksOf(
            request,
            sent.filter(({ name }) => !fields.some(({ field }) => field === name)),
            setting,
          )
        : undefined,
    answer: answerOf(
      request,
      sent,
      values.filter(({ of }) => entered.includes(of ?? '')),
    ),
  };
}

/** `entries` are the action's span. Of the plain reads, only those are kept that failed or carried its value. */
export function requestsOf(entries: Entry[], setting: Setting): RecordedRequest[] {
  let isOfLoad = setting.isLoad;
  return entries.flatMap((entry) => {
    if (entry.kind === 'navigation') isOfLoad ||= entry.loaderId !== undefined;
    if (
      entry.kind !== 'request' ||
      entry.verdict === 'refuse' ||
      (/^30[78]$/.test(`${entry.previous?.status}`) && mayWrite(entry))
    )
      return [];
    const isAskedFor = () =>
      entry.type !== 'Document' &&
      setting.own.some(
        ({ kind, text }) => kind === 'text' && isTelling(text) && carries(fieldsOf(entry), text),
      );
    const mayChange = () => isWritingLink(entry, setting) || (!isOfLoad && bringsNothing(entry, setting));
    return mayWrite(entry) || hasFailed(entry) || mayChange() || isAskedFor()
      ? recorded(entry, isOfLoad, entries, setting)
      : [];
  });
}
