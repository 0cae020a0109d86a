// Reads a column's cells as values of its parameter. What one cell leaves open, the rest of the column settles.
import type { Param, ParamValue } from '../../contract/skill-steps.ts';
import { readCell } from '../../skills/format/columns.ts';
import { ISO_DATE, readDate } from '../../skills/format/dates.ts';
import { checkValue } from '../../skills/format/param-values.ts';
import type { Table } from './table.ts';

export type Reading = { value: ParamValue; problem?: undefined } | { problem: string };
export type DateOrder = 'dmy' | 'mdy';
type Reader = (text: string) => Reading;

const SHEET_ERROR =
  /^#(N\/A|NV|REF!|BEZUG!|VALUE!|WERT!|DIV\/0!|NAME\?|NUM!|ZAHL!|NULL!|SPILL!|CALC!|ERROR!|#{4,})$/;
const SHORTENED_NUMBER = /^-?\d(?:[.,](\d+))?E\+(\d{2,})$/;
const TEXT_FORMULA = /^="([^"]*)"$/;
const MONTH_LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'nl', 'pt'];

export function readerOf(
  param: Param,
  column: (ParamValue | undefined)[],
  { format, delimiter }: Pick<Table, 'format' | 'delimiter'>,
  order?: DateOrder,
): (cell: ParamValue) => Reading {
  const isSheet = format !== 'jsonl';
  const texts = column.flatMap((cell) => (typeof cell === 'string' && cell.trim()) || []);
  const asIs: Reader = (value) => ({ value });
  const read =
    param.type === 'number'
      ? numbers(texts, delimiter)
      : param.type === 'date'
        ? dates(texts, param, order)
        : asIs;
  const ofText: Reader = (text) => {
    if (!isSheet) return read(text);
    if (SHEET_ERROR.test(text))
      return { problem: `is ${text}, a formula that has no result. Put the value there` };
    const [, decimals = '', exponent] = SHORTENED_NUMBER.exec(text) ?? [];
    if (exponent && param.type === 'number' && decimals.length >= Number(exponent))
      return { value: Number(text.replace(',', '.')) };
    if (exponent)
      return {
        problem: `is ${text}: the spreadsheet has cut a long number short. Format the column as text, and enter it again`,
      };
    return read(TEXT_FORMULA.exec(text)?.[1] ?? text);
  };
  return (cell) => {
    const reading = typeof cell === 'string' ? ofText(cell.trim()) : { value: cell };
    const problem = reading.problem ?? checkValue(param, (reading as { value: ParamValue }).value).problem;
    return problem ? { problem } : reading;
  };
}

function numbers(texts: string[], delimiter: string): Reader {
  const styles = ['number', 'number with a decimal comma'];
  const fits = (text: string, style: string) => readCell(text, style) !== undefined;
  // A cell that is no number at all says nothing of the others.
  const readable = texts.filter((text) => styles.some((style) => fits(text, style)));
  const fitting = styles.filter((style) => readable.every((text) => fits(text, style)));
  return (text) => {
    if (/[%\p{L}]/u.test(text) || !styles.some((style) => fits(text, style))) return { value: text };
    // Its own digits stay, so that 1.50 and 007 are entered as they were written.
    const [first, second = first] = (
      fitting.length ? fitting : styles.filter((style) => fits(text, style))
    ).map((style) => {
      const [group, point] = style === 'number' ? [',', '.'] : ['.', ','];
      return text
        .replace(/[\s'\p{Sc}+]/gu, '')
        .replace(/^\((.*)\)$|^−(.*)$/, '-$1$2')
        .replaceAll(group, '')
        .replace(point, '.');
    });
    const isPlain = fitting.length > 0 && delimiter === ',' && !text.includes(',');
    if (first !== undefined && (first === second || isPlain)) return { value: first };
    return {
      problem:
        'could be thousands or a fraction. Write it without a mark for thousands, or with two decimals',
    };
  };
}

function dates(texts: string[], { format = ISO_DATE }: Param, given?: DateOrder): Reader {
  const open = texts.filter((text) => !dateIn(text) && (dateIn(text, 'dmy') || dateIn(text, 'mdy')));
  const fitting = (['dmy', 'mdy'] as const).filter((order) => open.every((text) => dateIn(text, order)));
  const skillsOwn = !given && !format.startsWith('Y') && open.every((text) => readDate(text, format));
  const orders = given ? [given] : fitting;
  return (text) => {
    const plain = dateIn(text) ?? (skillsOwn ? readDate(text, format) : undefined);
    if (plain) return { value: plain };
    const [first, second = first] = orders.map((order) => dateIn(text, order));
    if (first && first === second) return { value: first };
    if (first && second)
      return { problem: `is ${text}, which could be ${first} or ${second}. Give the date order: dmy or mdy` };
    const isMixed = !orders.length && (dateIn(text, 'dmy') || dateIn(text, 'mdy'));
    if (isMixed) return { problem: `is ${text}, and its column has both the day first and the month first` };
    return { problem: `is ${text.slice(0, 40)}, and must be a date with its whole year, such as 2027-03-14` };
  };
}

let months: Map<string, number> | undefined;

function monthNamed(name: string): number | undefined {
  const plain = (word: string) => word.toLowerCase().replace('.', '');
  months ??= new Map(
    MONTH_LANGUAGES.flatMap((language) =>
      (['long', 'short'] as const).flatMap((month) => {
        const { format } = new Intl.DateTimeFormat(language, { month });
        return Array.from(
          { length: 12 },
          (_, index) => [plain(format(new Date(2000, index, 15))), index + 1] as const,
        );
      }),
    ),
  );
  return months.get(plain(name));
}

/** As YYYY-MM-DD. Without an order, only a date that needs none is read. */
function dateIn(text: string, order?: DateOrder): string | undefined {
  const parts = text
    .replace(/[T ]0?0:00(:00(\.0+)?)?Z?$/, '')
    .replace(/(?<=\d)(st|nd|rd|th)\b/, '')
    .split(/[\s,./-]+/);
  if (parts.length !== 3) return undefined;
  const [a = '', b = '', c = ''] = parts;
  const iso = (year: string, month: string | number | undefined, day: string) =>
    readDate(`${year}-${month}-${day}`, ISO_DATE);
  if (/^\d{4}$/.test(a)) return iso(a, /^\d/.test(b) ? b : monthNamed(b), c);
  if (!/^\d/.test(a)) return iso(c, monthNamed(a), b);
  if (!/^\d/.test(b)) return iso(c, monthNamed(b), a);
  return order && (order === 'dmy' ? iso(c, b, a) : iso(c, a, b));
}
