// Lines as a model reads them. The page's words are always quoted, so they can't pass for a control.
import type { PageElement } from '../../contract/page.ts';
import type { Line } from '../script-types.ts';
import { clip } from '../text-parts.ts';

const LONGEST_NAME = 120;
const LONGEST_VALUE = 300;
const MOST_OPTIONS = 25;
/** Roles whose name is content that no other line repeats. */
const PROSE = new Set(['text', 'row', 'listitem', 'heading', 'alert', 'status', 'tooltip']);

export interface Style {
  redact(text: string): string;
  /** URLs of this origin are shortened to their path. */
  origin: string;
  /** Show every link's URL, not only those of links without a name. */
  urls?: boolean;
  /** For a message: prose is cut like a name. */
  brief?: boolean;
  everyOption?: boolean;
}

export function elementOf({ ref = '', role, name }: Line, { redact }: Style): PageElement {
  return { ref, role, name: clip(redact(name), LONGEST_NAME) };
}

export function render(line: Line, style: Style): string {
  const quote = (text: string, length: number) => JSON.stringify(clip(style.redact(text), length));
  const { role, name, ref, state, value, problem, url, options, hint, row } = line;
  const words = role === 'text' && !ref ? [] : [role];
  if (name)
    words.push(quote(name, PROSE.has(role) && !style.brief ? Number.POSITIVE_INFINITY : LONGEST_NAME));
  if (ref) words.push(`[ref=${ref}]`);
  if (state) words.push(`(${state})`);
  if (value) words.push('=', quote(value, LONGEST_VALUE));
  if (options) {
    const shown = style.everyOption ? options : options.slice(0, MOST_OPTIONS);
    const more = shown.length < options.length ? ` and ${options.length - shown.length} more` : '';
    words.push(`of ${shown.map((option) => quote(option, LONGEST_NAME)).join(',')}${more}`);
  }
  if (problem) words.push(`invalid: ${quote(problem, LONGEST_VALUE)}`);
  if (url && (style.urls || !name)) {
    const short = url.startsWith(`${style.origin}/`) ? url.slice(style.origin.length) : url;
    words.push('->', quote(short, style.urls ? 2000 : 80));
  } else if (hint) words.push(`hint=${quote(hint, 60)}`);
  if (row && row !== name) words.push(`in the row ${quote(row, 60)}`);
  return words.join(' ');
}

export function renderAll(lines: Line[], style: Style): string[] {
  return lines.map((line) => ' '.repeat(line.depth) + render(line, style));
}

/** An element, for a sentence. */
export function mention({ role, name, ref }: PageElement): string {
  return [role, name && JSON.stringify(name), `[ref=${ref}]`].filter(Boolean).join(' ');
}
