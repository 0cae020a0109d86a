import { ConiferError } from '../contract/errors.ts';

/** About 5,000 tokens. */
export const PART_LENGTH = 20_000;

/** The nearest index at or before `index` that is not inside a surrogate pair. */
export function boundary(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, boundary(text, length))}…`;
}

export interface Part {
  text: string;
  next_part?: number;
}

/** Cuts at line ends, and inside a line only if that one line would take half of a part. */
export function split(text: string, length = PART_LENGTH): string[] {
  const parts: string[] = [];
  let start = 0;
  while (text.length - start > length) {
    const lineEnd = text.lastIndexOf('\n', start + length - 1) + 1;
    const end = lineEnd > start + length / 2 ? lineEnd : boundary(text, start + length);
    parts.push(text.slice(start, end));
    start = end;
  }
  return [...parts, text.slice(start)];
}

/** One part of a long text, ending with how to get the next from `tool`. */
export function partOf(text: string, tool: string, part = 1): Part {
  const parts = split(text.toWellFormed());
  const chosen = parts[part - 1];
  if (chosen === undefined)
    throw new ConiferError('invalid-field', `There is no part ${part}: the last is ${parts.length}.`);
  if (part === parts.length) return { text: chosen };
  const more = `[Cut after part ${part}. To read on, call ${tool} with part: ${part + 1}; or search with find.]`;
  return { text: `${chosen.trimEnd()}\n${more}`, next_part: part + 1 };
}
