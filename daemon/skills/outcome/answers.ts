// What the site's answer says of a write, beside the answer that the example got.
import { answerTo, type WireRequest } from '../../browser/wire/entries.ts';
import { type Field, fieldsOf, leavesOf } from '../../browser/wire/fields.ts';
import type { Write } from '../../contract/skill-checks.ts';
import { Stop } from '../replay/stop.ts';
import { fitsPattern } from '../replay/url-patterns.ts';
import { describeDifference, differenceIn, type Known, spelledOut } from './expected-fields.ts';
import { answerJson } from './option-ids.ts';
import { describeRequest, statusClass } from './request-kinds.ts';

/** No connection was made, so nothing was written to one. */
const NEVER_LEFT =
  /refused|name.?not.?resolved|address.?unreachable|internet.?disconnected|blocked.?by.?client/i;
/** GraphQL's and JSON-RPC's places for a failure, which other formats share. */
const ERROR_KEY = /(^|\.)(errors?|userErrors)(\.|$)/;
const SHORT_ANSWER = 200;

/** Why a write is not known to be taken. */
export interface Doubt {
  stop: Stop;
  /**
   * `no`: the site's answer said no, and it may yet hold some of it. `alert`: only its page did. `changed`: its answer
   * has other values. `lost`: it is over, with no word. `open`: it may be under way.
   */
  kind: 'no' | 'alert' | 'changed' | 'lost' | 'open';
  /** The site holds nothing of it. */
  isRefusal?: boolean;
}

/** The answer or the page said no. */
export const isDenial = (kind?: Doubt['kind']): boolean => kind === 'no' || kind === 'alert';

/** An answer that is no JSON has one field, if it is short. */
export function answerFields(request: WireRequest): Field[] {
  const last = answerTo(request);
  const json = answerJson(last);
  const text = last.answer?.trim();
  return json ? leavesOf(json) : text && text.length <= SHORT_ANSWER ? [{ name: 'body', value: text }] : [];
}

export const errorsAmong = (fields: Field[]): Field[] =>
  fields.filter(
    ({ name, value }) => ERROR_KEY.test(name) && name.split('.').length < 7 && !/^(|0|false)$/.test(value),
  );

/** By the conventions that JSON answers share. It needs no example, and so serves for a write that has none. */
export const saysNo = (fields: Field[]): boolean =>
  errorsAmong(fields).length > 0 ||
  fields.some(({ name, value }) =>
    /^(data\.[^.]+\.|result\.)?(ok|success)$/.test(name)
      ? value === 'false'
      : name === 'status' && /^(error|fail)/i.test(value),
  );

/** The texts of an answer that a person could read. */
function wordsOf(request: WireRequest): string {
  const all = answerFields(request).filter(
    ({ type, value }) => !type && /\p{L}/u.test(value) && !/^\s*[<[{]/.test(value),
  );
  const said = all.filter(({ value }) => /\S\s+\S|[^\p{ASCII}]{4}/u.test(value)).slice(0, 3);
  return said.map(({ value }) => value).join(' ');
}

/** An error for one of several records says nothing of the others. */
export function isBulk(request: WireRequest): boolean {
  const names = fieldsOf(request).flatMap(({ name, value }) => {
    const list = name.replace(/(?<=[.[])\d+(?=\]?$)/, '');
    return /^\d+(,\d+)+$/.test(value) && /ids?\W*$/i.test(name)
      ? [list, list]
      : /^(0|1|true|false|)$/.test(value) && list === name && !/ids?\W*$/i.test(name)
        ? []
        : list;
  });
  return new Set(names).size < names.length;
}

export function pauseAsked({ status, retryAfter, failure }: WireRequest): number | undefined {
  if (status !== 429 && status !== 503 && !(failure && NEVER_LEFT.test(failure))) return undefined;
  const seconds = /^\d+$/.test(retryAfter ?? '')
    ? Number(retryAfter)
    : (Date.parse(retryAfter ?? '') - Date.now()) / 1000;
  return Math.max(0, Math.ceil(seconds) || 0);
}

/** For an answer that is an error, or for none. */
export function doubtOfStatus(request: WireRequest): Doubt | undefined {
  const last = answerTo(request);
  const { status = 0, failure } = last;
  const what = describeRequest(request);
  const stop = (reason: Stop['reason'], message: string) =>
    Object.assign(new Stop(reason, message), { retryAfter: pauseAsked(last), said: wordsOf(request) });
  if (!status && failure && NEVER_LEFT.test(failure) && last === request)
    return {
      stop: stop('navigation_failed', `The site could not be reached for ${what}.`),
      kind: 'lost',
      isRefusal: true,
    };
  if (!status || status === 307 || status === 308)
    return {
      stop: stop(
        'unconfirmed',
        `The site has not answered ${what}${failure ? ': the connection broke' : ''}.`,
      ),
      kind: failure && !/abort|timed.?out/i.test(failure) ? 'lost' : 'open',
    };
  if (status < 400) return undefined;
  const answered = `it answered ${what} with ${status}.`;
  if (status === 401)
    return {
      stop: stop('signed_out', `The site asks for a sign-in: ${answered}`),
      kind: 'no',
      isRefusal: !isBulk(request),
    };
  if (status < 500 && status !== 408)
    return {
      stop: stop('refused', `The site refused the step: ${answered}`),
      kind: 'no',
      isRefusal: status === 429 || !isBulk(request),
    };
  // A gateway gives up on a server that goes on working.
  const kind = [408, 504, 524].includes(status) ? 'open' : 'lost';
  return {
    stop: stop('unconfirmed', `The site failed: ${answered}`),
    kind,
    isRefusal: status === 503 && last.retryAfter !== undefined,
  };
}

/** Such an answer can differ, and says nothing where it doesn't. */
export const isEmptyAnswer = ({ answer }: Write): boolean => answer?.body === '';

export function doubtOf(request: WireRequest, write: Write, known: Known): Doubt | undefined {
  const failed = doubtOfStatus(request);
  if (failed) return failed;
  const { status, location = '' } = answerTo(request);
  const fields = answerFields(request);
  const differs = (how: string, kind: Doubt['kind'] = 'no'): Doubt => {
    const stop = new Stop(
      'refused',
      `The site answered ${describeRequest(request)} otherwise than in the example: ${how}.`,
    );
    return { stop: Object.assign(stop, { said: wordsOf(request) }), kind };
  };
  // A stored skill may have the status of the first hop.
  if (write.status && ![status, request.status].map(statusClass).includes(write.status))
    return differs(write.status === '3xx' ? 'it led to no other page' : 'it led to another page');
  if (write.redirect && !fitsPattern(location, write.redirect, known.lookup))
    return differs(`it led to ${URL.parse(location)?.pathname ?? 'no other page'}`);
  if (isEmptyAnswer(write) && answerTo(request).answer?.trim()) return differs('it is not empty');
  const wanted = Object.entries(write.answer ?? {});
  if (
    errorsAmong(fields).some(
      ({ name }) =>
        !wanted.some(([key, value]) => value === '*' && name.startsWith(key) && ERROR_KEY.test(key)),
    )
  )
    return differs('it names an error');
  for (const [name, expected] of wanted) {
    const below = fields.filter((field) => `${field.name}.`.startsWith(`${name}.`));
    if (expected === '*' && !below.some(({ type }) => type !== 'null')) return differs(`it has no ${name}`);
    const difference =
      expected !== '*' &&
      differenceIn(fields, name, expected, {
        ...known,
        isUntouched: (template) => template.includes('{{') && known.isUntouched(template),
        isLeftOut: (template) => template.includes('{{') && known.isLeftOut(template),
      });
    if (!difference) continue;
    return spelledOut(expected).value?.includes('{{')
      ? differs(describeDifference(difference), 'changed')
      : differs(`its ${name} is ${JSON.stringify(difference.held ?? null)}`);
  }
  return undefined;
}
