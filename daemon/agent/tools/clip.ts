import { boundary } from '../../page/text-parts.ts';

/** The most text that one call of the shell and file tools returns. */
export const MAX_CHARACTERS = 20_000;

/** Keeps the two ends of a long text. `advice` says how to read the rest. */
export function clip(text: string, advice: string, length = MAX_CHARACTERS): string {
  if (text.length <= length) return text;
  const head = boundary(text, Math.floor(length / 2));
  const tail = boundary(text, text.length - head);
  return `${text.slice(0, head)}\n[${tail - head} characters are left out here. ${advice}]\n${text.slice(tail)}`;
}
