import { numberIn } from './columns.ts';
import { readTime } from './dates.ts';

const PLACEHOLDER =
  /\{\{\s*([A-Za-z_]\w*)(?:\.([^|{}]*[^|{}\s]))?\s*(?:\|\s*(\w+)\s*)?\}\}|\{\{\s*"\{\{"\s*\}\}/g;
const BRACES = '{{"{{"}}';

export const filters: Record<string, (value: string) => string> = {
  lower: (value) => value.toLowerCase(),
  upper: (value) => value.toUpperCase(),
  /** In a URL, a value that spans several segments keeps its slashes. */
  path: (value) => value,
  /** In a URL, a value that is itself a URL or an origin stays as it is. */
  raw: (value) => value,
  /** A date parameter as YYYY-MM-DD, whatever its `format`, or a time as HH:MM. */
  iso: (value) => readTime(value) ?? value,
  number(value) {
    const number = numberIn(value);
    if (number === undefined) throw new Error(`"${value.slice(0, 200)}" does not hold exactly one number.`);
    return number;
  },
};

export interface Use {
  name: string;
  /** A column of a row, as in `{{invoice.Due date}}`. */
  field?: string;
  filter?: string;
}

export type Lookup = (use: Use) => string;

export const placeholder = ({ name, field, filter }: Use): string =>
  `{{${name}${field ? `.${field}` : ''}${filter ? ` | ${filter}` : ''}}}`;

/** Text that is to stand for itself, though it may look like a placeholder. */
export const literal = (text: string): string => text.replaceAll('{{', BRACES);

export function usesIn(template: string): Use[] {
  return [...template.matchAll(PLACEHOLDER)].flatMap(([, name, field, filter]) =>
    name ? [{ name, field, filter }] : [],
  );
}

/** Whether it has a `{{` that begins no placeholder. */
export const isMalformed = (template: string): boolean => template.replace(PLACEHOLDER, '').includes('{{');

/** Values go in once: one that looks like a placeholder stays text. */
export function render(template: string, lookup: Lookup): string {
  return template.replace(PLACEHOLDER, (_, name?: string, field?: string, filter?: string) =>
    name ? lookup({ name, field, filter }) : '{{',
  );
}

/** Calls `visit` for every string in a JSON value, and gives the value with what it returned. */
export function mapStrings<T>(
  value: T,
  visit: (text: string, path: (string | number)[]) => string,
  path: (string | number)[] = [],
): T {
  if (typeof value === 'string') return visit(value, path) as T;
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, visit, [...path, index])) as T;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, mapStrings(item, visit, [...path, key])]);
  return Object.fromEntries(entries);
}

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
