import type { Secret, Secrets as SecretsRequest } from '../contract/agent.ts';
import { ConiferError } from '../contract/errors.ts';
import { spellings } from './spellings.ts';

const MAX_SECRETS = 64;
const MAX_BYTES = 32 * 1024;
const MAX_CONCEALED = 256;
const PLACEHOLDER = /\{\{secret:([A-Za-z_]\w*)\}\}/g;
const HIDDEN = '[hidden]';
const LABEL = /\{\{secret:\w+\}\}|\[hidden\]/g;

export const placeholder = (name: string): string => `{{secret:${name}}}`;
const nameIn = (label: string) => label.replace(PLACEHOLDER, '$1');

/** One session's secrets. They live in memory only, and everything else handles their placeholders. */
export class SessionSecrets {
  private named = new Map<string, Secret>();
  /** By value, also of secrets since replaced: a page may still show those. */
  private readonly masks = new Map<string, { label: string; patterns: RegExp[] }>();

  /** Adds secrets or replaces those of the same name: all of them, or none. */
  add(secrets: SecretsRequest = {}): void {
    const named = new Map(this.named);
    for (const [name, given] of Object.entries(secrets)) {
      const secret = typeof given === 'string' ? { value: given } : given;
      named.set(name, { ...secret, origins: secret.origins?.map((url) => new URL(url).origin) });
    }
    const bytes = Buffer.byteLength([...named].map(([name, { value }]) => name + value).join(''));
    if (named.size > MAX_SECRETS || bytes > MAX_BYTES) {
      const advice = 'Reuse a name, or use a new session.';
      throw new ConiferError('invalid-field', `A session holds at most 64 secrets and 32 KiB. ${advice}`);
    }
    for (const [name, { value }] of this.named)
      if (named.get(name)?.value !== value) this.mask(value, HIDDEN);
    for (const [name, { value }] of named) this.mask(value, placeholder(name));
    this.named = named;
  }

  /** Redacts a value that has no name and is never typed again, such as a password that a person entered. */
  conceal(value: string): void {
    if (!this.masks.has(value)) this.mask(value, HIDDEN);
  }

  /** Whether there is anything to redact. */
  get any(): boolean {
    return this.masks.size > 0;
  }

  /** What may be told about each: everything but its value. */
  list(): ({ name: string } & Omit<Secret, 'value'>)[] {
    return [...this.named].map(([name, { origins, shell }]) => ({ name, origins, shell }));
  }

  values(): ReadonlyMap<string, string> {
    return new Map([...this.named].map(([name, { value }]) => [name, value]));
  }

  allows(name: string, origin: string): boolean {
    return this.named.get(name)?.origins?.includes(origin) ?? true;
  }

  /** Those that the caller asked to have in the shell's file. */
  forShell(): Record<string, string> {
    const asked = [...this.named].filter(([, { shell }]) => shell);
    return Object.fromEntries(asked.map(([name, { value }]) => [name, value]));
  }

  /** Puts the values in, for text that is about to be typed into a frame of `origin`. */
  readonly reveal = (text: string, origin: string): string =>
    text.replace(PLACEHOLDER, (_, name: string) => {
      const secret = this.named.get(name);
      if (!secret)
        throw new ConiferError('invalid-field', `This session has no secret ${name}. Pass it in "secrets".`);
      if (!this.allows(name, origin)) {
        const allowed = secret.origins?.join(', ');
        throw new ConiferError('forbidden', `The secret ${name} is for ${allowed} only, not for ${origin}.`);
      }
      return secret.value;
    });

  /** Takes the values out, however they are spelled. Redacting twice changes nothing more. */
  readonly redact = (text: string): string => {
    if (!this.any) return text;
    const found = [...this.masks.values()].flatMap(({ label, patterns }) =>
      patterns.flatMap((pattern) => spans(text, pattern, label)),
    );
    if (!found.length) return text;
    // Labels stay whole, also when a secret is a word such as "secret".
    const labels = spans(text, LABEL).filter(
      ({ label }) => label === HIDDEN || this.named.has(nameIn(label)),
    );
    let redacted = '';
    let done = 0;
    for (const { start, end, label } of [...labels, ...found].sort(
      (a, b) => a.start - b.start || b.end - a.end,
    )) {
      if (end <= done) continue;
      // The pieces of a long secret share one label.
      if (start > done || !redacted.endsWith(label)) redacted += text.slice(done, start) + label;
      done = end;
    }
    return redacted + text.slice(done);
  };

  /** Redacts every string in a JSON value. */
  redactAll<T>(value: T): T {
    if (!this.any || value === undefined) return value;
    return JSON.parse(JSON.stringify(value), (_, part) =>
      typeof part === 'string' ? this.redact(part) : part,
    );
  }

  holds(text: string): boolean {
    return this.redact(text) !== text;
  }

  private mask(value: string, label: string): void {
    const patterns = this.masks.get(value)?.patterns ?? spellings(value);
    this.masks.delete(value);
    this.masks.set(value, { label, patterns });
    const hidden = [...this.masks].filter(([, mask]) => mask.label === HIDDEN);
    for (const [oldest] of hidden.slice(0, -MAX_CONCEALED)) this.masks.delete(oldest);
  }
}

function spans(text: string, pattern: RegExp, label?: string) {
  return [...text.matchAll(pattern)].map(({ index, 0: match }) => ({
    start: index,
    end: index + match.length,
    label: label ?? match,
  }));
}
