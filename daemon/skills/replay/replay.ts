import { ConiferError } from '../../contract/errors.ts';
import {
  DEFAULT_TIMEOUT_MS,
  NAVIGATION_TIMEOUT_MS,
  type PageAction,
  type PageResult,
} from '../../contract/page.ts';
import type { Plan, Step, Target } from '../../contract/skill-steps.ts';
import type { SkillRun } from '../../contract/skills.ts';
import type { Page } from '../../page/page.ts';
import { ignoreGone } from '../../page/tabs/isolated-world.ts';
import { stepSummary } from '../format/step-summary.ts';
import { render, usesIn } from '../format/template.ts';
import { ask } from '../frame-script.ts';
import type { RunSecrets } from './run-secrets.ts';
import type { RunValues } from './run-values.ts';
import { type Before, verify } from './step-checks.ts';
import { Stop, stopFor, unexpectedDialog } from './stop.ts';
import { TargetRevealer } from './target-revealer.ts';
import { type Found, TargetWaiter } from './target-waiter.ts';
import { fitsPattern, isAt } from './url-patterns.ts';

const SCREENSHOT_MS = 3000;
/** A request that takes longer is taken for a long poll. */
const REQUEST_PATIENCE_MS = 5000;

export interface ReplayOptions {
  page: Page;
  plan: Plan;
  values: RunValues;
  secrets: RunSecrets;
  /** Counted from 1. With it, the start page is not opened. */
  fromStep?: number;
  timeoutMs?: number;
  signal: AbortSignal;
}

export type Outcome = Pick<SkillRun, 'steps_done' | 'url' | 'stopped'>;

const isRedrawn = (error: unknown) => error instanceof ConiferError && error.slug === 'stale-ref';

function ignoreRedrawn(error: unknown): void {
  if (!isRedrawn(error)) throw error;
}

/** One run of a plan. Input goes through the page tools, so it has their waits and their guards. */
export class Replay {
  private last?: PageResult;

  constructor(private readonly options: ReplayOptions) {}

  async run(): Promise<Outcome> {
    const { plan, fromStep, values } = this.options;
    let number = 0;
    let step: Step | undefined = { action: 'open', url: plan.start ?? '' };
    try {
      if (plan.start && !fromStep && !isAt(await this.url(), this.renderUrl(plan.start)))
        await this.perform(step);
      for (number = fromStep ?? 1; number <= plan.steps.length; number++) {
        step = plan.steps[number - 1] as Step;
        const perform = this.perform.bind(this, step, plan.steps[number]);
        await (step.each ? values.each(step.each, perform) : perform());
      }
      return { steps_done: plan.steps.length, url: await this.url() };
    } catch (error) {
      return { steps_done: Math.max(0, number - 1), ...(await this.report(number, step, error)) };
    }
  }

  private async perform(step: Step, next?: Step): Promise<void> {
    const { page, signal, values } = this.options;
    const timeoutMs = step.timeout_ms ?? this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const before: Before = {
      url: step.action === 'wait' || step.action === 'open' ? undefined : await this.url(),
    };
    this.last = undefined;
    const wait = { page, timeoutMs, signal };
    // The page may draw the element anew before any input has reached it. After input, nothing is retried.
    const done = await TargetWaiter.during(wait, (waiter) =>
      waiter.progress.retry(() => this.attempt(step, waiter, before), isRedrawn),
    );
    if (!done) return;
    const { dialog } = (this.last as PageResult | undefined) ?? {};
    if (dialog && next?.action === 'dialog') return;
    if (dialog) throw unexpectedDialog(dialog.message);
    const { expect } = step;
    if (expect) await TargetWaiter.during(wait, (waiter) => verify(expect, before, waiter, values));
  }

  /** Returns false if the step is optional and there is nothing to do. */
  private async attempt(step: Step, waiter: TargetWaiter, before: Before): Promise<boolean> {
    const { values } = this.options;
    const find = (template: Target) => this.find(template, step, waiter);
    const target = 'target' in step ? step.target : undefined;
    const found = target && (await find(target));
    if (target && !found) return false;
    const on = { ref: found?.ref, timeout_ms: Math.max(1, waiter.remainingMs) };
    const text = (template: string) => render(template, values.text);

    switch (step.action) {
      case 'open': {
        const url = this.renderUrl(step.url);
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
      case 'click': {
        const { button, count, modifiers } = step;
        if (step.expect?.change && found && !found.chosen) before.armed = found.frame;
        if (before.armed) await ask(before.armed, 'arm').catch(ignoreGone);
        await this.send({ action: 'click', ...on, button, count, modifiers });
        break;
      }
      case 'fill':
        await this.send({ action: 'fill', ...on, text: this.entry(step.value) });
        // A step with a check of its own may expect the page to rewrite the text.
        if (found && !step.expect && this.undisturbed) await this.checkEntry(found, step.value);
        // A fill sends no key, and some pages search or validate only when one comes up.
        if (this.undisturbed) await this.send({ action: 'press', key: 'Shift' }).catch(ignoreRedrawn);
        break;
      case 'type':
        await this.send({ action: 'type', ...on, text: this.entry(step.value) });
        break;
      case 'select': {
        const chosen = step.value.flatMap((value) => values.items(value) ?? this.entry(value));
        await this.send({ action: 'select', ...on, values: chosen });
        break;
      }
      case 'check':
        await this.send({ action: 'check', ...on, checked: text(String(step.checked)) === 'true' });
        break;
      case 'press':
        await this.send({ action: 'press', ...on, key: text(step.key) });
        break;
      case 'drag': {
        const to = await find(step.to);
        if (!to) return false;
        await this.send({ action: 'drag', ...on, to: { ref: to.ref } });
        break;
      }
      case 'upload':
        await this.send({ action: 'upload', ...on, paths: step.files.map(text) });
        break;
      case 'dialog': {
        const opened = await waiter.dialog(step.optional);
        if (!opened) return false;
        await this.send({
          action: 'dialog',
          accept: step.accept,
          text: step.value && this.entry(step.value),
        });
        break;
      }
      case 'read':
        values.outputs.set(step.as, found?.text ?? '');
    }
    return true;
  }

  private get undisturbed(): boolean {
    return !this.last?.dialog && !this.last?.navigated;
  }

  private find(template: Target, step: Step, waiter: TargetWaiter): Promise<Found | undefined> {
    const { values } = this.options;
    const target = values.target(template);
    const ways = {
      picked: usesIn(JSON.stringify([template.name, template.text, template.label])).length > 0,
      nextPage: step.next_page && values.target(step.next_page),
    };
    const { advance } = new TargetRevealer(target, ways, waiter, (action) => this.send(action));
    const purpose = step.action === 'read' ? 'read' : 'act';
    return waiter.find(target, purpose, { optional: step.optional, approach: advance });
  }

  private async send(action: PageAction): Promise<void> {
    const { page, signal, secrets } = this.options;
    const { reveal, redact } = secrets;
    this.last = await page.run(action, signal, {
      quiet: true,
      mayRewrite: true,
      reveal,
      redact,
      patienceMs: REQUEST_PATIENCE_MS,
    });
  }

  private entry(template: string): string {
    return this.options.secrets.entry(template, this.options.values.text);
  }

  private async checkEntry({ frame, ref }: Found, template: string): Promise<void> {
    const { plan, values } = this.options;
    const secret = usesIn(template).some(({ name }) => Object.hasOwn(plan.secrets, name));
    const took = await ask(frame, 'took', ref, secret ? null : render(template, values.text)).catch(
      ignoreGone,
    );
    if (took === false)
      throw new Stop('check_failed', 'The check failed: the page changed or cut the text that was entered.');
  }

  private async switchTab(pattern: string, waiter: TargetWaiter): Promise<void> {
    let fitting: NonNullable<PageResult['tabs']> = [];
    await waiter.until(async () => {
      await this.send({ action: 'tabs' });
      fitting = (this.last?.tabs ?? []).filter(({ url }) =>
        fitsPattern(url, pattern, this.options.values.text),
      );
      return fitting[0];
    });
    const [first] = fitting;
    if (fitting.some(({ active }) => active)) return;
    if (!first) throw new Stop('not_found', 'Tab not found: none is at that address.');
    if (fitting.length > 1)
      throw new Stop('ambiguous', `The tab is ambiguous: ${fitting.length} are at that address.`);
    await this.send({ action: 'tabs', switch: first.id });
  }

  private renderUrl(template: string): string {
    return render(template, this.options.values.inUrl);
  }

  private async url(): Promise<string> {
    const tab = await this.options.page.activeTab();
    return tab.url;
  }

  private async report(number: number, step: Step, error: unknown): Promise<Omit<Outcome, 'steps_done'>> {
    const { page, signal, secrets } = this.options;
    const { reason, message } = signal.aborted
      ? new Stop('interrupted', stopFor(signal.reason).message)
      : stopFor(error);
    // After an interruption the window may be a person's.
    const shot = { action: 'screenshot', timeout_ms: SCREENSHOT_MS } as const;
    const picture = await page
      .run(shot, signal, { quiet: true, redact: secrets.redact })
      .catch(() => undefined);
    const stopped = {
      step: number,
      summary: stepSummary(step),
      reason,
      message,
      screenshot: picture?.screenshot,
    };
    return { url: await this.url().catch(() => ''), stopped };
  }
}
