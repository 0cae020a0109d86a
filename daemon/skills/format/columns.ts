import { ISO_DATE, readDate } from './dates.ts';

/** A cell's text as its column's type: a number, or a date as YYYY-MM-DD. Undefined if it is not one. */
export function readCell(text: string, type: string): string | number | undefined {
  if (type === 'string') return text;
  if (!type.startsWith('number')) return readDate(text.trim(), type === 'date' ? ISO_DATE : type);
  const [group, point] = type === 'number' ? [',', '.'] : ['.', ','];
  // A currency may stand on either side. A unit such as k or M would change the value.
  const bare = text
    .replace(/\p{Sc}|\b[A-Z]{3}\b|%|[\s']/gu, '')
    .replace(/^\((.*)\)$/, '-$1')
    .replace('−', '-');
  const shape = new RegExp(`^[-+]?(\\d{1,3}([${group}]\\d{3})+|\\d+)([${point}]\\d+)?$`);
  return shape.test(bare) ? Number(bare.replaceAll(group, '').replace(point, '.')) : undefined;
}
