// The records of a loaded page, from its JSON and from its markup.
import { requestsIn, type WireRequest } from '../../browser/wire/entries.ts';
import { type Field, leavesOf } from '../../browser/wire/fields.ts';
import type { Look } from '../../contract/skill-checks.ts';
import { hasGuard } from '../guarded-address.ts';
import type { Loaded } from './fresh-load.ts';
import { answerJson } from './option-ids.ts';
import { isKind } from './request-kinds.ts';
import { sameValue } from './same-value.ts';
import type { ShownRecord } from './script-types.ts';

const DEEPEST = 8;

export interface JsonRecord {
  request: WireRequest;
  /** Its path, with * for each place in a list. */
  at: string;
  json: object;
}

export function* jsonRecords(
  request: WireRequest,
  json: unknown = answerJson(request),
  path: string[] = [],
): Generator<JsonRecord> {
  if (typeof json !== 'object' || json === null || path.length > DEEPEST) return;
  const isList = Array.isArray(json);
  if (!isList || json.some((item) => typeof item === 'string')) yield { request, at: path.join('.'), json };
  for (const [key, inner] of Object.entries(json))
    yield* jsonRecords(request, inner, [...path, isList || /\d/.test(key) ? '*' : key]);
}

/** The answers that a look's records come from. What a page shows is in the data that it asked for, or else in itself. */
export function sourcesOf({ entries }: Loaded, look?: Look): WireRequest[] {
  const data = requestsIn(entries).filter((request) => (request.status ?? 0) < 400 && answerJson(request));
  if (look && look.in !== 'page' && look.in !== 'row')
    return data.filter((request) => isKind(look.in, request));
  return data.length ? data : requestsIn(entries).filter(({ type }) => type === 'Document');
}

function rowsWithin(records: ShownRecord[], index: number): ShownRecord[] {
  const depth = records[index]?.depth ?? 0;
  let end = index + 1;
  while ((records[end]?.depth ?? 0) > depth) end++;
  return records.slice(index + 1, end);
}

const has = (fields: Field[], wanted?: string) => fields.some(({ name }) => name === wanted);

/**
 * A box round a list is a row too, and a tree's row holds others. With their fields, it would count as one more, and
 * have any mix of their values.
 */
function ownFields({ fields }: ShownRecord, within: ShownRecord[], names: string[]): Field[] {
  const lists = new Set(
    within.filter((row) => names.every((name) => has(row.fields, name))).map(({ list }) => list),
  );
  const theirs = new Map<string, number>();
  const keyOf = ({ name, value }: Field) => `${name}\n${value}`;
  let takenAt = Infinity;
  for (const row of within) {
    // A row that was taken has the fields of those within it.
    if (row.depth > takenAt) continue;
    const isRecord = lists.has(row.list) && has(row.fields, names[0]);
    takenAt = isRecord ? row.depth : Infinity;
    for (const key of isRecord ? row.fields.map(keyOf) : []) theirs.set(key, (theirs.get(key) ?? 0) + 1);
  }
  return fields.filter((field) => {
    const count = theirs.get(keyOf(field));
    if (count) theirs.set(keyOf(field), count - 1);
    return !count;
  });
}

/** Undefined if the page has nothing of the kind, which says nothing of any record. */
export function recordsIn(loaded: Loaded, look: Look): Field[][] | undefined {
  if (look.in === 'page' || look.in === 'row') {
    const names = Object.keys(look.fields);
    const like = loaded.records
      .map((record, index, all) =>
        record.isRow !== (look.in === 'row')
          ? []
          : ownFields(record, record.isRow ? rowsWithin(all, index) : [], names),
      )
      .filter((fields) => has(fields, names[0]));
    return like.length ? like : undefined;
  }
  const answers = sourcesOf(loaded, look);
  // A page may fetch one list twice, and one list may have two records that look the same.
  const distinct = new Map<string, object>();
  for (const request of answers) {
    const counts = new Map<string, number>();
    for (const { json } of [...jsonRecords(request)].filter(({ at }) => at === (look.at ?? ''))) {
      const text = JSON.stringify(json);
      counts.set(text, (counts.get(text) ?? 0) + 1);
      distinct.set(`${counts.get(text)} ${text}`, json);
    }
  }
  return answers.length ? [...distinct.values()].map((json) => leavesOf(json)) : undefined;
}

const leadsToForm = (url: string) => /[/=]edit\b/.test(url);

/** Only a link that bears the record's name or leads to its form is followed, since another may delete it. */
export function rowLinks({ records }: Loaded, key: string): string[] {
  const linkOf = ({ isRow, fields, links }: ShownRecord) =>
    isRow && fields.some(({ value }) => sameValue(key, value, true))
      ? (links.find(([text]) => sameValue(key, text, true)) ?? links.find(([, url]) => leadsToForm(url)))?.[1]
      : undefined;
  // The first form that a box round the list leads to is another record's.
  const own = records.flatMap((record, index) => {
    const url = linkOf(record);
    return url && !rowsWithin(records, index).some(linkOf) ? url : [];
  });
  return [...new Set(own)].filter((url) => url.startsWith('http') && !hasGuard(url));
}

/** The link to another view of the page's record: its address has that word, and is otherwise the page's own or has its ids. */
export function viewLink({ url, records: [page] }: Loaded, word: string): string | undefined {
  const part = new RegExp(`[/?&](\\w+=|\\+)?${word}(?=$|[/?&#])`);
  const bare = (address: string) => address.replace(part, '').replace(/\/(?=$|[?#])|#[^/!]*$/g, '');
  const idsOf = (address: string) =>
    [
      ...new Set(
        bare(address)
          .replace(/^\w+:\/\/[^/]*/, '')
          .match(/(?<=[/=])\d+\b/g),
      ),
    ]
      .sort()
      .join();
  const { origin } = new URL(url);
  const links = (page?.links ?? [])
    .map(([, href]) => href)
    .filter((href) => part.test(href) && href !== url && href.startsWith(origin) && !hasGuard(href));
  // A list offers that view of many records, and one of them may have its number by chance.
  const shapeOf = (href: string) => href.replace(/\d+/g, '*');
  const isOneOfMany = (href: string) =>
    links.some((other) => shapeOf(other) === shapeOf(href) && idsOf(other) !== idsOf(href));
  return (
    links.find((href) => [url, url.replace(/\?.*/s, '')].map(bare).includes(bare(href))) ??
    links.find((href) => idsOf(url) !== '' && idsOf(href) === idsOf(url) && !isOneOfMany(href))
  );
}
