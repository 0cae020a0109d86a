import { MAX_ITEMS, type Param, type ParamValue } from '../../contract/skill-steps.ts';
import { ISO_DATE, readDate, readTime } from './dates.ts';

/** A list may be written with commas, as a command line or a form's field has to. */
export const itemsOf = (given: ParamValue): string[] =>
  Array.isArray(given) ? given : `${given}`.split(',').flatMap((item) => item.trim() || []);

export const flagIn = (text: string): boolean | undefined =>
  /^(true|yes)$/i.test(text) || (/^(false|no)$/i.test(text) ? false : undefined);

/** The value as text (a date as YYYY-MM-DD), or what is wrong with it. */
export function checkValue(param: Param, given: ParamValue): { value?: string; problem?: string } {
  const { type, choices } = param;
  if (Array.isArray(given) && type !== 'list') return { problem: 'must be one value, not a list' };
  const items = type === 'list' ? itemsOf(given) : [String(given)];
  if (choices && !items.every((item) => choices.includes(item)))
    return { problem: `must be one of ${choices.join(', ')}` };
  const value = items.join(', ');
  switch (type) {
    case 'list':
      return items.length > MAX_ITEMS ? { problem: `may have ${MAX_ITEMS} items at most` } : { value };
    case 'string':
    case 'file':
      return { value };
    case 'number':
      return /^-?\d+(\.\d+)?$/.test(value) ? { value } : { problem: 'must be a number, like 12 or 0.5' };
    case 'boolean':
      return flagIn(value) === undefined
        ? { problem: 'must be true or false' }
        : { value: `${flagIn(value)}` };
    case 'time':
      return readTime(value) ? { value } : { problem: 'must be a time, like 21:37 or 9:37 PM' };
    case 'date': {
      const formats = [...new Set([param.format ?? ISO_DATE, ISO_DATE])];
      const iso = formats.map((format) => readDate(value, format)).find(Boolean);
      return iso ? { value: iso } : { problem: `must be a date written ${formats.join(' or ')}` };
    }
  }
}
