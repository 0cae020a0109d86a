// Finds a run's record on pages that were loaded anew.

import { hasFailed, lackingAmong, requestsIn } from '../../browser/wire/entries.ts';
import type { Field } from '../../browser/wire/fields.ts';
import { siteOf } from '../../browser/wire/site-of.ts';
import type { Look } from '../../contract/skill-checks.ts';
import { render } from '../format/template.ts';
import type { Undecided } from '../replay/run-observer.ts';
import { type Difference, differencesIn, type Known, spelledOut, valuesOf } from './expected-fields.ts';
import type { Load, Loaded, LoadOptions } from './fresh-load.ts';
import { idsInAnswers } from './option-ids.ts';
import { recordsIn, rowLinks, sourcesOf, viewLink } from './records.ts';
import { holdsAs, isRenamed } from './same-value.ts';
import type { ShownRecord } from './script-types.ts';

const MOST_NAMESAKES = 5;
const FEWEST_IN_ORDER = 8;

/** A record of a list. Only a row has links, and the name of its list. */
export type Listed = Pick<ShownRecord, 'fields'> & Partial<Pick<ShownRecord, 'links' | 'list'>>;

export interface Sighting {
  /** How many records have every value, and how many have the first. */
  matches: number;
  namesakes: number;
  /** One of the matches shows a long text only in part, a file under a name of the site's, or its values among other records'. */
  isCut: boolean;
  /** The records that differ in an id. Before its steps, a run may not know which id its label has. */
  undecided: Undecided[];
  /** The browser's cache gave the records. */
  isCached?: boolean;
  /** How the record that is most like the run's differs from it. */
  differences: Difference[];
  /** The place was there to be read, and holds all its records: so one that is not in it does not exist. */
  isWhole: boolean;
  /** The list may have the record in a row that was not opened or not counted. */
  mayHaveMissed?: boolean;
  /** The records that were looked through. */
  listed: Listed[];
  /** The numbers of the list's records, in its order. */
  ids: number[];
  /** The page came, with all that it asked for. */
  isRead?: boolean;
  url?: string;
  asksForSignIn?: boolean;
  /** Whether the step's target is on the page. */
  isOffered?: boolean;
  /** Nothing shows that it is the record's page, or its whole list. One that says that the site is down lacks the target too. */
  isAnyPage?: boolean;
}

/** A list may show only the start of a long text, and then says so. */
export const isShortened = ({ wanted, held = '' }: Pick<Difference, 'wanted' | 'held'>): boolean => {
  const [, start] = /^(.{8,}?)\s*(?:…|\.\.\.)$/s.exec(held) ?? [];
  return start !== undefined && wanted.replace(/\s+/g, ' ').trim().startsWith(start);
};

/** It may be this run's value, as the site keeps it. */
export const isNear = ({ wanted, held = '' }: Pick<Difference, 'wanted' | 'held'>) =>
  (held.length >= 16 && wanted.startsWith(held)) || holdsAs('loosely', wanted, held);

/** A page whose data did not come lacks its records and its buttons, as it would if they were gone. */
const isRead = ({ entries, url, asksForSignIn }: Loaded, known: Known) =>
  !asksForSignIn &&
  !requestsIn(entries).some(
    (request) =>
      /^(Fetch|XHR|Script)$/.test(request.type) &&
      request.verdict !== 'refuse' &&
      request.status !== 404 &&
      hasFailed(request) &&
      siteOf(request.url) === siteOf(url) &&
      !known.failsAnyway(request),
  );

const awaitsData = ({ entries, url }: Loaded) =>
  lackingAmong(entries).some((request) => siteOf(request.url) === siteOf(url));

/** A list of a round length may be one page of a longer one, whatever its pager looks like. */
const areWholeLists = ({ hasMore, wasTurned }: Loaded, lengths: number[]) =>
  !hasMore &&
  (wasTurned === true || !lengths.some((length) => length >= 10 && (length % 5 === 0 || length % 12 === 0)));

/** Menus and the boxes round a list are rows too, so each list is counted by itself. */
function lengthsOf(rows: ShownRecord[]): number[] {
  const lengths = new Map<string, number>();
  for (const { list } of rows) if (list) lengths.set(list, (lengths.get(list) ?? 0) + 1);
  return [...lengths.values()];
}

/** Two records that were saved at once may have changed places. */
export const isNewestFirst = (ids: number[]): boolean =>
  ids.length >= FEWEST_IN_ORDER && ids.every((id, index) => id < (ids[index - 2] ?? Infinity));

export const isOfList = (look: Look) => look.in === 'row' || look.at?.includes('*');

/** The page's longest list, as the number in each row's link. Menus are rows too, and have other addresses. */
function idsInList({ records }: Loaded): number[] {
  const links = new Set(records.flatMap(({ isRow, links }) => (isRow ? links.map(([, url]) => url) : [])));
  const lists = new Map<string, number[]>();
  for (const { pathname, search, hash } of [...links].flatMap((url) => URL.parse(url) ?? [])) {
    const [, before, id, after] = /^(.*?)(\d+)(\D*)$/.exec(pathname + search + hash) ?? [];
    if (id) lists.set(`${before}*${after}`, [...(lists.get(`${before}*${after}`) ?? []), Number(id)]);
  }
  return [...lists.values()].toSorted((a, b) => b.length - a.length)[0] ?? [];
}

export function compare(loaded: Loaded, look: Look, given: Known): Sighting {
  const known = {
    ...given,
    idsOf: (label: string) => [...given.idsOf(label), ...idsInAnswers(label, loaded.entries)],
  };
  const records = loaded.asksForSignIn
    ? undefined
    : Object.keys(look.fields).length
      ? recordsIn(loaded, look)
      : [[]];
  const [key] = Object.keys(look.fields);
  // Unlike a request, a record has every value, also one that the run did not change.
  const strict = { ...known, isUntouched: () => false };
  const isFile = ({ name }: Difference) => spelledOut(look.fields[name] ?? '').as === 'file';
  // What had one record in the example may be a list now, in which each value is another record's.
  const hasBecomeList = (fields: Field[]) =>
    look.in === 'page' &&
    Object.entries(look.fields).filter(
      ([name, each]) =>
        valuesOf(name, fields).length > 1 &&
        !render(spelledOut(each).value ?? '', known.lookup).includes('\n'),
    ).length > 1;
  const isShown = look.in === 'page' || look.in === 'row';
  const compared = (records ?? []).map((fields: Field[]) => {
    const all = differencesIn(fields, look.fields, strict, isShown);
    const differences = all.filter(
      (each) => !isShortened(each) && !(isFile(each) && isRenamed(each.wanted, each.held ?? '')),
    );
    return { differences, isCut: differences.length < all.length || hasBecomeList(fields) };
  });
  const isList = isOfList(look);
  const own = compared.filter(
    ({ differences }) => !isList || differences.every((each) => each.name !== key || isNear(each)),
  );
  const [best] = own.toSorted((a, b) => a.differences.length - b.differences.length);
  const rows = loaded.records.filter(
    ({ fields }) => look.in === 'row' && fields.some(({ name }) => name === key),
  );
  const isId = ({ name }: Difference) => spelledOut(look.fields[name] ?? '').as === 'id';
  const undecided = compared.flatMap((record) => {
    const ids = record.differences.filter(isId);
    const isNamesake = own.includes(record);
    const mayBeOwn = isNamesake || ids.some(({ name }) => name === key);
    return ids.length && mayBeOwn
      ? { ids, isNamesake, isRestSame: ids.length === record.differences.length }
      : [];
  });
  // Two records may look the same, so a row that came again on a later page may be a new one.
  const again =
    look.adds && look.in === 'row' ? recordsIn({ ...loaded, records: loaded.repeated ?? [] }, look) : [];
  return {
    undecided,
    mayHaveMissed: again?.some((fields) => !differencesIn(fields, look.fields, strict, true).length),
    isCached: sourcesOf(loaded, look).some(({ isCached }) => isCached),
    matches: own.filter(({ differences }) => !differences.length).length,
    namesakes: own.length,
    isCut: best?.isCut ?? false,
    differences: best?.differences ?? [],
    isWhole:
      records !== undefined && (!isList || areWholeLists(loaded, [records.length, ...lengthsOf(rows)])),
    ids:
      look.in === 'row'
        ? idsInList(loaded)
        : (records ?? [])
            .map((fields) => Number(fields.find(({ name }) => name === 'id')?.value))
            .filter(Number.isFinite),
    listed: look.in === 'row' ? rows : (records ?? []).map((fields) => ({ fields })),
    // Markup may have rows that only stand in.
    isRead: isRead(loaded, known) && ((!isShown && records !== undefined) || !awaitsData(loaded)),
    url: loaded.url,
    asksForSignIn: loaded.asksForSignIn,
    isAnyPage: (key === undefined && !loaded.hasLikeTarget) || loaded.hasUnread,
    isOffered:
      loaded.hasTarget || (isRead(loaded, known) && !awaitsData(loaded)) ? loaded.hasTarget : undefined,
  };
}

const NOTHING: Sighting = {
  undecided: [],
  matches: 0,
  namesakes: 0,
  isCut: false,
  differences: [],
  isWhole: false,
  listed: [],
  ids: [],
};

/** `isEnough` may end the wait for a page early. */
type LookOptions = Pick<LoadOptions, 'uncached' | 'target'> & { isEnough(sighting: Sighting): boolean };

/** A page's scripts may come from the cache, and its records may not. */
export async function lookAt(
  load: Load,
  url: string,
  look: Look,
  known: Known,
  options: LookOptions,
): Promise<Sighting> {
  const seen = await lookOnce(load, url, look, known, options);
  return seen.isCached && !options.uncached
    ? lookOnce(load, url, look, known, { ...options, uncached: true })
    : seen;
}

async function lookOnce(
  load: Load,
  url: string,
  look: Look,
  known: Known,
  { uncached, isEnough, target }: LookOptions,
): Promise<Sighting> {
  const until = (test: LoadOptions['isEnough']) => ({ uncached, target, isEnough: test });
  const mayBeFurther = (ids: number[]) => !(look.adds && isNewestFirst(ids));
  const goesOn = (loaded: Loaded) => {
    if (!isOfList(look)) return false;
    const seen = compare(loaded, look, known);
    return !isEnough(seen) && mayBeFurther(seen.ids);
  };
  async function open(address: string): Promise<Sighting> {
    const { via } = look;
    const shown =
      via &&
      (await load(
        address,
        until((loaded) => viewLink(loaded, via) !== undefined),
      ));
    const last = via ? shown && viewLink(shown, via) : address;
    const loaded =
      last && (await load(last, { ...until((each) => isEnough(compare(each, look, known))), goesOn }));
    return loaded ? compare(loaded, look, known) : NOTHING;
  }
  if (!look.row) return open(url);
  const key = render(look.row, known.lookup);
  const hasRow = (loaded: Loaded) => rowLinks(loaded, key).length > 0;
  const list = await load(url, {
    ...until(hasRow),
    goesOn: (loaded) => (look.adds || !hasRow(loaded)) && mayBeFurther(idsInList(loaded)),
  });
  if (!list || list.asksForSignIn) return { ...NOTHING, url: list?.url, asksForSignIn: list?.asksForSignIn };
  const links = rowLinks(list, key);
  const rows = list.records.filter(({ isRow, links }) => isRow && links.length);
  const ids = idsInList(list);
  const sightings: Sighting[] = [];
  for (const link of links.slice(-MOST_NAMESAKES)) sightings.push(await open(link));
  const [best = NOTHING] = sightings.toSorted(
    (a, b) => b.matches - a.matches || a.differences.length - b.differences.length,
  );
  // A list may shorten or respell a name, and a row may offer no link yet.
  const mayBeKey = ({ value: held }: Field) =>
    [isShortened, isNear].some((fits) => fits({ wanted: key, held }));
  const hasUnopened = () =>
    list.records.some(
      (row) => row.isRow && row.fields.some(mayBeKey) && !row.links.some(([, to]) => links.includes(to)),
    );
  const isWholeList = areWholeLists(list, [ids.length, ...lengthsOf(rows)]);
  const sawAll = links.length <= MOST_NAMESAKES && sightings.every(({ isWhole }) => isWhole);
  return {
    ...best,
    matches: sightings.reduce((sum, { matches }) => sum + matches, 0),
    // A record may have a list of its own, to which the step adds.
    namesakes: sightings.reduce(
      (sum, each) => sum + (look.adds && isOfList(look) ? each.namesakes : 0),
      links.length,
    ),
    undecided: sightings.flatMap(({ undecided }) => undecided.map((each) => ({ ...each, isNamesake: true }))),
    isCached: sourcesOf(list).some(({ isCached }) => isCached) || sightings.some(({ isCached }) => isCached),
    listed: rows,
    // An older namesake does not show that the list ends here.
    mayHaveMissed: look.adds && (hasUnopened() || (links.length > 0 && !isWholeList && !isNewestFirst(ids))),
    isRead:
      isRead(list, known) && (links.length ? sightings.every((each) => each.isRead) : !awaitsData(list)),
    isWhole: links.length ? sawAll && !(look.adds && list.hasMore) : rows.length > 0 && isWholeList,
    ids: sawAll ? ids : [],
  };
}
