import { isDateType } from '../../contract/conditions.ts';
import type { Condition } from '../../contract/skill-steps.ts';
import { readCell } from './columns.ts';
import { escapeRegExp } from './template.ts';

export type Row = Record<string, string | number | null>;

/** A cell that is not of its column's type, or a value that can't be compared with it. */
export class UnfitValue extends Error {}

const plain = (text: string) => text.normalize().replace(/\s+/g, ' ').trim().toLowerCase();

export function typedRow(row: Record<string, string>, types: Record<string, string>): Row {
  const typed = Object.entries(types).map(([name, type]) => {
    const value = row[name]?.trim() || type === 'string' ? readCell(row[name] ?? '', type) : null;
    if (value === undefined)
      throw new UnfitValue(`The column "${name}" holds "${row[name]}", which is no ${type}.`);
    return [name, value];
  });
  return { ...row, ...Object.fromEntries(typed) };
}

/** `value` is the condition's own, with nothing left to fill in. Letter case doesn't count. */
export function meets(row: Row, { column, test, value }: Condition, types: Record<string, string>): boolean {
  const cells = (column === undefined ? Object.values(row) : [row[column]]).map((cell) =>
    plain(`${cell ?? ''}`),
  );
  const wanted = plain(value);
  if (test === 'has_word' || test === 'contains' || test === 'lacks') {
    // Every text contains nothing, and a blank must not mean every row.
    if (!wanted) throw new UnfitValue('The text that the rows are tested for is blank.');
    // Some scripts put no blanks between words.
    const edge =
      test === 'has_word'
        ? '[[\\p{L}\\p{N}]--[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]]'
        : '[]';
    const pattern = new RegExp(`(?<!${edge})${escapeRegExp(wanted)}(?!${edge})`, 'v');
    return cells.some((cell) => pattern.test(cell)) !== (test === 'lacks');
  }
  const type = types[column ?? ''] ?? 'string';
  const isEquality = test === 'is' || test === 'is_not';
  if (isEquality && (type === 'string' || !wanted)) return cells.includes(wanted) === (test === 'is');
  if (type === 'string')
    throw new UnfitValue(`The column "${column}" holds no numbers or dates, so it has no order.`);
  const kind = isDateType(type) ? 'date' : 'number';
  const [cell = null, limit] = [row[column ?? ''], readCell(value, kind) ?? readCell(value, type)];
  if (limit === undefined)
    throw new UnfitValue(`"${value}" is no ${kind}, which the column "${column}" holds.`);
  if (cell === null) return test === 'is_not';
  const results = { is: cell === limit, is_not: cell !== limit, above: cell > limit, below: cell < limit };
  return { ...results, at_least: !results.below, at_most: !results.above }[test];
}
