import { ISO_DATE, readDate, readSpeltDate } from './dates.ts';

const TIME_OF_DAY = /(T|,? (at )?)\d\d?:\d\d.*$/;

/** A cell's text as its column's type: a number, or a date as YYYY-MM-DD. Undefined if it is not one. */
export function readCell(text: string, type: string): string | number | undefined {
  if (type === 'string') return text;
  if (!type.startsWith('number')) {
    const day = text.trim().replace(TIME_OF_DAY, '');
    return type === 'date' ? (readDate(day, ISO_DATE) ?? readSpeltDate(day)) : readDate(day, type);
  }
  const [group, point] = type === 'number' ? [',', '.'] : ['.', ','];
  // A currency may stand on either side. A unit such as k or M would change the value.
  const bare = text
    .replace(/\p{Sc}|\b[A-Z]{3}\b|%/gu, ' ')
    .trim()
    .replace(/^\((.*)\)$/, '-$1')
    .replace(/^([-−+])\s*/, (sign) => (sign.startsWith('+') ? '' : '-'))
    .trim();
  // Blanks only ever set off thousands: "25 20" is two numbers.
  const shape = new RegExp(`^-?(\\d{1,3}([${group}\\s'’]\\d{3})+|\\d+)([${point}]\\d+)?$`);
  const amounts = text.match(/\p{Sc}/gu)?.length ?? 0;
  if (amounts > 1 || !shape.test(bare)) return undefined;
  return Number(bare.replace(new RegExp(`[${group}\\s'’]`, 'g'), '').replace(point, '.'));
}

const TYPES = [
  'date',
  ...['.', '/', '-'].flatMap((mark) =>
    ['DD.MM.YYYY', 'MM.DD.YYYY', 'YYYY.MM.DD'].map((order) => order.replaceAll('.', mark)),
  ),
  'number',
  'number with a decimal comma',
].filter((type) => type !== ISO_DATE && type !== 'MM.DD.YYYY');

/** The types that every one of these cells has. A 0 in front makes a code, and no number. */
export function typesFitting(cells: string[]): string[] {
  const filled = cells.filter((cell) => cell.trim());
  const fits = (type: string) => (cell: string) =>
    readCell(cell, type) !== undefined && !(type.startsWith('number') && /^0\d|^[A-Z]{3}\s?\d+$/.test(cell));
  const types = TYPES.filter((type) => filled.length && filled.every(fits(type)));
  const readings = types.map((type) => filled.map((cell) => readCell(cell, type)).join());
  return types.filter(
    (type, index) => !type.startsWith('number') || readings.indexOf(readings[index] ?? '') === index,
  );
}

/** The one number in a text such as "Total: $1,234.50", as 1234.50. */
export function numberIn(text: string): string | undefined {
  const [first, other] =
    text.match(/(?:(?<![\p{L}\d])[-−]\p{Sc}?)?\d+(?:[.,]\d+|[\s'’]\d{3}(?!\d))*/gu) ?? [];
  if (!first || other || /\([^)]*\d[^)]*\)/.test(text)) return undefined;
  const point = readCell(first, 'number') === undefined ? ',' : '.';
  if (point === ',' && readCell(first, 'number with a decimal comma') === undefined) return undefined;
  return first
    .replace('−', '-')
    .replace(new RegExp(`[^-\\d${point}]`, 'g'), '')
    .replace(point, '.');
}
