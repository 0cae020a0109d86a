import {
  answerTo,
  type Entry,
  hasFailed,
  isAnswered,
  mayWrite,
  openAmong,
  requestsIn,
  type WireRequest,
} from '../../browser/wire/entries.ts';
import { fieldsOf } from '../../browser/wire/fields.ts';
import { siteOf } from '../../browser/wire/site-of.ts';
import { UNDO_MS } from '../../contract/page-events.ts';
import type { AnyStep, Step } from '../../contract/skill-steps.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { Progress } from '../../util/progress.ts';
import { outputsOf } from '../format/steps-file.ts';
import type { RunContext } from '../replay/run-context.ts';
import { Stop } from '../replay/stop.ts';
import { answerFields, doubtOfStatus, saysNo } from './answers.ts';
import { catchUp } from './catch-up.ts';
import { askPage, canAnswer } from './outcome-script.ts';
import type { PageSigns } from './page-signs.ts';
import { commitOf, describeRequest, isKind } from './request-kinds.ts';
import { type Doing, hasCommit } from './run-gate.ts';
import { carries } from './same-value.ts';

const LOOK_EVERY_MS = 25;
const UPLOAD_MS = 300_000;
const GRACE_MS = 10_000;

/** One step's span of the journal. It waits for what the step caused, and for no fixed time. */
export class StepWire {
  readonly doing: Doing;
  private readonly first: number;

  constructor(
    private readonly context: RunContext,
    private readonly step: Step,
    private readonly next: AnyStep | undefined,
    private readonly tab: Tab,
    private readonly timeoutMs: number,
  ) {
    const { outcome, plan } = context;
    this.first = outcome.entries.length;
    this.doing = outcome.gate.begin(step, next, {
      plan,
      known: outcome.known(context),
      pageUrl: tab.url,
    });
  }

  get entries(): Entry[] {
    const { outcome } = this.context;
    return outcome.entries.slice(this.first).filter(({ tab }) => !outcome.gate.readingTabs.has(tab));
  }

  /** The writes that left during the step, besides the commits that it owes. */
  get others(): WireRequest[] {
    const { outcome } = this.context;
    return requestsIn(this.entries).filter(
      (request) => outcome.recordOf(request) && !outcome.recordOf(request)?.context,
    );
  }

  /** Resolves when each commit has been answered and each upload has ended, or when that will not be. */
  async untilAnswered(
    signs: PageSigns | undefined,
    { mayStaySilent }: { mayStaySilent: boolean },
  ): Promise<void> {
    const { outcome } = this.context;
    const { dues } = this.doing;
    const commit = commitOf(this.step);
    const isOpen = (request: WireRequest) =>
      !isAnswered(request) &&
      (request.method !== 'WS' || dues.some((due) => due.request === request && due.write.answer));
    const open = () => [...dues.flatMap(({ request }) => request ?? []), ...this.others].filter(isOpen);
    const isHeld = () => requestsIn(this.entries).some(({ verdict }) => verdict === 'held');
    const hasBroken = () =>
      [...this.others, ...dues.flatMap(({ request }) => request ?? [])].some((request) =>
        hasFailed(answerTo(request)),
      );
    // Where no request is named, any write is the commit.
    const isOwed = () =>
      dues.some(({ request }) => !request) ||
      (commit !== undefined && !commit.request && !this.others.length);
    // A skill that names no commit here may still have begun one, which the page sends after an Undo period.
    const mayBeLate =
      !this.next &&
      this.step.commit === undefined &&
      /^(click|press)$/.test(this.step.action) &&
      !this.step.download;
    const began = Date.now();
    const isCountingDown = async () => Date.now() - began < UNDO_MS && (await this.isCountingDown());
    const isLate = async () => mayBeLate && outcome.fields.any && !this.others.length && isCountingDown();
    let waited = false;
    await this.waiting(async (progress) => {
      while (!this.tab.ended) {
        const busy = open();
        if (!busy.length && !isHeld()) {
          if (outcome.gate.halt || hasBroken() || this.tab.dialog || !(isOwed() || (await isLate()))) return;
          await signs?.look();
          const isComing =
            openAmong(this.entries).length > 0 ||
            this.tab.loading.has(this.tab.id) ||
            (await isCountingDown());
          const hasReason =
            mayStaySilent ||
            !commit?.request ||
            outcome.gate.withheld.length ||
            signs?.objections.length ||
            signs?.asksForSignIn;
          if (!isComing && (hasReason || !progress.remainingMs) && !open().length && !isHeld()) return;
          if (isComing && !progress.remainingMs && Date.now() - began < UNDO_MS) progress.extend();
        }
        if (busy.some(({ hasFile, at }) => hasFile && Date.now() - at < UPLOAD_MS)) progress.extend();
        if (!progress.remainingMs) return;
        waited = true;
        await progress.until(
          () => busy.length > 0 && !open().length,
          [[this.tab.journal, 'change']],
          LOOK_EVERY_MS * 2,
        );
        if (busy.length && !open().length) {
          progress.extend();
          await this.catchUp(progress);
        }
      }
    });
    if (waited) await this.waiting((progress) => this.catchUp(progress));
  }

  /** An upload may begin after its step has ended, and a form that is sent before its end has no file. */
  async untilUploaded(): Promise<void> {
    const { outcome, signal } = this.context;
    const isOver = () =>
      requestsIn(outcome.entries).every(
        (request) => !request.hasFile || !mayWrite(request) || request.done || isAnswered(request),
      );
    if (isOver()) return;
    await Progress.run({ timeoutMs: UPLOAD_MS, signal }, (progress) =>
      progress.until(isOver, [[this.tab.journal, 'change']]),
    );
    await this.waiting((progress) => this.catchUp(progress));
  }

  /** A field that searches as one types shows another value's results until its own have come. */
  async untilRead(value: string): Promise<void> {
    const { plan, values } = this.context;
    const isItsOwn = (kind: string) => (request: WireRequest) =>
      isKind(kind, request, values.text) && request.done && carries(fieldsOf(request), value);
    const hasCome = () =>
      (this.step.awaits ?? []).every((kind) => requestsIn(this.entries).some(isItsOwn(kind)));
    if (!this.step.awaits || !value.trim()) return;
    const came = await this.waiting(async (progress) => {
      if (!(await progress.until(hasCome, [[this.tab.journal, 'change']]))) return false;
      await this.catchUp(progress);
      return true;
    });
    // What a commit sends is compared anyway. What is read from the page can't be.
    if (!came && (outputsOf(plan).length || !hasCommit(plan)))
      throw new Stop(
        'check_failed',
        `The check failed: the page did not ask for ${JSON.stringify(value)} by ${this.step.awaits.join(' and ')}, as it did in the example.`,
      );
  }

  /** An error where the example had none. Only a skill that knows its example's requests can tell that of a read. */
  failure(): Stop | undefined {
    const { plan, outcome, values } = this.context;
    const { requests } = plan;
    const isLoad = /^(open|back)$/.test(this.step.action);
    for (const request of requestsIn(this.entries)) {
      const { status = 0, type, url, verdict } = request;
      const record = outcome.recordOf(request);
      // The example's said yes, or it would be no extra.
      if (
        record?.repeatable &&
        requests?.extras?.some((kind) => isKind(kind, request, values.text)) &&
        saysNo(answerFields(request))
      )
        return new Stop('check_failed', `The site answered ${describeRequest(request)} with a refusal.`);
      if (
        verdict === 'refuse' ||
        (request.previous?.verdict === 'pass' && request.method !== 'GET') ||
        this.doing.known.failsAnyway(request) ||
        record?.context ||
        !hasFailed(answerTo(request))
      )
        continue;
      const isNews = isLoad || type === 'Document' ? status >= 500 || status === 429 : status >= 400;
      const isOwnRead =
        requests && /^(Fetch|XHR|Document)$/.test(type) && siteOf(url) === siteOf(this.tab.url) && isNews;
      const doubt = (record || isOwnRead) && doubtOfStatus(request);
      if (!doubt) continue;
      if (record || doubt.stop.reason === 'signed_out') return doubt.stop;
      return Object.assign(doubt.stop, {
        reason: type === 'Document' ? 'navigation_failed' : 'check_failed',
      } as const);
    }
    return undefined;
  }

  private async isCountingDown(): Promise<boolean> {
    return canAnswer(this.tab) && (await askPage(this.tab.main, 'isCountingDown')) === true;
  }

  private catchUp(progress: Progress): Promise<void> {
    return catchUp(this.tab, () => this.entries, progress);
  }

  private waiting<Result>(work: (progress: Progress) => Promise<Result>): Promise<Result> {
    return Progress.run({ timeoutMs: this.timeoutMs, signal: this.context.signal, graceMs: GRACE_MS }, work);
  }
}
