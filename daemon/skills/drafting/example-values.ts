import type { Param, ParamValue } from '../../contract/skill-steps.ts';
import { numberIn, readCell, typesFitting } from '../format/columns.ts';
import { formatsOf, ISO_DATE, readDate, readTime } from '../format/dates.ts';
import { flagIn } from '../format/param-values.ts';
import { escapeRegExp, literal, placeholder, type Use } from '../format/template.ts';

const WORD_EDGE = '[\\p{L}\\p{N}]';

/** A text's letters and digits, in lower case. */
export const gist = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether a name such as `due_date` and a label such as "Due date:" seem to be about one thing. */
export function resembles(name: string, label: string | undefined): boolean {
  const [a, b] = [gist(name), gist(label ?? '')];
  return a !== '' && b !== '' && (a.includes(b) || b.includes(a));
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export interface Search {
  /** Which values may match a whole text, and which a part of one. */
  whole?(value: string): boolean;
  part?(value: string): boolean;
  /** Settles which of two names with one value is meant. */
  label?: string;
}

/** The named values of the example, and of what was read in it. It puts placeholders where they occur. */
export class ExampleValues {
  /** The values that were found somewhere, which makes them parameters. */
  readonly params: Record<string, Param> = {};
  readonly warnings = new Set<string>();
  /** What the site called the example's record. Another run's has other names, though they may look like words. */
  readonly siteNames = new Set<string>();
  private readonly values: Map<string, string>;
  private readonly outputs = new Set<string>();
  private readonly used = new Set<string>();

  constructor(private readonly given: Record<string, ParamValue>) {
    this.values = new Map(Object.entries(given).map(([name, value]) => [name, String(value)]));
  }

  unused(): string[] {
    return [...this.values.keys()].filter((name) => !this.used.has(name) && !this.outputs.has(name));
  }

  valueOf(name: string): string | undefined {
    return this.values.get(name);
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  /** The value was a secret, which must not be looked for or kept. */
  forget(name: string): void {
    this.values.delete(name);
  }

  /** From here on, this value stands for what was read. */
  addOutput(name: string, value: string): void {
    this.values.set(name, value);
    this.outputs.add(name);
  }

  /** Whether the text holds one of the values in any spelling, as a slug or an id may. */
  echoes(text: string): boolean {
    if (this.siteNames.has(text)) return true;
    return [...this.values.values()].some((value) => gist(value) && gist(text).includes(gist(value)));
  }

  /** The text as a template, or undefined if no value occurs in it. */
  find(text: string, { whole = () => true, part = () => true, label }: Search = {}): string | undefined {
    for (const filter of [undefined, 'lower', 'upper'] as const) {
      const spell = (value: string) =>
        filter ? value[filter === 'lower' ? 'toLowerCase' : 'toUpperCase']() : value;
      const name = this.nameOf((value) => spell(value).trim() === text.trim() && whole(value), label);
      if (name) return this.use({ name, filter });
    }
    return this.replace(text, part, WORD_EDGE, literal);
  }

  /** Like `find`, for text that is only compared: there, letter case need not agree. */
  findShown(text: string, search: Search): string | undefined {
    const sameLetters = (value: string) =>
      value.toLowerCase() === text.toLowerCase() && (search.whole?.(value) ?? true);
    const name = this.nameOf(sameLetters);
    return this.find(text, search) ?? (name && this.use({ name }));
  }

  /** A native date field holds YYYY-MM-DD, however the example wrote the date. */
  findDate(iso: string): string | undefined {
    const name = readDate(iso, ISO_DATE) && this.nameOf((value) => formatsOf(value, iso).length > 0);
    if (!name) return undefined;
    const template = this.use({ name, filter: 'iso' });
    if (this.outputs.has(name)) return this.use({ name });
    const [format, other] = formatsOf(this.values.get(name) ?? '', iso);
    this.params[name] = {
      ...this.params[name],
      type: 'date',
      format: format === ISO_DATE ? undefined : format,
    };
    if (other)
      this.warnings.add(`"${name}" is taken to be written ${format}. If it is ${other}, change its format.`);
    return template;
  }

  /** A date that was typed as the site writes it. Its parameter gets that format. */
  findWrittenDate(text: string): string | undefined {
    const [type, other] = typesFitting([text]).filter((each) => !each.startsWith('number'));
    const iso = type && !other && /^[\d./-]+$/.test(text) && String(readCell(text, type));
    const name = iso && this.nameOf((value) => value === text || value === iso);
    if (!iso || !name || this.outputs.has(name)) return undefined;
    const [format] = formatsOf(text, iso);
    const known = this.params[name];
    if (known && (known.type !== 'date' || (known.format ?? ISO_DATE) !== format)) return undefined;
    const template = this.use({ name });
    this.amend(template, { type: 'date', format: format === ISO_DATE ? undefined : format });
    return template;
  }

  /** The number in a text that was read, such as 1234.50 of "Total: $1,234.50". */
  findNumberRead(text: string): string | undefined {
    const isIn = (name: string) => Number(numberIn(this.values.get(name) ?? '')) === Number(text);
    const name = /^-?\d+(\.\d+)?$/.test(text) ? [...this.outputs].findLast(isIn) : undefined;
    return name && this.use({ name, filter: 'number' });
  }

  /** The output of which this text is a part. */
  readAround(text: string): string | undefined {
    return [...this.outputs].find((name) => text.length > 2 && this.values.get(name)?.includes(text));
  }

  /** A value by the name that the teacher gave it. */
  named(name: string): string {
    return this.use({ name });
  }

  /** Says more of the parameter that is the whole of this template. */
  amend(template: string, more: Partial<Param>): void {
    const name = /^\{\{(\w+)\}\}$/.exec(template)?.[1] ?? '';
    if (this.params[name]) this.params[name] = { ...this.params[name], ...more };
  }

  namesOf(value: string): string[] {
    return [...this.values].flatMap(([name, each]) => (each === value ? name : []));
  }

  findTime(time: string): string | undefined {
    const name = this.nameOf((value) => readTime(value) === time);
    const template = name && this.use({ name, filter: 'iso' });
    if (name && this.params[name]) this.params[name].type = 'time';
    return template;
  }

  /** A value such as "3rd", or a number whose name says that it is a place in a list. */
  findPlace(index: number): string | undefined {
    const name = this.unused().find((each) => {
      const [, number, suffix] = /^(\d+)(st|nd|rd|th)?$/.exec(this.values.get(each) ?? '') ?? [];
      return Number(number) === index && (suffix || /position|place|index|nth|rank|ordinal/i.test(each));
    });
    return name && this.use({ name });
  }

  /** The name of a value that has no other use and is this number. */
  findCount(count: number): string | undefined {
    const name = this.unused().find((each) => this.values.get(each) === String(count));
    if (!name) return undefined;
    this.use({ name });
    this.params[name] = { type: 'number', example: count };
    return name;
  }

  /** Whether a word of the page's is one of a value's, or holds a whole value. */
  sharesWord(word: string): boolean {
    if (this.siteNames.has(word)) return true;
    const own = gist(word);
    const isPartOf = (value: string) =>
      value.split(/[\s/]+/).some((part) => gist(part) === own) ||
      (gist(value).length > 2 && own.includes(gist(value)));
    return own.length > 2 && [...this.values.values()].some(isPartOf);
  }

  /** `labels` are the box's. One box and one such value belong together, whatever their names. */
  findFlag(labels: (string | undefined)[], checked: boolean, isOnlyBox: boolean): string | undefined {
    const flags = [...this.values].filter(
      ([name, value]) => !this.outputs.has(name) && flagIn(value) !== undefined,
    );
    const isMeant = (name: string) =>
      labels.some((label) => resembles(name, label)) ||
      (isOnlyBox && flags.length === 1 && !this.used.has(name));
    const [name] = flags.find(([each, value]) => flagIn(value) === checked && isMeant(each)) ?? [];
    const template = name && this.use({ name });
    if (template) this.amend(template, { type: 'boolean', example: checked });
    return template;
  }

  /** The URL as a template. `trusted` says which values are not there by chance, after the words `before` them. */
  findInUrl(url: string, trusted: (value: string, before: string) => boolean): string {
    const base = this.nameOf(
      (value) => /^https?:\/\/./.test(value) && `${url}/`.startsWith(value.replace(/\/?$/, '/')),
    );
    const head = base ? (this.values.get(base) ?? '') : (/^\w+:\/\/[^/?#]*/.exec(url)?.[0] ?? '');
    const [, path = '', query = '', fragment = ''] =
      /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(url.slice(head.length)) ?? [];
    const inPath = (written: string) => {
      const text = decoded(written);
      const fits = (value: string) =>
        trusted(value, /([^/]+)\/[^/]*$/.exec(text.split(value)[0] ?? '')?.[1] ?? '');
      return (
        this.replace(text, fits, '[^/#]', encodeURI, true) ??
        this.replace(text, (value) => fits(value) && !this.isUsed(value), WORD_EDGE, encodeURI, true) ??
        literal(written)
      );
    };
    const inQuery = query.replace(/([^?&=]*)=([^&]+)/g, (_, key: string, text: string) => {
      const fits = (value: string) => trusted(value, `${key}=`);
      return `${key}=${this.replace(decoded(text.replaceAll('+', ' ')), fits, WORD_EDGE, encodeURIComponent) ?? literal(text)}`;
    });
    return (
      (base ? this.use({ name: base, filter: 'raw' }) : head) + inPath(path) + inQuery + inPath(fragment)
    );
  }

  isUsed(value: string): boolean {
    return [...this.used].some((name) => this.values.get(name) === value);
  }

  /** Replaces each value that has no `edge` character next to it. Longer values go first. */
  private replace(
    text: string,
    allowed: (value: string) => boolean,
    edge: string,
    keep: (rest: string) => string,
    inPath = false,
  ) {
    const values = [...this.values.values()].filter(
      (value) => value.trim() && allowed(value) && text.includes(value),
    );
    const options = values.toSorted((a, b) => b.length - a.length).map(escapeRegExp);
    const pieces = values.length
      ? text.split(new RegExp(`(?<!${edge})(${options.join('|')})(?!${edge})`, 'u'))
      : [];
    if (pieces.length < 2) return undefined;
    const fill = (piece: string) => {
      const name = this.nameOf((value) => value === piece) ?? '';
      return this.use({ name, filter: inPath && piece.includes('/') ? 'path' : undefined });
    };
    return pieces.map((piece, index) => (index % 2 ? fill(piece) : keep(piece))).join('');
  }

  private nameOf(test: (value: string) => boolean, label?: string): string | undefined {
    const names = [...this.values].flatMap(([name, value]) => (value.trim() && test(value) ? [name] : []));
    const rivals = names.filter((name) => !this.outputs.has(name));
    if (rivals.length > 1)
      this.warnings.add(
        `${rivals.join(' and ')} had one value in the example. Check that each is used where it belongs.`,
      );
    return (
      names.find((name) => resembles(name, label)) ??
      rivals.find((name) => !this.used.has(name)) ??
      rivals[0] ??
      names.at(-1)
    );
  }

  private use(use: Use): string {
    const example = this.given[use.name];
    this.used.add(use.name);
    if (example !== undefined && !this.outputs.has(use.name))
      this.params[use.name] ??= {
        type: Array.isArray(example) ? 'list' : (typeof example as Param['type']),
        example,
      };
    return placeholder(use);
  }
}
