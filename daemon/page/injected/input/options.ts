// Which option a caller's text means, in a native list or a drawn one.
import { collapse, labelOf } from '../dom/names.ts';

/** An option's label after its group's, which tells it from a namesake in another group. */
export function withGroup(option: Element, label: string): string {
  const group = option.closest('optgroup, [role=group]');
  return `${group ? (group.getAttribute('label') ?? labelOf(group)) : ''} > ${collapse(label)}`;
}

/** Where the labels have numbers, a number is meant as a label, and not as whichever option has that id. */
export const mayBeHiddenValue = (value: string, labels: string[]): boolean =>
  !/^[\d\s.,-]+$/.test(value) || !labels.some((label) => /\d/.test(label));
