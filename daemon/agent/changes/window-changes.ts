import { EventEmitter } from 'node:events';
import type { SessionBrowser } from '../../browser/session-browser.ts';
import { ABANDONED, type Entry, mayWrite, requestsIn, type WireRequest } from '../../browser/wire/entries.ts';
import { fieldsOf, operationOf } from '../../browser/wire/fields.ts';
import type { Judge } from '../../browser/wire/gate.ts';
import type { Change } from '../../contract/changes.ts';
import { maskTokens } from '../../page/mask-tokens.ts';
import type { Page } from '../../page/page.ts';
import type { FrameOutline } from '../../page/script-types.ts';
import { clip } from '../../page/text-parts.ts';
import { Progress, TimeoutError } from '../../util/progress.ts';
import { type Answer, answerInPage, answerOf } from './answers.ts';
import type { ChangeLog, OpenChange } from './change-log.ts';
import { Prompts } from './prompts.ts';

/** How long an answer is waited for. A frame's may never come, and the gate may still see one that the page gave up. */
const ANSWER_MS = 5000;
const FRAME_ANSWER_MS = 500;
const GIVE_UP_MS = 60_000;
/** A form's page is read once it has loaded. It may never, so after a while its text is enough. */
const LOAD_MS = 3000;
const LOOK_MS = 15_000;
const FORM_FIELDS = `[...document.querySelectorAll('form[method=post i] :is(input, select, textarea)[name]:not([type=hidden], [type=submit])')].map(({ name }) => name)`;

const SENT: [Answer, boolean] = [{ outcome: 'sent' }, true];
const REPEATED: Answer = {
  outcome: 'unknown',
  detail: 'A connection broke and Chromium repeated a request, so the site may have this one twice',
};

export type Level = 'off' | 'watch' | 'judge';

/** What the session says of a request, as it leaves or is kept back. */
export interface Remarks {
  isRead: boolean;
  background: boolean;
  /** Why it was kept back. */
  why?: string;
}

export interface WindowOwner {
  readonly log: ChangeLog;
  /** False while nobody will hear of changes, or they are a person's. */
  isListing(): boolean;
  isDryRun(): boolean;
  remarksOn(request: WireRequest, window: WindowChanges): Remarks;
  judge(request: WireRequest, window: WindowChanges): ReturnType<Judge>;
}

interface Followed {
  entry: OpenChange;
  dryRun: boolean;
  leftAt?: number;
  isLooking?: boolean;
  /** Chromium's repeats are counted while it is on its way. */
  isCounted?: boolean;
}

/** Puts one window's requests before the session's judge, and writes them with their answers into its log. */
export class WindowChanges extends EventEmitter<{ change: [] }> {
  readonly prompts = new Prompts();
  isClosed = false;
  private level: Level = 'off';
  private applied: Promise<(() => void) | undefined> = Promise.resolve(undefined);
  private readonly followed = new Map<WireRequest, Followed>();
  private stopHearing?: () => void;
  private timer?: NodeJS.Timeout;

  /** Nothing that a private window sends or is told may be shown, as its secrets are the vault's. */
  constructor(
    readonly browser: SessionBrowser,
    private readonly page: Page,
    private readonly owner: WindowOwner,
    readonly isPrivate = false,
  ) {
    super();
    this.setMaxListeners(0);
  }

  /** The new level holds before the old one ends. */
  async setLevel(level: Level): Promise<void> {
    if (level !== this.level) {
      const { gate, journal } = this.browser;
      if (this.level === 'off') {
        const stopActions = this.page.onAction(async (action) =>
          this.prompts.acted(this.browser.activeTabId, action),
        );
        journal.on('entry', this.onEntry).on('change', this.review);
        this.stopHearing = () => {
          stopActions();
          journal.off('entry', this.onEntry).off('change', this.review);
        };
      }
      if (level === 'off') this.stopHearing?.();
      const before = this.applied;
      const next =
        level === 'judge'
          ? gate.judge((request) => this.owner.judge(request, this))
          : level === 'watch'
            ? gate.watch()
            : undefined;
      this.level = level;
      this.applied = Promise.all([before, next]).then(([end, release]) => {
        end?.();
        return release;
      });
    }
    await this.applied;
  }

  /** What has no answer by now gets none. */
  close(): void {
    this.isClosed = true;
    this.stopHearing?.();
    this.finish();
    this.emit('change');
  }

  finish(): void {
    clearTimeout(this.timer);
    for (const { entry } of this.followed.values()) this.owner.log.end(entry, entry.change);
    this.followed.clear();
  }

  pageOf(tab = this.browser.activeTabId): { url: string; title: string } {
    const { url = '', title = '' } = this.browser.listTabs().find(({ target_id }) => target_id === tab) ?? {};
    const loaded = this.browser.journal.of(tab).findLast(({ kind }) => kind === 'navigation');
    return { url: loaded?.kind === 'navigation' ? loaded.url : url, title };
  }

  /** Whether a change that was meant is on its way, and its answer still worth waiting for. */
  isExpecting(patient: boolean): boolean {
    return [...this.followed].some(([{ method }, { entry, leftAt = Date.now(), isLooking }]) => {
      const ms = method === 'WS' ? Number(patient) * FRAME_ANSWER_MS : ANSWER_MS * (patient ? 3 : 1);
      const { background, outcome } = entry.change;
      return isLooking || (!background && outcome !== 'waiting' && Date.now() < leftAt + ms);
    });
  }

  private readonly onEntry = (entry: Entry): void => {
    this.prompts.saw(entry);
    if (entry.kind !== 'request' || !mayWrite(entry) || !this.owner.isListing()) return;
    const open = this.owner.log.begin({ outcome: 'unknown', method: entry.method, url: addressOf(entry) });
    this.followed.set(entry, { entry: open, dryRun: this.owner.isDryRun() });
  };

  private readonly review = (): void => {
    for (const [request, followed] of this.followed) this.reviewOne(request, followed);
    clearTimeout(this.timer);
    if (this.followed.size) this.timer = setTimeout(this.review, FRAME_ANSWER_MS).unref();
    this.emit('change');
  };

  private reviewOne(request: WireRequest, followed: Followed): void {
    const { verdict, method, status, failure } = request;
    followed.leftAt = verdict === 'held' ? undefined : (followed.leftAt ?? Date.now());
    const age = Date.now() - (followed.leftAt ?? Date.now());
    // The gate tells more of a request than its page does, and has yet to.
    const isEarly = !(verdict || status || failure || method === 'WS') && age < GIVE_UP_MS;
    if (followed.isLooking || isEarly) return;
    const { isRead, background, why } = this.owner.remarksOn(request, this);
    // A dry run's own result says what it kept back.
    const isDry = verdict === 'refuse' && followed.dryRun && !why;
    const isGivenUp = this.isGivenUpForForm(request);
    if (isRead || isDry || (isGivenUp && !verdict && !request.hasLeft)) {
      this.end(request);
      return;
    }
    const { gate, journal } = this.browser;
    const { resends } = gate.connections;
    if (verdict === 'pass' && method !== 'WS' && !background && !followed.isCounted) {
      followed.isCounted = true;
      resends.watch(request, journal);
    }
    const [answer, isFinal] = isGivenUp && verdict === 'pass' ? SENT : standingOf(request, age, why);
    const isPage = request.frame && !background && status === 200 && answer.outcome === 'answered';
    // The answer to a repeat, even a refusal, says nothing of what the first did.
    const needsLook = isPage || (isFinal && followed.isCounted && status);
    if (isFinal && !needsLook) this.end(request, answer);
    else this.owner.log.update(followed.entry, this.changeOf(request, answer));
    if (!needsLook) return;
    followed.isLooking = true;
    void Promise.all([resends.mayInclude(request), isPage ? this.look(request, status) : undefined]).then(
      ([isRepeated, seen]) => this.end(request, isRepeated ? REPEATED : (seen ?? answer)),
    );
  }

  /** A page that sends its form gives up what it sent beside it, such as the removal of a draft. The form's answer counts. */
  private isGivenUpForForm({ type, tab, seq, status, failure }: WireRequest): boolean {
    if (type !== 'XHR' || status || failure !== ABANDONED) return false;
    const all = this.browser.journal.of(tab);
    const input = all.findLastIndex((entry) => entry.kind === 'input' && entry.seq < seq);
    return requestsIn(all.slice(input + 1)).some(
      (other) => other.isTopLevel && mayWrite(other) && other.status,
    );
  }

  private end(request: WireRequest, answer?: Answer): void {
    const followed = this.followed.get(request);
    this.followed.delete(request);
    if (followed) this.owner.log.end(followed.entry, answer && this.changeOf(request, answer));
  }

  private changeOf(request: WireRequest, { detail, ...answer }: Answer): Change {
    const isShown = !this.isPrivate || answer.outcome === 'blocked';
    return {
      method: request.method,
      url: addressOf(request),
      operation: this.isPrivate ? undefined : operationOf(request)?.replace(/^[^=&]*=/, ''),
      ...answer,
      detail: detail && isShown ? maskTokens(detail) : undefined,
      background: this.owner.remarksOn(request, this).background || undefined,
    };
  }

  /** At the page that a form was answered with. */
  private look(request: WireRequest, status: number): Promise<Answer | undefined> {
    const { journal } = this.browser;
    const since = () => journal.of(request.tab).filter(({ seq }) => seq > request.seq);
    const isDownload = () => since().some(({ kind }) => kind === 'download');
    const hasArrived = () =>
      isDownload() ||
      (request.isTopLevel
        ? since().some((entry) => entry.kind === 'navigation' && entry.loaderId)
        : request.done);
    const unseen: Answer = { outcome: 'unknown', status, detail: 'Its page did not come in time to be read' };
    return Progress.run({ timeoutMs: LOOK_MS }, async (progress) => {
      if (!(await progress.until(hasArrived, [[journal, 'change']]))) return unseen;
      if (isDownload()) return undefined;
      const tab = await this.page.tab(request.tab);
      await progress.race(tab.ready);
      const frame = tab.frames().find(({ id }) => id === request.frame);
      if (!frame) return undefined;
      const isThere = () => frame.url.split('#')[0] === request.url;
      await progress.until(() => isThere() && !tab.loading.has(frame.id), [[tab, 'change']], LOAD_MS);
      // It has led on, or says its word in a dialog, which keeps it from being read.
      if (!isThere() || tab.dialog) return undefined;
      await frame.ask('loaded');
      const { lines }: FrameOutline = JSON.parse(await frame.ask('outline', null, 3000, true));
      const contextId = await frame.contextId();
      const { result } = await frame.session.send('Runtime.evaluate', {
        expression: FORM_FIELDS,
        contextId,
        returnByValue: true,
      });
      return answerInPage(status, fieldsOf(request), lines, result.value);
    }).catch((error) => (error instanceof TimeoutError ? unseen : undefined));
  }
}

/** How a request stands `age` ms after it left, and whether that is its outcome. */
function standingOf(
  request: WireRequest,
  age: number,
  why = "The skill's checks stopped it.",
): [Answer, boolean] {
  const { verdict, method, type, failure } = request;
  if (verdict === 'refuse') return [{ outcome: 'blocked', detail: why }, true];
  if (verdict === 'held') return [{ outcome: 'waiting' }, false];
  const answer = answerOf(request);
  if (answer) return [answer, true];
  // A beacon or a fetch may outlive its page and still be answered. An XMLHttpRequest can't.
  const abandonedMs = type === 'XHR' ? FRAME_ANSWER_MS : ANSWER_MS;
  const isOver =
    age >= (method === 'WS' ? FRAME_ANSWER_MS : failure === ABANDONED ? abandonedMs : GIVE_UP_MS);
  const getsNone = method === 'WS' || type === 'Ping';
  return [getsNone ? { outcome: 'sent' } : { outcome: 'unknown', detail: 'No answer has come' }, isOver];
}

/** A query may hold what was typed. */
const addressOf = ({ url }: WireRequest) =>
  clip(maskTokens(url.replace(/\/\/[^/@]*@/, '//').replace(/[?#].*/s, '')), 300);
