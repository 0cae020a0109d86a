// Proposes what each of an example's requests is. The reviewer sees the result, and activating confirms it.
import { unescape as percentDecoded } from 'node:querystring';
import type { RecordedAction, RecordedRequest } from '../../contract/handoffs.ts';
import { fold } from '../../page/same-text.ts';
import { valuesOf } from '../outcome/find-fields.ts';
import { givesBack } from '../recording/unheard-work.ts';
import type { ExampleValues } from './example-values.ts';
import type { Actions } from './rules/rule.ts';

/** `refused`: the site said no to it in the example. */
export type Role = NonNullable<RecordedRequest['role']>;

// A name is never evidence alone: /invoices/7/validate and /shipments/7/tracking both save.
const words = (list: string) => new RegExp(`(^|[^a-z])(${list.replaceAll(' ', '|')})s?($|[^a-z])`);
const READING = words(
  'get read list find search query fetch load count lookup filter suggest\\w* autocomplete preview render refresh (re)?calc\\w* validate check on.?change onchange',
);
const REPORTING = words(
  'analytic track\\w* collect metric telemetry beacon heartbeat ping poll stat event log',
);
const WRITING = words('save create update delete write add set remove submit');
// A search's button may say Submit or Update.
const SAVING = words('save create add');

interface Made {
  request: RecordedRequest;
  action: RecordedAction;
  /** The actions after its own. */
  later: RecordedAction[];
}

const isWrite = ({ method, isWritingLink }: RecordedRequest) => method !== 'GET' || isWritingLink === true;
const isPress = ({ type }: RecordedAction) => /^(click|press|dialog|drag)$/.test(type);
const hasFailed = ({ status = 0, answer }: RecordedRequest) => status >= 400 || answer.saysNo;
const namesRecord = ({ url }: RecordedRequest) => /\/\d+(\/|$)/.test(url);
const keyOf = ({ method, url, operation }: RecordedRequest) =>
  `${method} ${url.replace(/%\w\w/g, '%').replace(/\/[^/]*\d[^/]*(?=\/|$)/g, '/*')} ${operation}`;

const isSameCall = (one: RecordedRequest, other: RecordedRequest) =>
  one.url === other.url && keyOf(one) === keyOf(other);

/** Its answer says that it went well, or names a record. A call's own number is neither. */
export const isReceipt = ({ answer, operation }: RecordedRequest) =>
  Object.keys(answer.flags).some(
    (key) => /^(ok|success|saved|pk|uu?id|\w+_id|\w+Id)$/.test(key) || (key === 'id' && !operation),
  );

function nameOf({ url, operation }: RecordedRequest): string {
  const name = operation?.replace(/^.*[=.]/, '') ?? url.replace(/\/$/, '').replace(/^.*\//, '');
  return name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase();
}

const isNamed = (request: RecordedRequest, list: RegExp) =>
  /^(POST|WS)$/.test(request.method) &&
  !request.operation?.startsWith('mutation=') &&
  list.test(nameOf(request)) &&
  !WRITING.test(nameOf(request));

export const seemsReport = (request: RecordedRequest): boolean => isNamed(request, REPORTING);

const targetOf = (action: RecordedAction) => ('element' in action && action.element?.target) || {};

function wordsOn(action: RecordedAction): string {
  const { name = '', label = '' } = targetOf(action);
  return `${name} ${label}`.toLowerCase();
}

/** A search that jumps to its one record is answered just as the save that makes one. Only the control differs. */
const offersSearch = (action: RecordedAction) =>
  targetOf(action).role === 'searchbox' || READING.test(wordsOn(action));

/** A save may be answered with the list that it has changed. An entry whose value is then picked asked for suggestions. */
function offersSave({ request, action }: Made, isPicked: boolean): boolean {
  if (isNamed(request, READING) || offersSearch(action)) return false;
  const isNamedSo = WRITING.test(nameOf(request));
  return isPress(action)
    ? isNamedSo || SAVING.test(wordsOn(action))
    : !isPicked && (isNamedSo || /\/\d+\/?$/.test(request.url));
}

/** What goes on beside the work. A socket's answers can't be paired with its messages. */
const sideline = ({ method, answer }: RecordedRequest): Role =>
  answer.data || method === 'WS' ? 'read' : 'statistic';

/** A job that seems neither to save nor to give anything back did its work by a request that brought the page nothing. */
function onlyWork(actions: Actions, roles: Map<RecordedRequest, Role>): RecordedRequest | undefined {
  const recorded = actions.filter((action) => action.type !== 'replayed');
  if (recorded.length < actions.length || recorded.some(givesBack) || [...roles.values()].includes('commit'))
    return undefined;
  const mayBeIt = (request: RecordedRequest, hasMoved: boolean) =>
    (request.mayBeWork || (request.isForeign && roles.get(request) === 'statistic')) &&
    !request.isBeacon &&
    !REPORTING.test(nameOf(request)) &&
    (!hasMoved || request.carries.length || request.redirect);
  return recorded
    .filter(isPress)
    .flatMap(({ effects }) => effects?.requests?.filter((each) => mayBeIt(each, !!effects.landing_url)) ?? [])
    .at(-1);
}

/** `isKnownRead` is what the site's other skills have learned. */
export function classify(
  actions: Actions,
  isKnownRead: (request: RecordedRequest) => boolean,
): Map<RecordedRequest, Role> {
  const recorded = actions.filter((action) => action.type !== 'replayed');
  const all = recorded.flatMap((action, index) =>
    (action.effects?.requests ?? [])
      .filter(isWrite)
      .map((request): Made => ({ request, action, later: recorded.slice(index + 1) })),
  );
  const roles = new Map<RecordedRequest, Role>();
  const open = () => all.filter(({ request }) => !roles.has(request));
  const give = (role: Role | typeof sideline, test: (made: Made, others: Made[]) => unknown) => {
    const rest = open();
    for (const made of rest.filter((each) =>
      test(
        each,
        rest.filter((other) => other !== each),
      ),
    ))
      roles.set(made.request, typeof role === 'string' ? role : role(made.request));
  };
  const hasOutput = (later: RecordedAction[]) => later.some(givesBack);
  const covers = (others: Made[], { carries }: RecordedRequest) =>
    carries.every((value) => others.some(({ request }) => request.carries.includes(value)));
  const after = (made: Made, others: Made[]) =>
    others.filter((other) => all.indexOf(other) > all.indexOf(made));
  const beside = ({ action }: Made, others: Made[]) => others.filter((other) => other.action === action);
  const unnamed = (others: Made[]) =>
    others.filter(({ request }) => !isNamed(request, READING) && !seemsReport(request));

  // What the page sends by itself, also when it sends the same after an input.
  const ofLoads = new Set(all.filter(({ request }) => request.isRead).map(({ request }) => keyOf(request)));
  give('read', ({ request, action }) => {
    const isAlike = ofLoads.has(keyOf(request)) || isKnownRead(request);
    // One operation may fetch a draft and keep it.
    const isKept = request.carries.length && request.status && !request.answer.data;
    return (
      request.isRead ||
      (isAlike &&
        !isKept &&
        (request.operation || (!request.carries.length && (!isPress(action) || request.answer.data))))
    );
  });
  give(
    sideline,
    (made, others) =>
      made.request.isForeign &&
      !made.request.hasFile &&
      /^(POST|WS)$/.test(made.request.method) &&
      covers(
        others.filter(({ request }) => !request.isForeign),
        made.request,
      ),
  );
  // Statistics and heartbeats, beside the real work.
  give(sideline, (made, others) => {
    const { request } = made;
    const work = others.filter((other) => keyOf(other.request) !== keyOf(request));
    const isStatistic = request.isBeacon && request.carries.length > 0 && seemsReport(request);
    const recurs =
      !isStatistic &&
      all.some(
        (other) =>
          other !== made &&
          other.request.url === request.url &&
          other.request.operation === request.operation &&
          (!isPress(other.action) || other.action === made.action),
      );
    const seemsSo =
      recurs ||
      (request.isBeacon && !request.carries.length && work.some((other) => other.request.carries.length)) ||
      (seemsReport(request) && !namesRecord(request));
    // The save may be named like a report too, but has more of the values.
    const fuller = work.filter(
      (other) => seemsReport(other.request) && other.request.carries.length > request.carries.length,
    );
    return (
      seemsSo &&
      /^(POST|WS)$/.test(request.method) &&
      (recurs ? !request.fields.length : true) &&
      (request.carries.length
        ? !recurs && covers([...unnamed(work), ...fuller], request)
        : work.length > 0 || hasOutput(recorded) || (recurs && !isPress(made.action)))
    );
  });
  // A search: its answer is a list, from which the next actions take something.
  give('read', (made, others) => {
    const { request, action, later } = made;
    const typed = recorded.filter(({ at }) => request.carries.includes(at));
    const texts = typed
      .flatMap(valuesOf)
      .filter(({ kind }) => kind === 'text')
      .map(({ text }) => fold(text));
    const isPicked = later
      .flatMap(valuesOf)
      .some(({ kind, text }) => kind !== 'text' && texts.some((typed) => fold(text).includes(typed)));
    const isUsed =
      hasOutput([action, ...later]) ||
      (isPicked && (isNamed(request, READING) || (texts.length === 1 && after(made, others).length > 0)));
    const isAnswer =
      request.answer.data === 'list' &&
      request.status === 200 &&
      (isNamed(request, READING) || isPicked || action.effects?.downloaded || !isPress(action));
    return (
      request.method === 'POST' &&
      !request.operation?.startsWith('mutation=') &&
      request.carries.length &&
      !request.hasFile &&
      isUsed &&
      !offersSave(made, isPicked) &&
      (isAnswer || (isNamed(request, READING) && !isPress(action)))
    );
  });
  // A call that is named as a read, where something else does the work.
  give('read', (made, others) => {
    const { request, action, later } = made;
    // Beside what an entry sends, a later press may do the work, whatever its name.
    const work = isPress(action)
      ? unnamed(others)
      : others.filter(
          (other) => unnamed([other]).length || (isPress(other.action) && later.includes(other.action)),
        );
    if (!isNamed(request, READING) || !(work.length || hasOutput(later))) return false;
    if (request.names && (request.redirect || isReceipt(request)) && !offersSearch(action)) return false;
    if (request.operation) return true;
    return request.carries.length
      ? covers(work, request)
      : !isPress(action) || beside(made, others).length > 0 || request.answer.data === 'list';
  });
  give('refused', ({ request }) => hasFailed(request));

  // What a plain load writes too, such as the list of open tabs, is no part of the work.
  const byLoads = all.filter(
    ({ action, request }) => action.type === 'navigate' && /^(PUT|PATCH)$/.test(request.method),
  );
  const isOfLoads = ({ request }: Made) => byLoads.some((other) => isSameCall(other.request, request));
  give('extra', (made, others) => isOfLoads(made) && (hasOutput(recorded) || !others.every(isOfLoads)));

  // The last to carry a value saves it. An earlier copy is a refresh if its answer has data, and otherwise a draft.
  const isSaving = (made: Made, others: Made[]) => {
    // One that goes along with a fuller one, as the removal of a draft does, saves nothing of its own.
    const fuller = beside(made, others).filter(
      ({ request }) => request.carries.length > made.request.carries.length,
    );
    const later = [...after(made, others), ...fuller];
    const isUpload = made.request.carries.every((at) =>
      recorded.some((action) => action.at === at && action.type === 'upload'),
    );
    return (
      made.request.carries.length > 0 &&
      !covers(later, made.request) &&
      !(isUpload && later.some(({ request }) => request.carries.length))
    );
  };
  give('commit', isSaving);
  give('commit', ({ request, action }) => request.names && action.effects?.landing_url);
  const commits = () => all.filter(({ request }) => roles.get(request) === 'commit');
  give(
    'commit',
    ({ request }) =>
      request.carries.length && commits().some((other) => keyOf(other.request) === keyOf(request)),
  );
  // A tick or a choice that no commit carries was saved by what it sent to its record.
  const isOnlyTrace = ({ request, action }: Made) =>
    /^(check|select)$/.test(action.type) &&
    namesRecord(request) &&
    !commits().some((other) => other.request.carries.includes(action.at));
  give('read', (made) => {
    const { request } = made;
    const isAmongReads = beside(made, all).some(
      (other) => roles.get(other.request) === 'read' && other.request.url === request.url,
    );
    const isCopy =
      request.carries.length > 0 &&
      after(made, commits()).length > 0 &&
      !request.hasFile &&
      !recorded.some(({ type, at }) => type === 'upload' && request.carries.includes(at));
    return (
      request.method === 'POST' &&
      !request.operation?.startsWith('mutation=') &&
      request.answer.data &&
      !isReceipt(request) &&
      commits().length &&
      (isCopy || isAmongReads || !(isPress(made.action) || isOnlyTrace(made)))
    );
  });
  give(
    'extra',
    (made) =>
      made.request.carries.length ||
      beside(made, commits()).length ||
      /^(fill|type|hover|navigate)$/.test(made.action.type),
  );
  give('extra', (made, others) =>
    beside(made, others).some(
      (other) => all.indexOf(other) < all.indexOf(made) && keyOf(other.request) !== keyOf(made.request),
    ),
  );
  give(
    'extra',
    ({ request }) =>
      commits().length &&
      all.some((other) => roles.get(other.request) === 'extra' && isSameCall(other.request, request)),
  );
  give('commit', () => true);
  const work = onlyWork(actions, roles);
  if (work) roles.set(work, 'commit');
  return roles;
}

/** A request's kind. What differs from one record to the next becomes `*`. */
export function kindOf(
  { method, url, operation, keys }: Pick<RecordedRequest, 'method' | 'url' | 'operation' | 'keys'>,
  pageUrl: string,
  example: ExampleValues,
  path?: string,
): string {
  const { origin = '', pathname = '' } = URL.parse(url) ?? {};
  const isWord = (segment: string) =>
    /^[A-Za-z_.-]{0,32}$|^v\d$/.test(segment) && !example.sharesWord(segment);
  /** A name that is no id keeps its words, which tell a draft's address from the record's. */
  const generalised = (segment: string) => {
    if (!segment.includes('%')) return '*';
    const words = percentDecoded(segment)
      .split(/[^\p{L}\p{N}]+/u)
      .filter(Boolean);
    const end = words.findIndex((word) => /\d/.test(word) || example.sharesWord(word));
    return `${words.slice(0, end < 0 ? undefined : end).join('-')}*`;
  };
  const general =
    path ??
    (pageUrl.startsWith(`${origin}/`) ? '' : origin) +
      pathname
        .split('/')
        .map((segment) => (isWord(segment) ? segment : generalised(segment)))
        .join('/');
  // A field called "action" may hold one of the row's values.
  const named = operation?.replace(/(?<==)[^&]+/g, (word) => (example.namesOf(word).length ? '*' : word));
  return [method, (general || '/') + (keys ? `?${keys.join('&')}` : ''), named].filter(Boolean).join(' ');
}
