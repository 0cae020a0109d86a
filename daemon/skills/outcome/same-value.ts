// Whether a field holds a value: the same text, number, date or duration, however it is written.
import { unescape as percentDecoded } from 'node:querystring';
import { decodeHTML } from 'entities/decode';
import type { Field } from '../../browser/wire/fields.ts';
import type { Form } from '../../contract/skill-checks.ts';
import { fold } from '../../page/same-text.ts';
import { readCell } from '../format/columns.ts';
import { formatsOf, readTime } from '../format/dates.ts';
import { escapeRegExp } from '../format/template.ts';

const SHORTEST_TELLING = 3;
const PLAIN_NUMBER = /^[-+]?\d+(\.\d+)?$/;
const HOUR_MS = 3_600_000;

/** Whether a value is long enough that its presence is no chance. */
export const isTelling = (value: string): boolean => fold(value).length >= SHORTEST_TELLING;

/** Sites change spacing, curl quotes and join dashes. */
const tidy = (text: string) =>
  text
    .normalize('NFC')
    .replace(/[‘’‚′]/g, "'")
    .replace(/[“”„″]/g, '"')
    .replace(/-{2,3}|[–—]/g, '-')
    .replaceAll('…', '...')
    .replace(/\s*([,;])\s*(?!\d)/g, '$1')
    .replace(/[\s\u200b\ufeff]+/g, ' ')
    .trim();

const withoutTags = (html: string) =>
  decodeHTML(html.replace(/<\/?(p|div|br|li|h\d)\b[^<>]*>/gi, ' ').replace(/<[^<>]*>/g, ''));

/** What is left of a text once a site has drawn its bullets, headings and emphasis. */
const withoutMarkup = (text: string) =>
  text.replace(/^\s*([-*+>]|#{1,6}|\d+\.) +/gm, '').replace(/(\*\*|__|~~|[*_`])(\S(?:.*?\S)?)\1/g, '$2');

function amountsIn(text: string, isShown: boolean): number[] {
  const [, hours, minutes] = /^(\d+):([0-5]\d)(?::00)?$/.exec(text) ?? [];
  if (hours) return [Number(hours) + Number(minutes) / 60];
  // A code with leading zeros, or too long for a number, is its digits.
  if (/^0\d|\d{16}/.test(text) || (!isShown && /\p{L}/u.test(text))) return [];
  if (PLAIN_NUMBER.test(text) && !isShown) return [Number(text)];
  return ['number', 'number with a decimal comma'].flatMap(
    (style) => (readCell(text, style) as number | undefined) ?? [],
  );
}

function sameAmount(entered: string, held: string, isShown: boolean, scale = 1): boolean {
  const got = amountsIn(held, isShown);
  return amountsIn(entered, false).some((amount) =>
    got.some((other) => Math.abs(amount * scale - other) < 1e-9),
  );
}

function sameDate(entered: string, held: string): boolean {
  const isoIn = (text: string) =>
    /^\d{4}-\d\d-\d\d(?=$|[T ]00:00(:00(\.0+)?)?(Z|[+-][\d:]+)?$)/.exec(text)?.[0];
  const [one, other] = [isoIn(entered), isoIn(held)];
  if (one && other) return one === other;
  if (other) return formatsOf(entered, other).length > 0;
  if (!one) return false;
  if (formatsOf(held, one).length) return true;
  // Midnight in some time zone, or a month that is written as a word.
  if (/^[\d-]+T\d\d:[03]0:00(\.0+)?Z$/.test(held)) {
    const ahead = Date.parse(one) - Date.parse(held);
    return ahead <= 14 * HOUR_MS && ahead > -10 * HOUR_MS;
  }
  return (
    /^[\w ,.]{8,30}$/.test(held) &&
    /[a-z]{3}/i.test(held) &&
    new Date(`${held} UTC`).toJSON()?.startsWith(one) === true
  );
}

let last = { entered: '', mark: /^/ };

/** A quick no, since an answer may have thousands of fields. Each form of a text keeps its words, and of a number or a date some digit. */
function mayHold(entered: string, held: string): boolean {
  if (entered !== last.entered) {
    const isDate = /\d{4}/.test(entered) && entered.length < 32;
    const [word] = (!isDate && /[a-z]{3}/.exec(entered.normalize())) || [];
    last = {
      entered,
      mark: word ? new RegExp(word, 'i') : /\d{4}|^[^\p{L}]*\d$/u.test(entered) ? /\d/ : /^/,
    };
  }
  return last.mark.test(held);
}

/** `isShown` is for a page's text, where numbers are written for people. */
export function sameValue(entered: string, held: string, isShown = false): boolean {
  if (!mayHold(entered, held)) return false;
  const [wanted, got] = [tidy(entered), tidy(held)];
  if (wanted === got) return true;
  const isHtml = /<\/?[a-z][^<>]*>|&#?\w+;/i.test(held);
  const drawn = isHtml ? [decodeHTML(held), withoutTags(held)].map(tidy) : isShown ? [got] : [];
  if (drawn.includes(wanted) || (wanted && drawn.includes(tidy(withoutMarkup(entered))))) return true;
  const time = readTime(wanted);
  return (
    sameAmount(wanted, got, isShown) ||
    sameDate(wanted, got) ||
    (time !== undefined && time === readTime(got.replace(/(?<=:\d\d):00$/, '')))
  );
}

const isOn = (value: string): boolean => !/^(|0|false|off|no|n)$/i.test(value.trim());

/** A form leaves out a box that is off, and some put a hidden "off" before one that is on. A group lists its `member`s. */
export const flagIn = (held: string[], member?: string): boolean =>
  member === undefined ? held.some(isOn) : held.includes(member);

function hasPart(entered: string, held: string): boolean {
  if (!mayHold(entered, held)) return false;
  const wanted = new RegExp(`(?<![\\p{L}\\p{N}])${escapeRegExp(tidy(entered))}(?![\\p{L}\\p{N}])`, 'u');
  return [held, withoutTags(held), held.replace(/\\(.)/g, '$1')].some((text) => wanted.test(tidy(text)));
}

/** A site makes a name for an address of a text, and writes each accented letter as one or two plain ones. */
function isSlugOf(entered: string, held: string): boolean {
  const pattern = fold(entered).replace(/(?![a-z])\p{Script=Latin}/gu, (letter) => {
    const [plain = ''] = letter.normalize('NFD');
    return plain === letter ? '[a-z]{1,2}' : `${plain}e?`;
  });
  return (
    pattern !== fold(entered) && /^[a-z\d_.:-]+$/.test(held) && new RegExp(`^${pattern}$`).test(fold(held))
  );
}

const baseName = (path: string) => path.replace(/^.*[/\\]/, '').normalize('NFC');

/** A site drops signs and accents from a file's name, and adds to one that is taken. */
export function isRenamed(entered: string, held: string): boolean {
  const partsOf = (path: string) =>
    baseName(path)
      .split(/\.(?=[^.]*$)/)
      .map((part) => fold(part.normalize('NFD').replace(/\p{M}/gu, '')));
  const [[stem = '', type], [kept = '', keptType]] = [partsOf(entered), partsOf(held)];
  return stem !== '' && kept.startsWith(stem) && type === keptType;
}

/** `ids` are what the page pairs with the value, if that is a label. */
export function holdsAs(
  form: Form | undefined,
  entered: string,
  held: string,
  { ids = [], isShown = false }: { ids?: string[]; isShown?: boolean } = {},
): boolean {
  switch (form) {
    case undefined:
    case 'state':
      return sameValue(entered, held, isShown);
    case 'id':
      // A list's True and False are their own ids, whichever records in an answer have them.
      return ids.includes(held) || ((!ids.length || /^(true|false)$/.test(held)) && sameValue(entered, held));
    case 'flag':
      return isOn(held) === (entered === 'true');
    case 'cents':
      return /^-?\d+$/.test(held) && sameAmount(entered.trim(), held, false, 100);
    case 'loosely':
      if (!mayHold(entered, held)) return false;
      return (
        sameValue(entered, held, isShown) ||
        isSlugOf(entered, held) ||
        (!/^-?[\d.,]+$/.test(entered.trim()) && fold(entered) !== '' && fold(entered) === fold(held))
      );
    case 'part':
      return sameValue(entered, held, isShown) || hasPart(entered, held);
    case 'file':
      return [held, percentDecoded(held)].map(baseName).includes(baseName(entered));
    case 'filled':
      return held !== '';
  }
}

/** In any field, whole or as a part of it. */
export const carries = (fields: Field[], value: string): boolean =>
  fields.some(
    ({ value: held }) => holdsAs('loosely', value, held) || (isTelling(value) && hasPart(value, held)),
  );
