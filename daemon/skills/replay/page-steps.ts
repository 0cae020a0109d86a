import { ConiferError, hasSlug } from '../../contract/errors.ts';
import {
  DEFAULT_TIMEOUT_MS,
  NAVIGATION_TIMEOUT_MS,
  type PageAction,
  type PageResult,
} from '../../contract/page.ts';
import type { AnyStep, Check, Plan, Step, Target } from '../../contract/skill-steps.ts';
import type { RunOptions } from '../../page/hooks.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { wasInputSent } from '../../util/progress.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import { outputsOf } from '../format/steps-file.ts';
import { render, usesIn } from '../format/template.ts';
import { REQUEST_PATIENCE_MS } from '../outcome/catch-up.ts';
import { checksContent, stopAtErrorPage } from '../outcome/error-page.ts';
import { fitsWhole } from '../outcome/page-signs.ts';
import { hasCommit } from '../outcome/run-gate.ts';
import { StepOutcome } from '../outcome/step-outcome.ts';
import { click, onlyLeadsOn } from './clicks.ts';
import { EntrySteps } from './entry-steps.ts';
import { type Need, untilDataHasCome } from './late-answers.ts';
import type { RunContext } from './run-context.ts';
import { type Before, verify } from './step-checks.ts';
import { StepPictures, traced } from './step-trace.ts';
import { Stop, unexpectedDialog } from './stop.ts';
import { TargetRevealer } from './target-revealer.ts';
import { type Found, TargetWaiter } from './target-waiter.ts';
import { fitsOrIsBelow, fitsPattern } from './url-patterns.ts';

const DOWNLOAD_MS = 300_000;

/** One attempt's state, which the step needs again after its input. */
interface Attempt extends Before {
  outcome?: StepOutcome;
  given?: Found;
  next?: AnyStep;
}

const onlyReads = (plan: Plan) => outputsOf(plan).length > 0 && !hasCommit(plan);

const isRedrawn = (error: unknown) => hasSlug(error, 'stale-ref');

/** Does a plan's steps on the page. Input goes through the page tools, so it has their waits and their guards. */
export class PageSteps {
  private last?: PageResult;

  private readonly entries: EntrySteps;
  private readonly pictures?: StepPictures;

  constructor(private readonly context: RunContext) {
    this.entries = new EntrySteps(context, this);
    this.pictures = context.picture && new StepPictures(context.picture);
  }

  /** `given` is the element, where a loop has found it already. */
  perform(step: Step, next?: AnyStep, given?: Found): Promise<void> {
    return traced(this.context, this.pictures, step, next, () =>
      this.carryOut(step, next, given).then(() => this.last?.text),
    );
  }

  private async carryOut(step: Step, next?: AnyStep, given?: Found, hasWaited = false): Promise<void> {
    const { page, signal, outcome, values } = this.context;
    if (outcome.gate.halt) throw outcome.gate.halt;
    const url = step.action === 'wait' || step.action === 'open' ? undefined : (await page.activeTab()).url;
    const attempt: Attempt = { url, given, next };
    this.last = undefined;
    if (!given && (step.action === 'read' || step.download)) await this.untilDataHasCome(step);
    // It may open a result of the search before, and no gate compares what is then read.
    else if (!given && step.action === 'click' && onlyReads(this.context.plan))
      await this.untilDataHasCome(step, 'click');
    // The page may draw the element anew before any input has reached it. After input, nothing is retried.
    const done = await this.waiting(step, (waiter) =>
      waiter.progress.retry(
        () => this.attempt(step, waiter, attempt),
        (error) => !given && isRedrawn(error),
      ),
    ).catch((error) => {
      const isKnown = error instanceof ConiferError || error instanceof Stop;
      if (isKnown && !wasInputSent(error) && !signal.aborted) attempt.outcome?.withdraw();
      throw error;
    });
    // What an optional step did not find may come with the data that the page still waits for.
    if (!attempt.outcome && !hasWaited && (await this.untilDataHasCome(step)))
      return this.carryOut(step, next, given, true);
    if (!done || !attempt.outcome) return this.entries.skip(step);
    const tab = await page.activeTab();
    // What the page would lose is left over from before the run, or is what the skill means to leave.
    if (tab.dialog?.type === 'beforeunload' && step.action === 'open' && next?.action !== 'dialog')
      await this.send({ action: 'dialog', accept: true });
    const checks = async () => {
      if (tab.dialog) return;
      if ('value' in step && typeof step.value === 'string' && step.awaits) {
        if (outcome.fields.changed.has(step.value))
          await attempt.outcome?.wire.untilRead(render(step.value, values.text));
        // The page need not search again for what it remembers, but it may, and so leave what is opened meanwhile.
        else await this.untilDataHasCome(step, 'click');
      }
      if (step.download) await this.keepDownload(step.download, step);
      if (step.expect) await this.verify(step, step.expect, attempt);
    };
    const isAnswered = () =>
      next?.action === 'dialog' &&
      (!next.message || fitsWhole(tab.dialog?.message ?? '', next.message, values.text));
    const surprise = () => (tab.dialog && !isAnswered() ? unexpectedDialog(tab.dialog.message) : undefined);
    const sentBefore = outcome.records.length;
    await attempt.outcome.conclude(checks, surprise);
    if (
      step.commit ||
      outcome.records.slice(sentBefore).some(({ repeatable, state }) => !repeatable && state === 'taken')
    )
      return;
    if (step.action === 'click') outcome.fields.follow('click');
    if (step.action === 'press' || step.action === 'type') outcome.fields.follow('keys');
  }

  /** A commit need not carry what these would have entered. */
  skip(steps: AnyStep[]): void {
    for (const step of flatten(steps).filter(isPageStep)) this.entries.skip(step);
  }

  verify(step: AnyStep, check: Check, before: Before = {}): Promise<void> {
    return this.waiting(step, (waiter) => verify(check, before, waiter, this.context.values));
  }

  activeTab(): Promise<Tab> {
    return this.context.page.activeTab();
  }

  /** Call it before taking what the page shows for the site's word. */
  untilDataHasCome(step: AnyStep, need: Need = 'read'): Promise<boolean> {
    return this.waiting(step, (waiter) => untilDataHasCome(this.context, waiter, need));
  }

  waiting<Result>(step: AnyStep, work: (waiter: TargetWaiter) => Promise<Result>): Promise<Result> {
    const { page, signal } = this.context;
    return TargetWaiter.during({ page, timeoutMs: this.timeoutOf(step), signal }, work);
  }

  async send(action: PageAction, options: RunOptions = {}): Promise<PageResult> {
    const { page, signal, secrets } = this.context;
    const { reveal, redact } = secrets;
    this.last = await page.run(action, signal, {
      quiet: true,
      mayRewrite: true,
      reveal,
      redact,
      patienceMs: REQUEST_PATIENCE_MS,
      ...options,
    });
    return this.last;
  }

  find(
    template: Target,
    step: Pick<Step, 'next_page' | 'optional'> & { action: string },
    waiter: TargetWaiter,
    mayBeReworded = false,
  ): Promise<Found | undefined> {
    const { values } = this.context;
    const target = values.target(template);
    const ways = {
      picked: usesIn(JSON.stringify([template.name, template.text, template.label])).length > 0,
      nextPage: step.next_page && values.target(step.next_page),
      scrolls: !step.optional,
    };
    const { advance } = new TargetRevealer(
      target,
      ways,
      waiter,
      async (action) => void (await this.send(action)),
    );
    const purpose = step.action === 'read' || step.action === 'extract' ? 'read' : 'act';
    return waiter.find(target, purpose, { optional: step.optional, mayBeReworded, approach: advance });
  }

  private timeoutOf(step: AnyStep): number {
    return step.timeout_ms ?? this.context.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  }

  /** Returns false if the step is optional and there is nothing to do. */
  private async attempt(step: Step, waiter: TargetWaiter, attempt: Attempt): Promise<boolean> {
    const { values, plan, page } = this.context;
    const target = 'target' in step ? step.target : undefined;
    // A step that turns pages begins on its own, and may end on another.
    if (step.next_page && !attempt.given && !(await this.isOnItsPage(step, waiter))) return false;
    const found =
      attempt.given ?? (target && (await this.find(target, step, waiter, onlyLeadsOn(step, plan))));
    if (target && !found) return false;
    if (!step.next_page && !(await this.isOnItsPage(step, waiter))) return false;
    const to = step.action === 'drag' ? await this.find(step.to, step, waiter) : undefined;
    if (step.action === 'drag' && !to) return false;
    if (step.action === 'dialog' && !(await waiter.dialog(step.optional))) return false;
    if (step.download) await this.send({ action: 'tabs' }, { takesDownloads: true });
    const tab = await page.activeTab();
    if (
      step.action === 'dialog' &&
      step.message &&
      !fitsWhole(tab.dialog?.message ?? '', step.message, values.text)
    )
      throw unexpectedDialog(tab.dialog?.message ?? '');
    if (found?.shownBy && step.action === 'click') await this.send({ action: 'hover', ref: found.shownBy });
    attempt.outcome ??= new StepOutcome(this.context, step, attempt.next, tab, this.timeoutOf(step));
    if (found?.isReworded) attempt.outcome.wire.doing.mayOnlyRead = true;
    await Promise.all([this.entries.noteIds(step, found), this.entries.noteRow(step, found)]);
    if (!(await attempt.outcome.prepare(found))) return false;

    const on = { ref: found?.ref, timeout_ms: Math.max(1, waiter.remainingMs) };
    const text = (template: string) => render(template, values.text);
    switch (step.action) {
      case 'open': {
        const url = render(step.url, values.inUrl);
        const timeout_ms = Math.max(NAVIGATION_TIMEOUT_MS, on.timeout_ms);
        await this.send(
          step.new_tab ? { action: 'tabs', open: url, timeout_ms } : { action: 'navigate', url, timeout_ms },
        );
        break;
      }
      case 'back':
      case 'hover':
        await this.send({ action: step.action, ...on });
        break;
      case 'tab':
        await this.switchTab(step.url, waiter);
        break;
      case 'click':
        this.entries.notePick(step);
        if (found) await click(this.context, this, step, found, attempt, waiter);
        break;
      case 'fill':
      case 'type':
      case 'select':
      case 'check':
        await this.entries.enter(step, found, on.timeout_ms, attempt.next);
        break;
      case 'press':
        await this.send({ action: 'press', ...on, key: text(step.key) });
        break;
      case 'drag':
        await this.send({ action: 'drag', ...on, to: { ref: to?.ref } });
        break;
      case 'upload':
        for (const file of step.files) this.context.outcome.fields.willEnter(file);
        await this.send({ action: 'upload', ...on, paths: step.files.map(text) });
        break;
      case 'dialog':
        if (step.value) this.context.outcome.fields.willEnter(step.value);
        await this.send({
          action: 'dialog',
          accept: step.accept,
          text: step.value && this.context.secrets.entry(step.value, values.text),
        });
        break;
      case 'read':
        if (!checksContent(step.expect)) await stopAtErrorPage(tab, plan);
        values.keep(step.as, found?.text ?? '');
    }
    return true;
  }

  /** An application may change its address a moment after its page. Only an optional step gets a no. */
  private async isOnItsPage({ on, optional }: Step, waiter: TargetWaiter): Promise<boolean> {
    const { page, values } = this.context;
    const fits = ({ url }: Tab) => !on || fitsOrIsBelow(url, on, values.text);
    const tab = await page.activeTab();
    if (
      fits(tab) ||
      (await waiter.until(async (now) => fits(now) || (optional && waiter.patient ? false : undefined)))
    )
      return true;
    if (optional) return false;
    const message = `The tab is at ${tab.url}, and the step belongs on ${on}. The page may have been moved or renamed.`;
    throw Object.assign(new Stop('not_found', message), { belongsOn: on });
  }

  private async keepDownload(name: string, step: Step): Promise<void> {
    const wait = (timeout_ms: number) =>
      this.send({ action: 'wait', download: true, timeout_ms }, { takesDownloads: true });
    const { downloads: [path] = [] } = await wait(this.timeoutOf(step))
      .catch(async (error) => {
        // One that has begun may take long.
        const { text } = await this.send({ action: 'tabs' }, { takesDownloads: true });
        if (!hasSlug(error, 'page-timeout') || !text.includes('A download is under way')) throw error;
        return wait(DOWNLOAD_MS);
      })
      .catch((error) => (hasSlug(error, 'page-timeout') ? { downloads: [] } : Promise.reject(error)));
    if (!path) throw new Stop('check_failed', 'The check failed: no download was saved.');
    this.context.values.keep(name, path);
  }

  private async switchTab(pattern: string, waiter: TargetWaiter): Promise<void> {
    let fitting: NonNullable<PageResult['tabs']> = [];
    await waiter.until(async () => {
      const { tabs = [] } = await this.send({ action: 'tabs' });
      fitting = tabs.filter(({ url }) => fitsPattern(url, pattern, this.context.values.text));
      return fitting[0];
    });
    const [first] = fitting;
    if (fitting.some(({ active }) => active)) return;
    if (!first) throw new Stop('not_found', 'Tab not found: none is at that address.');
    if (fitting.length > 1)
      throw new Stop('ambiguous', `The tab is ambiguous: ${fitting.length} are at that address.`);
    await this.send({ action: 'tabs', switch: first.id });
  }
}
