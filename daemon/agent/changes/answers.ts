// What a request is, and what its answer shows. With no example to compare with, only a refusal can be recognised.
import { ABANDONED, type WireRequest } from '../../browser/wire/entries.ts';
import { type Field, jsonIn, leavesOf } from '../../browser/wire/fields.ts';
import type { Change } from '../../contract/changes.ts';
import type { Line } from '../../page/script-types.ts';
import { clip } from '../../page/text-parts.ts';

export type Answer = Pick<Change, 'outcome' | 'status' | 'detail'>;

const quote = (text: string) => JSON.stringify(clip(text.replace(/\s+/g, ' ').trim(), 200));

/** Its body is nothing but GraphQL queries. */
export function isGraphqlRead({ method, type, body, url }: WireRequest): boolean {
  const json =
    method === 'POST' && type !== 'Document' && !/[?&](query|_method)=/.test(url) && jsonIn(body?.toString());
  const calls: unknown[] = json ? [json].flat() : [];
  const reads = (call: unknown) => {
    const { query, variables: _, operationName: __, extensions, ...rest } = Object(call);
    // A server may run a stored document in place of the one that is sent.
    const isPlain = !Object.keys(rest).length && !Object(extensions).persistedQuery;
    return (
      isPlain &&
      typeof query === 'string' &&
      /^\s*(query\b|fragment\b|\{)/.test(query) &&
      !/\bmutation\b/.test(query)
    );
  };
  return calls.length > 0 && calls.every(reads);
}

/** The envelope of an answer: its top, that of each answer in a list, or a call's `result`. */
const ENVELOPE = String.raw`^(\d+\.)?(result\.|data\.)?`;
const SAYS_NO = new RegExp(`${ENVELOPE}(ok|success)$`, 'i');
const HAS_STATE = new RegExp(`${ENVELOPE}(status|result)$`, 'i');
const HAS_ERROR = new RegExp(String.raw`${ENVELOPE}errors?(\.|$)|^data\.\w+\.(userErrors|errors)\.`, 'i');

const refuses = ({ name, value }: Field) =>
  (SAYS_NO.test(name) && /^(false|0)$/.test(value)) ||
  (HAS_STATE.test(name) && /^(error|fail|failed|failure)$/i.test(value)) ||
  (HAS_ERROR.test(name) && !/^(|false|0)$/.test(value));

function wordsIn(answer = '', fields: Field[]): string | undefined {
  const messages = fields.filter(
    ({ name, value, type }) => !type && value && /message|error|detail|reason/i.test(name),
  );
  const words = fields.length
    ? messages.map(({ value }) => value).join('; ')
    : /^\s*</.test(answer)
      ? ''
      : answer;
  return words.trim() ? `It said ${quote(words)}` : undefined;
}

/** Undefined while the answer may still come. */
export function answerOf({ method, status, failure, answer, location }: WireRequest): Answer | undefined {
  if (!status) {
    if (!failure || failure === ABANDONED) return undefined;
    return { outcome: 'unknown', detail: `The connection failed (${failure})` };
  }
  const json = jsonIn(answer);
  const fields = json ? leavesOf(json) : [];
  const isRefused = fields.some(refuses);
  // The frame that follows another need not be its answer.
  if (method === 'WS')
    return isRefused ? { outcome: 'refused', detail: wordsIn(answer, fields) } : { outcome: 'sent' };
  if (status >= 400 || isRefused)
    return { outcome: status >= 500 ? 'unknown' : 'refused', status, detail: wordsIn(answer, fields) };
  return { outcome: 'answered', status, detail: location && `It led to ${URL.parse(location)?.pathname}` };
}

/** A form that is answered with a page, and no redirect: sites refuse in this way, and some accept in it. */
export function answerInPage(status: number, sent: Field[], lines: Line[], formFields: string[]): Answer {
  const inAlert = (index: number) => {
    const end = lines.findIndex(({ depth }, at) => at > index && depth <= (lines[index] as Line).depth);
    return lines.slice(index, end < 0 ? undefined : end).map(({ name }) => name);
  };
  const alerts = lines
    .flatMap(({ role }, index) => (role === 'alert' ? inAlert(index) : []))
    .join(' ')
    .trim();
  const said = alerts && ` It says ${quote(alerts)}`;
  if (lines.some(({ state }) => /\binvalid\b/.test(state ?? '')))
    return { outcome: 'refused', status, detail: `Its page marks a field as invalid.${said}` };
  if (sent.some(({ name }) => formFields.includes(name)))
    return {
      outcome: 'unknown',
      status,
      detail: `It showed the form again, as sites do when they refuse one.${said}`,
    };
  return said ? { outcome: 'unknown', status, detail: said.trim() } : { outcome: 'answered', status };
}
