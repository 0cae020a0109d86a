import type { ElementDescriptor, Entry, RecordedAction } from '../../contract/handoffs.ts';
import type { AnyStep, Step, Target } from '../../contract/skill-steps.ts';
import { isPageStep } from '../format/step-tree.ts';
import { literal, placeholder } from '../format/template.ts';
import type { Replayed } from '../recording/demonstration.ts';
import type { ExampleValues } from './example-values.ts';
import { mended } from './mend.ts';
import { freshName } from './names.ts';
import { nest, RowWriter } from './row-writer.ts';
import type { Actions, DraftStep, EntryContext, Rules } from './rules/rule.ts';
import { takeTurns } from './rules/step-rules.ts';
import type { SecretNames } from './secret-names.ts';
import { TargetWriter } from './target-writer.ts';
import { isWeb, UrlTemplates } from './url-templates.ts';
import type { ValueFilters } from './value-filters.ts';

type OnPage = Exclude<RecordedAction, { type: 'navigate' | 'extract' | 'rows' | 'end_rows' }>;

/** Writes each recorded action as a step, and lets the rules adjust it. */
export class StepWriter {
  private readonly steps: DraftStep[] = [];
  private start?: string;
  private tab?: string;
  private readonly tabUrls = new Map<string, string>();
  private readonly entered = new Set<string>();
  private readonly targets: TargetWriter;
  private readonly urls: UrlTemplates;
  private readonly rows: RowWriter;
  private boxes = 0;
  private replayedUpTo = 0;

  constructor(
    private readonly example: ExampleValues,
    filters: ValueFilters,
    private readonly secrets: SecretNames,
    private readonly rules: Rules,
  ) {
    this.targets = new TargetWriter(example, filters, rules.targets);
    this.urls = new UrlTemplates(example, filters);
    this.rows = new RowWriter(example);
    this.targets.inRow = this.rows.targetOf;
  }

  write(actions: Actions): { start?: string; steps: AnyStep[]; sources: DraftStep[] } {
    this.boxes = actions.filter(
      (action) => action.type === 'check' && action.element.target.role !== 'radio',
    ).length;
    for (const [index, action] of actions.entries()) {
      if (action.type === 'replayed') this.addReplayed(action);
      else if (action.type === 'extract') this.addExtract(action);
      else if (action.type === 'rows') this.addRows(action);
      else if (action.type === 'end_rows') this.endRows();
      else if (action.type !== 'navigate') this.addAction(action, actions.slice(index + 1));
      else if (action.by !== 'page') this.addNavigation(action);
      else this.tabUrls.set(action.tab, action.url);
    }
    const steps = this.rules.plans.reduce((kept, rule) => rule.apply(kept, this.example), this.steps);
    return { start: this.start, steps: nest(steps, this.start), sources: steps };
  }

  private addRows(action: RecordedAction & { type: 'rows' }): void {
    // A run reads the list from its first page, whichever the person had turned to.
    const [turn] = takeTurns(this.steps, 'page');
    const address = turn?.action?.page_url ?? action.page_url;
    if (!this.steps.length && isWeb(address)) this.start ??= this.urls.address(address);
    this.tabUrls.set(action.tab, action.page_url);
    this.switchTo(action.tab);
    this.steps.push(this.rows.begin(action, () => this.urls.address(address)));
  }

  private endRows(): void {
    this.rows.end();
    this.steps.push({ step: { action: 'wait' }, endsRows: true });
  }

  private addExtract(action: RecordedAction & { type: 'extract' }): void {
    const { element, pages, page_url, tab } = action;
    if (!this.steps.length && isWeb(page_url)) this.start ??= this.urls.address(page_url);
    this.switchTo(tab);
    const as = freshName([], 'rows', (name) => this.example.has(name));
    this.example.addOutput(as, '');
    const target = element && this.targets.targetOf(element).target;
    // Whoever went through pages meant all of them.
    this.steps.push({
      step: { action: 'wait' },
      logic: { action: 'extract', target, as, ...(pages === 1 ? { pages } : this.rows.endOf(action)) },
    });
  }

  private addReplayed({ plan, steps: replayed, fromStart, outputs, after: stopped }: Replayed): void {
    let steps = replayed;
    if (stopped) {
      const shown = this.steps.splice(this.replayedUpTo);
      const done = this.steps.map(({ step, logic }) => logic ?? step);
      const parts = mended({ done, stopped, shown, rest: steps }, this.example.warnings);
      this.steps.push(...parts.shown);
      steps = parts.rest;
    }
    if (fromStart && plan.start && !this.steps.length) this.start = plan.start;
    else if (fromStart && plan.start) this.steps.push({ step: { action: 'open', url: plan.start } });
    this.steps.push(
      ...steps.map(
        (step): DraftStep =>
          isPageStep(step) ? { step: { ...step } } : { step: { action: 'wait' }, logic: step },
      ),
    );
    for (const [name, value] of Object.entries(outputs)) this.example.addOutput(name, value);
    this.tab = undefined;
    this.replayedUpTo = this.steps.length;
  }

  private addNavigation(action: RecordedAction & { type: 'navigate' }): void {
    const { tab, url, by } = action;
    const new_tab = this.tab !== undefined && this.tab !== tab && !this.tabUrls.has(tab);
    if (new_tab || !isWeb(this.tabUrls.get(tab) ?? '')) this.tab = tab;
    this.switchTo(tab);
    const step: Step =
      by === 'back' && this.steps.length
        ? { action: 'back' }
        : { action: 'open', url: this.urls.address(url), new_tab: new_tab || undefined };
    this.steps.push({ step, action });
    this.tabUrls.set(tab, url);
  }

  private switchTo(tab: string): void {
    if (this.tab !== undefined && this.tab !== tab) {
      const url = this.urls.pattern(this.tabUrls.get(tab) ?? '', '', this.steps.at(-1)?.picked);
      this.steps.push({ step: { action: 'tab', url } });
    }
    this.tab = tab;
  }

  private addAction(action: OnPage, later: Actions): void {
    if (!this.steps.length && isWeb(action.page_url)) this.start ??= this.urls.address(action.page_url);
    this.tabUrls.set(action.tab, action.page_url);
    this.switchTo(action.tab);
    let picked = false;
    const step = this.stepFor(action, (element) => {
      const written = this.targets.targetOf(element);
      picked ||= written.picked;
      return written.target;
    });
    const current = { step, action, picked };
    const context = { example: this.example, urls: this.urls, earlier: this.steps, later };
    for (const rule of this.rules.steps) rule.apply(current, context);
    // What is read beside a list is read before its pages are turned.
    const last = this.steps.at(-1)?.list?.work;
    const isBeside = step.action === 'read' && last && !last.work && !last.take;
    this.steps.splice(isBeside ? -1 : this.steps.length, 0, current);
  }

  private stepFor(action: OnPage, targetOf: (element: ElementDescriptor) => Target): Step {
    const text = (value: string, label?: string) => this.example.find(value, { label }) ?? literal(value);
    switch (action.type) {
      case 'click': {
        const { button, count, modifiers } = action;
        return { action: 'click', target: targetOf(action.element), button, count, modifiers };
      }
      case 'hover':
        return { action: 'hover', target: targetOf(action.element) };
      case 'fill':
        return { action: 'fill', target: targetOf(action.element), value: this.entry(action) };
      case 'type':
        return {
          action: 'type',
          target: action.element && targetOf(action.element),
          value: this.entry(action),
        };
      case 'select': {
        // A list takes an option in any letter case.
        const { label } = action.element.target;
        const value = action.values.map((each) => this.example.findShown(each, { label }) ?? literal(each));
        const { options } = action.element;
        if (options?.length && value.length === 1) this.example.amend(value[0] ?? '', { options });
        return { action: 'select', target: targetOf(action.element), value };
      }
      case 'check': {
        const { role, label, name, hints } = action.element.target;
        const isOnlyBox = this.boxes === 1 && role !== 'radio' && !action.element.target.row;
        const checked =
          this.example.findFlag([label, name, hints?.field], action.checked, isOnlyBox) ?? action.checked;
        return { action: 'check', target: targetOf(action.element), checked };
      }
      case 'press':
        return { action: 'press', target: action.element && targetOf(action.element), key: action.key };
      case 'drag':
        return { action: 'drag', target: targetOf(action.element), to: targetOf(action.to) };
      case 'upload': {
        const files = action.files.map((file) => text(file));
        for (const file of files) this.example.amend(file, { type: 'file' });
        return { action: 'upload', target: targetOf(action.element), files };
      }
      case 'dialog': {
        const value = action.entry && this.entry({ ...action, ...action.entry });
        return { action: 'dialog', accept: action.accept, value };
      }
      case 'read':
        return this.readStep(targetOf(action.element), action.value, action.name);
      case 'wait':
        return { action: 'wait', expect: { [action.gone ? 'no_text' : 'text']: text(action.text) } };
    }
  }

  private entry(
    action: Entry & { element?: ElementDescriptor; shown_in?: ElementDescriptor[]; page_url: string },
  ): string {
    const { element: field, shown_in = [], page_url } = action;
    const origin = field?.origin ?? (isWeb(page_url) ? new URL(page_url).origin : '');
    return this.secrets.template(action, field, origin, (text) => {
      const context: EntryContext = {
        example: this.example,
        field,
        shownIn: this.entered.has(text) ? [] : shown_in,
        targetOf: this.targets.targetOf,
        cellOf: this.rows.cellOf,
        read: (target, value) => {
          const step = this.readStep(target, value);
          this.steps.push({ step });
          return placeholder({ name: step.as });
        },
      };
      this.entered.add(text);
      for (const rule of this.rules.entries) {
        const template = rule.offer(text, context);
        if (template) return template;
      }
      return literal(text);
    });
  }

  private readStep(target: Target, value: string, name?: string): Step & { action: 'read' } {
    const given = this.example.unused().find((name) => this.example.valueOf(name) === value);
    const header = target.column && /\p{L}/u.test(target.column) ? target.column : target.row?.[0];
    const as =
      given ??
      freshName(name ? [] : [target.label, header], name ?? 'value', (each) => this.example.has(each));
    this.example.addOutput(as, value);
    return { action: 'read', target, as };
  }
}
