// Whether a field that shows one text has taken another. Both the daemon and its script in the page use this.
import type { Entered } from './script-types.ts';

/** A text's letters and digits, in lower case. */
export const fold = (text: string) =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/** What the text could mean as an amount, with a point or with a comma for decimals. */
function amountsIn(text: string): number[] {
  const [, sign, digits] =
    /^[^\d\-−(]{0,4}([-−(]?)[^\d]{0,4}?([\d.,][\d\s.,']*)[^\d]{0,5}$/.exec(text.trim()) ?? [];
  if (!digits) return [];
  const bare = digits.replace(/[\s']/g, '');
  // A separator of thousands has three digits after it.
  const readings = [
    /^\d*(,\d{3})*(\.\d*)?$/.test(bare) && bare.replaceAll(',', ''),
    /^\d*(\.\d{3})*(,\d*)?$/.test(bare) && bare.replaceAll('.', '').replace(',', '.'),
  ];
  return readings.flatMap((reading) => (reading ? Number(reading) * (sign ? -1 : 1) : []));
}

const DATE_OR_TIME = /^(\d{1,2}|\d{4})([-/. ]+\d{1,2}[-/. ]+\d{1,4}|[/:]\d{1,4})(?!\d|[-/. ]\d{3})/;

/** Each part of a date or a time must keep its value: a mask that takes only digits makes 11/22/027 of 1/12/2027. */
function compareParts(entered: string, held: string): Entered['match'] | undefined {
  const [wanted = [], got = []] = [entered, held].map((text) => text.match(/\d+/g) ?? []);
  const isDate = DATE_OR_TIME.test(entered.trim()) && (wanted.length <= 3 || entered.includes(':'));
  if (!isDate || got.length < 2) return undefined;
  const letters = (text: string) => fold(text).replace(/\d/g, '');
  const same = wanted.map(Number).join() === got.map(Number).join() && letters(entered) === letters(held);
  if (same) return 'reformatted';
  // A telephone number may look like a date, but its mask has neither a date's marks nor its short parts.
  return /[/:]/.test(entered + held) || got.filter(({ length }) => length < 3).length > 1
    ? 'different'
    : undefined;
}

/** A mask adds and drops punctuation, changes case, and may put a prefix or a unit round the text. */
export function compareText(entered: string, held: string): Entered['match'] {
  if (held === entered.replace(/\r\n?/g, '\n')) return 'same';
  const byParts = compareParts(entered, held);
  if (byParts) return byParts;
  const [wanted, got] = [amountsIn(entered), amountsIn(held)];
  if (/^-?[\d.,]+$/.test(entered.trim()) && wanted.length && got.length) {
    if (wanted.some((amount) => got.includes(amount))) return 'reformatted';
    // 12.50 must not pass for 1,250, nor 5 for 50.
    if (/[.,-]/.test(entered) || /^-?[\d.,]+$/.test(held.trim())) return 'different';
  }
  // A limit on the length may cut off only marks, as of C++.
  if (/\p{L}/u.test(held) && entered.startsWith(held) && entered.slice(held.length).trim())
    return 'different';
  const [core, all] = [fold(entered), fold(held)];
  if (core === all) return core || !entered.trim() || held.trim() ? 'reformatted' : 'different';
  // A fixed part of a mask, such as a country's code.
  const hasPrefix = core !== '' && all.endsWith(core) && /^\s*\+/.test(held) && all.length - core.length <= 3;
  return hasPrefix || (core === '' && /^[^\p{L}]*$/u.test(held) && /[_+]/.test(held))
    ? 'reformatted'
    : 'different';
}
