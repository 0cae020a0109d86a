import type { Field } from '../../browser/wire/fields.ts';
import type { Look } from '../../contract/skill-checks.ts';
import { Target } from '../../contract/skill-steps.ts';
import { literal } from '../format/template.ts';
import { findFields } from '../outcome/find-fields.ts';
import type { ExamplePages } from './example-pages.ts';
import type { Place, Value } from './record-search.ts';
import type { DraftStep } from './rules/rule.ts';

/** The one caption that had another word after it before the step, as Status had Open. */
function stateAmong(fields: Field[], earlier: string[]): Field | undefined {
  const isWord = (text = '') => /^[\p{L} ]{2,30}$/u.test(text);
  const [state, other] = fields.filter(({ name, value }) => {
    const at = earlier.indexOf(name);
    const was = earlier[at + 1];
    return at >= 0 && isWord(value) && isWord(was) && !fields.some((field) => field.value === was);
  });
  return other ? undefined : state;
}

/** A step such as "Close" enters nothing. Its row then says something new, or the page no longer offers it. */
export async function lookForState(
  pages: ExamplePages,
  steps: DraftStep[],
  picks: Value[],
): Promise<Look | undefined> {
  const [{ step, action } = {}, before] = steps.filter(({ step }) => step.action !== 'dialog').toReversed();
  if (
    !step ||
    !action ||
    !('element' in action) ||
    !action.element ||
    action.element.target.frame ||
    step.next_page
  )
    return undefined;
  // What a run finds on a plain load says nothing if the example had to do more to get there.
  const isFirstOnPage =
    !before || before.step.action === 'open' || before.action?.effects?.landing_url === action.page_url;
  const { target, around } = action.element;
  const page = isFirstOnPage && (await pages.loadWith(action.page_url, Target.parse(target)));
  if (!page || page.asksForSignIn) return undefined;
  const url = pages.addressOf(action.page_url);
  const place: Place = url ? { url } : { from: 'form' };
  const keyIn = (fields: Field[]) =>
    findFields(picks, fields, () => [], true)
      .map(({ field, value }) => [field, (value as Value).template] as const)
      .slice(0, 1);
  for (const { fields, isRow, links } of around.row.length ? page.records.toReversed() : []) {
    // Another row may have the same text in another column.
    const column = /\[(.*)\]/.exec(('target' in step && step.target?.text_in?.at(-1)) || '')?.[1];
    const [key] = isRow ? keyIn(fields.filter(({ name }) => name.startsWith(column ?? ''))) : [];
    const earlier = [...around.row, ...around.own].map(({ text }) => text);
    const hasChanged = around.row.some(({ text }) => !fields.some(({ value }) => value.includes(text)));
    const isNew = ({ value }: Field) =>
      hasChanged &&
      /^[\p{L} ]{2,30}$/u.test(value) &&
      !earlier.some((text) => text.includes(value) || value.includes(text)) &&
      !links.some(([text]) => value.includes(text));
    const [state, other] = new Map(
      fields
        .filter(isNew)
        .toReversed()
        .map((field) => [field.value, field]),
    ).values();
    if (!key || !state || (other && page.hasTarget === false)) continue;
    return {
      ...place,
      in: 'row',
      fields: Object.fromEntries([key, [state.name, { value: state.value, as: 'state' }]]),
    };
  }
  const fields = around.row.length ? [] : (page.records[0]?.fields ?? []);
  const shown = keyIn(fields);
  const state = stateAmong(fields, action.effects?.stood ?? []);
  if (state && page.hasTarget !== false)
    return {
      ...place,
      in: 'page',
      fields: Object.fromEntries([...shown, [state.name, { value: literal(state.value), as: 'state' }]]),
    };
  if (page.hasTarget !== false || !('target' in step)) return undefined;
  return { ...place, in: 'page', fields: Object.fromEntries(shown), gone: step.target };
}
