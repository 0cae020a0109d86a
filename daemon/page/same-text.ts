// Whether a field that shows one text has taken another. Both the daemon and its script in the page use this.
import type { Entered } from './script-types.ts';

const fold = (text: string) =>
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

/** A mask adds and drops punctuation, changes case, and may put a prefix or a unit round the text. */
export function compareText(entered: string, held: string): Entered['match'] {
  if (held === entered.replace(/\r\n?/g, '\n')) return 'same';
  const [wanted, got] = [amountsIn(entered), amountsIn(held)];
  if (/^-?[\d.,]+$/.test(entered.trim()) && wanted.length && got.length) {
    if (wanted.some((amount) => got.includes(amount))) return 'reformatted';
    // 12.50 must not pass for 1,250, nor 5 for 50.
    if (/[.,-]/.test(entered) || /^-?[\d.,]+$/.test(held.trim())) return 'different';
  }
  const [core, all] = [fold(entered), fold(held)];
  if (core === all) return core || !entered.trim() || held.trim() ? 'reformatted' : 'different';
  // A fixed part of a mask, such as a country's code.
  const hasPrefix = core !== '' && all.endsWith(core) && /^\s*\+/.test(held) && all.length - core.length <= 3;
  return hasPrefix || (core === '' && /^[^\p{L}]*$/u.test(held) && /[_+]/.test(held))
    ? 'reformatted'
    : 'different';
}
