import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { AnyStep, BlockStep, Check, Plan, Step, Target, ValueStep } from '../../contract/skill-steps.ts';
import { stepSummary, targetSummary } from '../format/step-summary.ts';
import { isPageStep } from '../format/step-tree.ts';
import { render } from '../format/template.ts';
import { stopAtErrorPage } from '../outcome/error-page.ts';
import { everyMatch } from './matches.ts';
import { PageSteps } from './page-steps.ts';
import type { RunContext } from './run-context.ts';
import { RunValues } from './run-values.ts';
import { holdsOnceSettled } from './step-checks.ts';
import { Stop } from './stop.ts';
import { extractRows, listOf, pickRow } from './value-steps.ts';

const DEFAULT_MOST_ROUNDS = 100;
const DEEPEST_CALL = 5;
const MOST_STEPS_DONE = 1_000_000;
const STEPS_BETWEEN_YIELDS = 100;

/** Where a run is, for the report of a stop. Skills that call each other share it. */
export interface Position {
  /** Of the outermost skill, counted from 1. */
  step: number;
  summary: string;
  done: number;
  /** In the outermost loop, counted from 1. */
  item?: number;
  /** The items before this one are passed over, once. */
  fromItem?: number;
}

/** Does the steps of one plan, with their loops, conditions and calls. */
export class StepRunner {
  readonly page: PageSteps;
  /** The field of the last step, if that was left out for lack of a value. */
  private leftOut?: Target;

  constructor(
    private readonly context: RunContext,
    private readonly position: Position,
    private readonly planOf: (skill: string) => Plan,
    private readonly depth = 0,
  ) {
    this.page = new PageSteps(context);
  }

  /** Loads a page of the run's own, whatever an earlier run left in the tab. With `alone`, other tabs are closed. */
  async load(step: Step & { action: 'open' }, alone = false, next?: AnyStep): Promise<void> {
    const { plan, values, page } = this.context;
    this.position.summary = stepSummary(step);
    const tab = await page.activeTab();
    for (const { target_id } of alone ? page.browser.listTabs() : [])
      if (target_id !== tab.id) await page.browser.closeTab(target_id).catch(() => {});
    const { documents } = tab;
    const dismiss = () => {
      if (tab.dialog && tab.documents === documents)
        tab.session.post('Page.handleJavaScriptDialog', { accept: tab.dialog.type === 'beforeunload' });
    };
    const [base = '', fragment] = render(step.url, values.inUrl).split('#');
    // An address that differs only in its fragment loads nothing, and a page that asks a question can't be left.
    if (tab.dialog || (fragment !== undefined && URL.parse(base)?.href === tab.url.split('#')[0])) {
      tab.on('change', dismiss);
      dismiss();
      await this.page
        .waiting(step, async ({ progress }) => {
          tab.session.post('Page.navigate', { url: 'about:blank' });
          await progress.until(() => tab.documents !== documents, [[tab, 'change']]);
        })
        .finally(() => tab.off('change', dismiss));
    }
    await this.perform(step, next);
    await stopAtErrorPage(await page.activeTab(), plan, 500);
  }

  async perform(step: AnyStep, next?: AnyStep): Promise<void> {
    const { values, signal } = this.context;
    signal.throwIfAborted();
    this.position.summary = stepSummary(step);
    const done = ++this.position.done;
    if (done > MOST_STEPS_DONE)
      throw new Stop(
        'failed',
        `A run does at most ${MOST_STEPS_DONE.toLocaleString('en')} steps, with every round of its loops.`,
      );
    // Steps that only compute would never let a cancel, or another session, have its turn.
    if (done % STEPS_BETWEEN_YIELDS === 0) await yieldTurn();
    const isLeftOut = values.lacksValueFor(step) || this.takesLeftOut(step);
    this.leftOut = isLeftOut && 'target' in step ? (step.target ?? this.leftOut) : undefined;
    if (isLeftOut || (step.action !== 'if' && !this.isTrue(step.when))) return this.page.skip([step]);
    if (step.action === 'open' && step.afresh && !step.each && !step.new_tab)
      return this.load({ ...step, afresh: false }, false, next);
    if (isPageStep(step)) {
      if (!step.each) return this.onMatches(step, next);
      const { each } = step;
      return this.loop([step], values.listOf(each), (item) =>
        values.withListItem(each, item, () => this.onMatches(step, next)),
      );
    }
    await ('steps' in step ? this.block(step) : this.compute(step));
    if (step.expect) await this.page.verify(step, step.expect);
  }

  /** A key that took a field's text, as Enter takes a tag, would in the empty field send the form. */
  private takesLeftOut(step: AnyStep): boolean {
    if (!this.leftOut || step.action !== 'press' || step.commit || step.expect?.url) return false;
    const words = (target?: Target) => JSON.stringify({ ...target, hints: undefined });
    return !step.target || words(step.target) === words(this.leftOut);
  }

  private async performAll(steps: AnyStep[] = []): Promise<void> {
    for (const [index, step] of steps.entries()) await this.perform(step, steps[index + 1]);
  }

  private async onMatches(step: Step, next?: AnyStep): Promise<void> {
    const { values } = this.context;
    if (!step.all || !('target' in step) || !step.target) return this.page.perform(step, next);
    const target = values.target(step.target);
    let count = 0;
    await this.loop(
      [step],
      everyMatch(this.page, step, target, step.next_page && values.target(step.next_page)),
      (found) => {
        count++;
        return this.page.perform(step, next, found);
      },
    );
    // A page that has changed looks just like a list with no match.
    if (!count && !step.optional)
      throw new Stop('not_found', `Target not found: nothing fits ${targetSummary(target)}.`);
  }

  private async block(step: BlockStep): Promise<void> {
    const { values } = this.context;
    const body = () => this.performAll(step.steps);
    if (step.action === 'if') {
      const holds = this.isTrue(step.when) && (await this.holds(step, step.page));
      this.page.skip((holds ? step.else : step.steps) ?? []);
      return holds ? body() : this.performAll(step.else);
    }
    if (step.action === 'repeat') return this.loop(step.steps, this.rounds(step), body);
    if (!step.target)
      return this.loop(step.steps, listOf(values, step.in ?? ''), (item) =>
        values.withItem(step.as, item, body),
      );
    const matches = everyMatch(
      this.page,
      step,
      values.target(step.target),
      step.next_page && values.target(step.next_page),
    );
    return this.loop(step.steps, matches, ({ name, row, text }) =>
      values.withItem(step.as, { name, row, text }, body),
    );
  }

  private async *rounds(step: Extract<BlockStep, { action: 'repeat' }>): AsyncGenerator<number> {
    const { times, until, max = DEFAULT_MOST_ROUNDS } = step;
    const count = times === undefined ? undefined : this.context.values.evaluate(times);
    if (count !== undefined && !(Number.isInteger(count) && Number(count) >= 0 && Number(count) <= max))
      throw new Stop(
        'failed',
        `${times} is ${JSON.stringify(count)}, and must be a whole number from 0 to ${max}.`,
      );
    for (let round = 0; until ? !(await this.holds(step, until)) : round < Number(count); round++) {
      if (round === max)
        throw new Stop('check_failed', `The check failed: the condition did not hold after ${max} rounds.`);
      yield round;
    }
  }

  private async compute(step: ValueStep): Promise<void> {
    const { values } = this.context;
    if (step.action === 'extract') values.keep(step.as, await extractRows(this.page, values, step));
    else if (step.action === 'set') values.keep(step.as, values.evaluate(step.value));
    else if (step.action === 'pick') values.keep(step.as, pickRow(values, step));
    else await this.call(step);
  }

  private async call({ skill, params = {}, as }: Extract<ValueStep, { action: 'call' }>): Promise<void> {
    const { values: own, plan: caller } = this.context;
    if (this.depth >= DEEPEST_CALL)
      throw new Stop('failed', `Skills call each other more than ${DEEPEST_CALL} deep.`);
    const plan = this.planOf(skill);
    const undeclared = Object.keys(plan.secrets).find(
      (name) =>
        JSON.stringify(caller.secrets[name]?.origins ?? Object.hasOwn(caller.secrets, name)) !==
        JSON.stringify(plan.secrets[name]?.origins ?? true),
    );
    if (undeclared)
      throw new Stop(
        'secret_refused',
        `${skill} needs the secret ${undeclared}. Declare it in this skill too, with the same origins.`,
      );
    // A date travels as YYYY-MM-DD, which every date parameter takes.
    const lookup: RunValues['text'] = (use) =>
      own.text(caller.params[use.name]?.type === 'date' ? { ...use, filter: 'iso' } : use);
    const given = Object.entries(params).map(([name, template]) => [
      name,
      own.itemsIn(template) ?? render(template, plan.params[name]?.type === 'date' ? lookup : own.text),
    ]);
    const values = new RunValues(plan, Object.fromEntries(given));
    const runner = new StepRunner(
      { ...this.context, plan, values },
      this.position,
      this.planOf,
      this.depth + 1,
    );
    if (plan.start) await runner.load({ action: 'open', url: plan.start });
    await runner.performAll(plan.steps);
    if (as) own.keep(as, Object.fromEntries(values.outputs));
  }

  private async loop<Item>(
    steps: AnyStep[],
    items: Iterable<Item> | AsyncIterable<Item>,
    work: (item: Item) => Promise<void>,
  ): Promise<void> {
    const { position } = this;
    const isOutermost = position.item === undefined;
    const first = (isOutermost && position.fromItem) || 1;
    position.fromItem = undefined;
    let number = 0;
    await this.context.values.loop(steps, async () => {
      for await (const item of items) {
        if (++number < first) continue;
        if (isOutermost) position.item = number;
        await work(item);
      }
    });
    if (isOutermost) position.item = undefined;
  }

  private isTrue(expression: string | undefined): boolean {
    const value = expression === undefined || this.context.values.evaluate(expression);
    if (typeof value === 'boolean') return value;
    throw new Stop('failed', `${expression} is neither true nor false.`);
  }

  private async holds(step: AnyStep, check: Check | undefined): Promise<boolean> {
    if (!check) return true;
    await this.page.untilDataHasCome(step);
    return this.page.waiting(step, (waiter) => holdsOnceSettled(check, waiter, this.context.values));
  }
}
