import type { WireRequest } from '../../browser/wire/entries.ts';
import type { PageMessage } from '../../contract/handoffs.ts';
import type { Commit } from '../../contract/skill-steps.ts';
import type { Frame } from '../../page/tabs/frame.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { clip } from '../../page/text-parts.ts';
import { Progress } from '../../util/progress.ts';
import { escapeRegExp, type Lookup, render } from '../format/template.ts';
import { Stop } from '../replay/stop.ts';
import { fitsPattern } from '../replay/url-patterns.ts';
import { newMessages, stateOf, type TabState } from './outcome-script.ts';
import { carries, changesAmong, isTelling, statusClass } from './requests.ts';

const LOOK_EVERY_MS = 25;
/** How long a page may take to put a refusal into words. */
const WORDS_MS = 600;
const GRACE_MS = 10_000;

/** What became of a step's input. `refused`: the site said no, so it holds nothing of it. */
export type Fate = 'nothing' | 'taken' | 'confirmed' | 'refused' | 'unknown';

export interface Expectation {
  /** Absent for a step of which nothing was recorded. Only plain signs of failure stop that. */
  commit?: Commit;
  /** It looks as if it sends a form, so the page's messages are read. */
  sends: boolean;
  entered: string[];
  element?: { frame: Frame; ref: string };
  /** The skill signs in itself, so a password field is no surprise. */
  signsIn: boolean;
  lookup: Lookup;
}

/** The pattern must begin a sentence: "Not saved" is not "Saved", in any language. An error has to be all of it. */
function fitsWords({ text, kind }: PageMessage, pattern: string, lookup: Lookup): boolean {
  const words = (piece: string) => escapeRegExp(render(piece, lookup).replace(/\s+/g, ' '));
  const source = pattern.split('*').map(words).join('.*');
  const marks = '[^\\p{L}\\p{N}]*';
  const anchored = kind === 'error' ? `^${marks}${source}${marks}$` : `(^|[.!?] )${marks}${source}`;
  return new RegExp(anchored, 'iu').test(text);
}

/** A count of nothing fits the example's "* saved" too. */
const isOfNothing = ({ text }: PageMessage) => /^\W*0 \p{L}/u.test(text);

/** Watches what the site makes of one step. It is begun before the input is sent. */
export class SiteAnswer {
  fate: Fate = 'nothing';
  private readonly after: number;
  private readonly pageUrl: string;
  private before?: TabState;
  private now?: TabState;
  private confirmation = false;
  private errors: string[] = [];

  private constructor(
    private readonly tab: Tab,
    private readonly expected: Expectation,
  ) {
    this.after = tab.requests.at(-1)?.seq ?? 0;
    this.pageUrl = tab.url;
  }

  static async begin(tab: Tab, expected: Expectation): Promise<SiteAnswer> {
    const answer = new SiteAnswer(tab, expected);
    if (expected.commit || expected.sends) answer.before = await stateOf(tab, []);
    return answer;
  }

  /** For when the step ended otherwise, perhaps after its input. */
  abandon(inputSent: boolean): void {
    if (this.request() || (inputSent && this.expected.commit)) this.fate = 'unknown';
  }

  /** Resolves once the site has taken the step, and throws a stop if it hasn't. */
  async wait(timeoutMs: number, signal: AbortSignal): Promise<void> {
    const { commit, sends } = this.expected;
    if (!commit && !sends && !this.request()) return;
    this.fate = 'unknown';
    await Progress.run({ timeoutMs, signal, graceMs: GRACE_MS }, async (progress) => {
      for (;;) {
        await this.look();
        await this.throwIfRefused(progress);
        const missing = this.missing();
        if (!missing) break;
        if (!progress.remainingMs)
          throw new Stop('unconfirmed', `The site did not confirm the step: ${missing}.${this.words()}`);
        await progress.until(() => false, [], LOOK_EVERY_MS);
      }
    });
    const hasEvidence = commit && (commit.request || commit.message || commit.shows);
    this.fate = hasEvidence ? 'confirmed' : commit || this.request() ? 'taken' : 'nothing';
  }

  private get made(): WireRequest[] {
    return this.tab.requests.filter(({ seq }) => seq > this.after);
  }

  private values(templates: string[] = []): string[] {
    return templates
      .map((template) => render(template, this.expected.lookup))
      .filter((value) => value.trim());
  }

  private request(): WireRequest | undefined {
    const { commit, entered, lookup, sends } = this.expected;
    if (!commit?.request) {
      // Without a recording, a request counts only if there is a reason to take it for this step's own.
      const isOwn = (request: WireRequest) =>
        commit ||
        sends ||
        request.type === 'Document' ||
        request.method !== 'POST' ||
        (request.status !== undefined && request.status < 400) ||
        entered.filter(isTelling).some((value) => carries(request, value));
      return changesAmong(this.made, this.pageUrl, entered).find(isOwn);
    }
    const [method, path = ''] = commit.request.split(' ');
    const values = this.values(commit.sends);
    const carriesAll = (request: WireRequest) =>
      values.length > 0 && values.every((value) => carries(request, value));
    const alike = this.made.filter((request) => request.method === method);
    const fitting = alike.filter(({ url }) => fitsPattern(url, path, lookup));
    // A value can change a path's shape.
    return (
      fitting.find(carriesAll) ??
      changesAmong(fitting, this.pageUrl, values)[0] ??
      fitting[0] ??
      alike.find(carriesAll)
    );
  }

  private async look(): Promise<void> {
    const { commit, sends, element, lookup } = this.expected;
    if (!commit && !sends) return;
    this.now = await stateOf(
      this.tab,
      this.values(commit?.shows),
      element,
      this.values(commit?.sends).filter(isTelling),
    );
    const moved = URL.parse(this.tab.url)?.pathname !== URL.parse(this.pageUrl)?.pathname;
    for (const message of this.now ? newMessages(this.before, this.now) : []) {
      const { text, kind, doubtful } = message;
      if (commit?.message && fitsWords(message, commit.message, lookup))
        this.confirmation ||= !(commit.message.startsWith('*') && isOfNothing(message));
      else if (commit?.ignore?.some((pattern) => fitsWords(message, pattern, lookup)) || (doubtful && moved))
        continue;
      else if (kind === 'error' || (kind === 'alert' && commit && !moved))
        this.errors = [...new Set([...this.errors, text])];
    }
  }

  private async throwIfRefused(progress: Progress): Promise<void> {
    const { commit, signsIn } = this.expected;
    const request = this.request();
    const { status = 0, failure } = request ?? {};
    if (
      this.now?.asksForPassword &&
      this.before &&
      !this.before.asksForPassword &&
      !signsIn &&
      (request || commit)
    ) {
      this.fate = status === 401 || status === 403 ? 'refused' : 'unknown';
      throw new Stop('signed_out', `The site asks for a sign-in, at ${this.tab.url}.`);
    }
    const differs =
      status >= 400 || (status > 0 && commit?.status !== undefined && statusClass(status) !== commit.status);
    const broke = !status && failure !== undefined;
    if (!differs && !broke && !(this.errors.length && (!request || status))) return;
    for (
      const until = Date.now() + WORDS_MS;
      !this.errors.length && !this.now?.lead && Date.now() < until;
      await progress.sleep(LOOK_EVERY_MS * 2)
    )
      await this.look();
    this.fate = this.holdsNothing(request) ? 'refused' : 'unknown';
    if (status === 401)
      throw new Stop(
        'signed_out',
        `The site asks for a sign-in: it answered ${describe(request)}.${this.words()}`,
      );
    if (broke || status >= 500)
      throw new Stop('unconfirmed', `The site failed: it answered ${describe(request)}.${this.words()}`);
    throw new Stop(
      'refused',
      `The site refused the step${differs ? `: it answered ${describe(request)}` : ''}.${this.words()}`,
    );
  }

  /** Only client errors, or a form that never left the page, show that. The recording may have marked the wrong request. */
  private holdsNothing(request: WireRequest | undefined): boolean {
    const values = this.expected.entered.filter(isTelling);
    const mayHold = (other: WireRequest) =>
      !request || !values.length || values.some((value) => carries(other, value));
    const suspects = changesAmong(this.made, this.pageUrl, values).filter(mayHold);
    return [...suspects, ...(request ? [request] : [])].every(
      ({ status }) => statusClass(status) === '4xx' && status !== 408,
    );
  }

  /** What the step still lacks of what the example had. */
  private missing(): string | undefined {
    const { commit, sends, element } = this.expected;
    const request = this.request();
    if (commit?.request && !request) return `the page sent no ${commit.request}`;
    if (request && !request.status) return `its server has not answered ${describe(request)}`;
    if (this.tab.dialog || this.tab.ended) return undefined;
    if ((commit || sends) && !this.now) return 'the next page has not loaded';
    const lost =
      request?.body !== undefined && this.values(commit?.sends).find((value) => !carries(request, value));
    if (lost) return `what the page sent lacks ${JSON.stringify(clip(lost, 200))}`;
    if (commit?.message && !this.confirmation) return `the page did not say "${commit.message}"`;
    const unseen = this.values(commit?.shows).find((value) => !this.now?.shown.includes(value));
    if (unseen)
      return `the page does not show ${JSON.stringify(clip(unseen, 200))}, as it showed the example's value`;
    return commit?.closes && element && this.now?.stillThere ? 'the form is still open' : undefined;
  }

  private words(): string {
    const said =
      this.errors.join(' ') ||
      this.now?.lead ||
      (this.now &&
        newMessages(this.before, this.now)
          .map(({ text }) => text)
          .join(' '));
    return said ? ` It says: ${JSON.stringify(clip(said, 500))}` : '';
  }
}

function describe(request: WireRequest | undefined): string {
  const { method, url = '', status, failure } = request ?? {};
  return `${method} ${clip(URL.parse(url)?.pathname ?? '', 200)}${(status ?? failure) ? ` with ${status ?? failure}` : ''}`;
}
