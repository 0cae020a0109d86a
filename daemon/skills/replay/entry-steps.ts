import type { PageAction, PageResult } from '../../contract/page.ts';
import type { AnyStep, Param, Step } from '../../contract/skill-steps.ts';
import type { RunOptions } from '../../page/hooks.ts';
import type { FieldValue } from '../../page/script-types.ts';
import { ignoreGone } from '../../page/tabs/isolated-world.ts';
import { targetSummary } from '../format/step-summary.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import { render, usesIn } from '../format/template.ts';
import { ask } from '../frame-script.ts';
import type { Entered } from '../outcome/entered-fields.ts';
import { idTemplatesIn, spelledOut } from '../outcome/expected-fields.ts';
import { askPage, type Held } from '../outcome/outcome-script.ts';
import { commitOf, writesOf } from '../outcome/request-kinds.ts';
import { sameValue } from '../outcome/same-value.ts';
import { rowRoleOf } from '../outcome/worked-rows.ts';
import type { RunContext } from './run-context.ts';
import { Stop } from './stop.ts';
import type { Found, TargetWaiter } from './target-waiter.ts';

type EntryStep = Extract<Step, { action: 'fill' | 'type' | 'select' | 'check' }>;

interface Hands {
  send(action: PageAction, options?: RunOptions): Promise<PageResult>;
  waiting<Result>(step: AnyStep, work: (waiter: TargetWaiter) => Promise<Result>): Promise<Result>;
}

/** What a step puts into the page. A radio button's value is its label. */
function templatesOf(step: Step): string[] {
  const label =
    'target' in step &&
    (step.target?.date ?? step.target?.label ?? step.target?.name ?? step.target?.text?.[0]);
  if (step.action === 'check' && step.target.role !== 'radio') return [String(step.checked)];
  if (step.action === 'check' || step.action === 'click') return label ? [label] : [];
  return step.action === 'upload' ? step.files : 'value' in step ? [step.value ?? []].flat() : [];
}

/** Does the steps that give a field its value, and notes what a commit must then carry. */
export class EntrySteps {
  private readonly idTemplates: string[];
  private readonly namesRows: boolean;

  constructor(
    private readonly context: RunContext,
    private readonly hands: Hands,
  ) {
    this.idTemplates = flatten(context.plan.steps).flatMap((step) =>
      isPageStep(step) ? idTemplatesIn(commitOf(step)) : [],
    );
    this.namesRows = flatten(context.plan.steps)
      .filter(isPageStep)
      .some((step) => writesOf(commitOf(step)).some(({ clicked, ticked }) => clicked ?? ticked));
  }

  skip(step: Step): void {
    for (const template of templatesOf(step)) this.context.outcome.fields.skipped.add(template);
  }

  /** A click on an option or a day enters a value too. */
  notePick(step: Step & { action: 'click' }): void {
    if (step.target.date || /^(option|radio|menuitemradio)$/.test(step.target.role ?? ''))
      for (const template of templatesOf(step)) this.context.outcome.fields.willEnter(template);
  }

  /** Notes the ids that the page pairs with what the step chooses or picks. */
  async noteIds(step: Step, found: Held | undefined): Promise<void> {
    const { outcome, values } = this.context;
    const own = JSON.stringify(['target' in step && step.target, templatesOf(step)]);
    const labels = [...new Set(this.idTemplates)]
      .filter((template) => own.includes(JSON.stringify(template).slice(1, -1)))
      .map((template) => render(template, values.text));
    const ids = (found && labels.length && (await askPage(found.frame, 'idsOf', labels))) || [];
    for (const [index, label] of labels.entries())
      outcome.ids.set(label, [...(outcome.ids.get(label) ?? []), ...(ids[index] ?? [])]);
  }

  /** Notes the row that the step clicks in or ticks. */
  async noteRow(step: Step, found: Held | undefined): Promise<void> {
    const role = this.namesRows && rowRoleOf(step);
    const row = role && found && (await askPage(found.frame, 'heldRow', found.ref, true));
    if (role && row) this.context.outcome.rows.add(role, row);
  }

  async enter(step: EntryStep, found: Found | undefined, timeout_ms: number, next?: AnyStep): Promise<void> {
    const { outcome, values, plan, page } = this.context;
    const templates = templatesOf(step);
    const isSecret = templates.some((template) =>
      usesIn(template).some(({ name }) => Object.hasOwn(plan.secrets, name)),
    );
    const texts = isSecret ? [] : templates.map((template) => render(template, values.text));
    // It is asked first and awaited last, so it costs no time.
    const before =
      found && step.action !== 'type'
        ? found.frame.ask('fieldValue', found.ref).catch(() => undefined)
        : undefined;
    const isFirst = templates.every((template) => !outcome.fields.changed.has(template));
    for (const [index, template] of templates.entries())
      outcome.fields.willEnter(template, /^(fill|type)$/.test(step.action) ? texts[index] : undefined);
    // The key that follows may be meant to take a suggestion.
    const awaitSuggestions = next?.action === 'press' && next.key !== 'Tab' && found?.suggests;
    let chosen: string[] | undefined;
    const onChosen = (labels: string[]) => (chosen = labels);
    const { url } = await page.activeTab();
    const { dialog, navigated } = await this.input(step, found, timeout_ms, { awaitSuggestions, onChosen });
    const was = await before;
    if (was?.member) outcome.fields.members.push({ template: templates[0] ?? '', ...was.member });
    if (isFirst && was && holdsAlready(step, was, texts))
      for (const template of templates) outcome.fields.changed.delete(template);
    else if (isFirst && (step.action === 'check' ? was?.checked : (was?.chosen ?? was?.text)) !== undefined)
      for (const template of templates) outcome.fields.differed.add(template);
    if (isFirst && step.action === 'fill' && !isSecret && was?.text !== undefined)
      outcome.fields.replaced.set(step.value, was.text);
    // A step with a check of its own may expect the page to rewrite the text.
    if (!found || step.action === 'type' || dialog || navigated || (step.action === 'fill' && step.expect))
      return;
    if (step.action === 'select') await this.noteIds(step, found);
    const target = values.target(step.target);
    const find = () =>
      this.hands.waiting(step, async (waiter) => {
        const tab = await page.activeTab();
        const match = tab.url === url ? await waiter.only(tab, target) : undefined;
        return match && { frame: found.frame, ref: match.ref };
      });
    // One that is drawn anew with its old text is entered again before its form is sent.
    const rewritten = async () => {
      const field = await find();
      return field && (await field.frame.ask('fieldValue', field.ref))?.text !== was?.text
        ? field
        : undefined;
    };
    const held = await this.heldBy(step, found, isSecret ? null : (texts[0] ?? ''), rewritten);
    if (!held) return;
    // A late default may have undone the choice already. A list that adds a tag or acts as a menu empties itself too.
    const isUndone = held.chosen?.every((label) => !label.trim() || label === was?.chosen?.[0]);
    if (
      chosen &&
      isUndone &&
      !chosen.every((label) => held.chosen?.includes(label)) &&
      this.isSentAlone(templates)
    ) {
      await this.input(step, found, timeout_ms);
      held.chosen = chosen;
    }
    const enter = async (field: Held) => void (await this.input(step, field, timeout_ms));
    outcome.fields.add({
      frame: found.frame,
      ref: found.ref,
      name: targetSummary(target),
      was: was?.text,
      again: { find, enter },
      ...held,
    });
  }

  /** Whether a commit has the value in a field that holds no list. */
  private isSentAlone([template]: string[]): boolean {
    return flatten(this.context.plan.steps)
      .filter(isPageStep)
      .flatMap((step) => Object.entries(commitOf(step)?.fields ?? {}))
      .some(([name, expected]) => spelledOut(expected).value === template && !/(\.\d+|\[\d*\])$/.test(name));
  }

  private async input(
    step: EntryStep,
    field: Held | undefined,
    timeout_ms: number,
    options?: RunOptions,
  ): Promise<PageResult> {
    const { secrets, values } = this.context;
    const on = { ref: field?.ref, timeout_ms };
    const entry = (template: string) => secrets.entry(template, values.text);
    switch (step.action) {
      case 'fill':
        return this.hands.send({ action: 'fill', ...on, text: entry(step.value) }, options);
      case 'type':
        return this.type(step, field, on, options);
      case 'select':
        return this.hands.send(
          {
            action: 'select',
            ...on,
            values: step.value.flatMap((value) => values.itemsIn(value) ?? entry(value)),
          },
          {
            ...options,
            labelsOnly: step.value
              .flatMap(usesIn)
              .some(({ name }) => wasLabel(this.context.plan.params[name])),
          },
        );
      case 'check':
        return this.hands.send({
          action: 'check',
          ...on,
          checked: render(String(step.checked), values.text) === 'true',
        });
    }
  }

  /** Enter may send the form, so a line break in a value is typed with Shift. One in the skill's own text is meant as the key. */
  private async type(
    { value }: Step & { action: 'type' },
    field: Held | undefined,
    on: { ref?: string; timeout_ms: number },
    options?: RunOptions,
  ) {
    const { secrets, values, page } = this.context;
    const [first = '', ...more] = secrets
      .entry(value, (use) => values.text(use).replace(/\r\n?|\n/g, '\0'))
      .split('\0');
    if (
      more.length &&
      !(await askPage(field?.frame ?? (await page.activeTab()).main, 'takesLines', field?.ref ?? null))
    )
      throw new Stop(
        'value_changed',
        'The value has a line break, and its field takes one line. Nothing was typed.',
      );
    let result =
      first || !more.length
        ? await this.hands.send({ action: 'type', ...on, text: first }, options)
        : undefined;
    for (const line of more) {
      result = await this.hands.send({ action: 'press', ...on, key: 'Shift+Enter' });
      if (line) result = await this.hands.send({ action: 'type', ...on, text: line }, options);
    }
    return result as PageResult;
  }

  /** What the field must still hold when its form is sent. Null stands for a secret. */
  private async heldBy(
    step: Exclude<EntryStep, { action: 'type' }>,
    { frame, ref }: Held,
    text: string | null,
    rewritten: () => Promise<Held | undefined>,
  ): Promise<Partial<Entered> | undefined> {
    if (step.action === 'check')
      return {
        checked: render(String(step.checked), this.context.values.text) === 'true',
        isRadio: step.target.role === 'radio',
      };
    if (step.action === 'select') {
      const { chosen } = (await frame.ask('fieldValue', ref).catch(ignoreGone)) ?? {};
      return { chosen: chosen?.slice(0, 1) };
    }
    const took = (field?: Held) => field && ask(field.frame, 'took', field.ref, text);
    const hasTaken = async () => (await took({ frame, ref })) ?? took(await rewritten());
    if ((await hasTaken().catch(ignoreGone)) === false)
      throw new Stop('check_failed', 'The check failed: the page changed or cut the text that was entered.');
    return text === null ? undefined : { text, reformats: step.reformats };
  }
}

/** Where the example gave a label, another value is not some option's hidden id. */
const wasLabel = (param?: Param) => param?.options?.includes(String(param.example)) === true;

function holdsAlready(step: EntryStep, { text, chosen, checked }: FieldValue, texts: string[]): boolean {
  if (step.action === 'check')
    return step.target.role === 'radio' ? checked === true : String(checked) === texts[0];
  return step.action === 'select'
    ? chosen?.join() === texts.join()
    : text !== undefined && texts[0] !== undefined && sameValue(texts[0], text);
}
