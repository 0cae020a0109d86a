// What a page shows after a commit, beside what it showed in the example. It can only make a result more cautious.
import type { PageMessage } from '../../contract/handoffs.ts';
import type { Commit } from '../../contract/skill-checks.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { escapeRegExp, type Lookup, render } from '../format/template.ts';
import { askPage, type Held, stateOf } from './outcome-script.ts';
import { isShortened } from './read-back.ts';
import { sameValue } from './same-value.ts';
import type { PageState } from './script-types.ts';

const MARKS = '[^\\p{L}\\p{N}]*';
/** A longer one was cut, and ends in a wildcard. */
const LONG_PATTERN = 100;
const MOST_QUOTED = 6;

/** After a number, the words' endings follow it: "1 post moved", "2 posts moved". */
const anyEnding = (source: string) =>
  source.replace(/\p{L}{4,}/gu, (word) => `(?:${word.slice(0, -1)}\\p{L}{0,3}|${word.slice(0, -3)}y)`);

function sourceOf(pattern: string, lookup: Lookup, text: string): string {
  const counts = pattern.includes('*') && /(^|\s)[1-9]\d* \p{L}/u.test(text);
  // A wildcard stands for a name or a number, and not for another sentence.
  const words = (piece: string, index: number) => {
    const source = escapeRegExp(render(piece, lookup).replace(/\s+/g, ' '));
    return counts && index > 0 ? anyEnding(source) : source;
  };
  return pattern
    .trim()
    .split('*')
    .map(words)
    .join(pattern.length > LONG_PATTERN ? '.*' : '(?:(?![?!] ).)*');
}

/** A text that stands on every page may count something, or tell the time. */
export const withoutNumbers = (text: string): string => text.replace(/\d+/g, '');

export const fitsWhole = (text: string, pattern: string, lookup: Lookup): boolean =>
  new RegExp(`^${MARKS}${sourceOf(pattern, lookup, text)}${MARKS}$`, 'iu').test(text.replace(/\s+/g, ' '));

/** The pattern must be a sentence of its own: "Not saved" is not "Saved", in any language. Nor is "0 saved". */
function confirms(text: string, pattern: string, lookup: Lookup): boolean {
  if (pattern.startsWith('*') && /^\W*0 \p{L}/u.test(text)) return false;
  return new RegExp(
    `(^|[.!?] )${MARKS}${sourceOf(pattern, lookup, text)}(${MARKS}$|(?<=[.!?]) |[.!?] )`,
    'iu',
  ).test(text);
}

export class PageSigns {
  private readonly since = Date.now();
  private readonly messages = new Map<string, PageMessage>();
  private before?: PageState;
  private now?: PageState;
  private documents = 0;

  constructor(
    private readonly tab: Tab,
    private readonly commit: Commit,
    private readonly lookup: Lookup,
    private readonly element?: Held,
  ) {}

  get hasAny(): boolean {
    return Boolean(this.commit.message ?? this.commit.shows ?? this.commit.closes);
  }

  get asksForSignIn(): boolean {
    return this.now?.asksForSignIn === true && this.before?.asksForSignIn === false;
  }

  /** A new page has the form again, as it was filled in. */
  get isFormAgain(): boolean {
    return this.tab.documents !== this.documents && this.now?.isFormAgain === true;
  }

  /** Alerts and invalid fields that the example lacked. */
  get objections(): string[] {
    const { message, ignore = [] } = this.commit;
    const isKnown = (text: string) =>
      (message && confirms(text, message, this.lookup)) ||
      ignore.some((pattern) => fitsWhole(text, pattern, this.lookup));
    const alerts = [...this.messages.values()].filter(({ kind, text }) => kind === 'alert' && !isKnown(text));
    const invalid = this.now?.invalid.filter((name) => !this.before?.invalid.includes(name)) ?? [];
    return [
      ...alerts.map(({ text }) => text),
      ...invalid.map((name) => `${name || 'A field'} is marked as invalid.`),
    ];
  }

  /** What the page has said, for a stop to quote. */
  get words(): string {
    const all = [...this.messages.values()];
    const live = all.filter(({ kind }) => kind !== 'text');
    const likeliest = live.length ? live : all.slice(0, MOST_QUOTED);
    return this.objections.join(' ') || this.now?.lead || likeliest.map(({ text }) => text).join(' ');
  }

  /** Call it before the input. What a page with a form says already is no news when that form comes back. */
  async begin(known?: PageState): Promise<void> {
    this.documents = this.tab.documents;
    this.before = known ?? (await stateOf(this.tab, 0));
  }

  async look(): Promise<void> {
    const values = [this.values(this.commit.shows), this.values(this.sentValues)].flat();
    this.now = await stateOf(this.tab, this.since, values, this.element);
    const isNewPage = this.tab.documents !== this.documents;
    // The question that the step answers may be an alert, and changes as it fades.
    const isOld = (old: PageMessage, text: string) =>
      isNewPage
        ? withoutNumbers(old.text) === withoutNumbers(text)
        : old.kind === 'alert' && old.text === text;
    const isStanding = (text: string) =>
      this.before?.messages.some((old) => isOld(old, text)) &&
      !confirms(text, this.commit.message ?? '\0', this.lookup);
    for (const message of this.now?.messages ?? [])
      if (!isStanding(message.text)) this.messages.set(message.text, message);
  }

  /** What the page still lacks of what the example's had. */
  async missing(): Promise<string | undefined> {
    const { commit, now, lookup, tab } = this;
    if (commit.quiet && this.messages.size) return 'the page said something, and in the example it did not';
    if (!this.hasAny || tab.dialog || tab.ended) return undefined;
    if (!now) return 'the next page has not loaded';
    const { message } = commit;
    if (message && ![...this.messages.keys()].some((text) => confirms(text, message, lookup)))
      return `the page did not say "${message}"`;
    if (commit.closes && (now.stillThere || now.holdsValues)) return 'the form is still open';
    const unseen = this.values(commit.shows).filter((value) => !now.shown.includes(value));
    const [page] = (unseen.length && (await askPage(tab.main, 'records'))?.records) || [];
    const isShown = (wanted: string) =>
      page?.fields.some(
        ({ name, value: held }) =>
          !name.startsWith('field ') && (sameValue(wanted, held, true) || isShortened({ wanted, held })),
      );
    const lost = unseen.find((value) => !isShown(value));
    return lost && `the page does not show ${JSON.stringify(lost)}, as it showed the example's value`;
  }

  private get sentValues(): string[] {
    const { sends = [], fields = {} } = this.commit;
    return [...sends, ...Object.values(fields).filter((expected) => typeof expected === 'string')];
  }

  private values(templates: string[] = []): string[] {
    return templates
      .map((template) => render(template, this.lookup))
      .filter((value) => value.trim().length > 2);
  }
}
