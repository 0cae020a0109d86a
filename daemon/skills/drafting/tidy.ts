import type { RecordedAction } from '../../contract/handoffs.ts';
import type { Demonstration } from '../recording/demonstration.ts';

type Action = Demonstration['actions'][number];

const keyOf = (action: Action | undefined) =>
  action && 'element' in action && action.element ? JSON.stringify(action.element.target) : undefined;

/** Leaves out what only served the hand that did it: a click to focus a field, a Tab to the next. */
export function tidy(actions: Action[]): Action[] {
  const kept: Action[] = [];
  for (const action of actions) {
    if (action.type === 'click' && isIdle(action)) continue;
    for (let last = kept.at(-1); last && isMadeNeedless(last, action, kept.at(-2)); last = kept.at(-1))
      kept.pop();
    kept.push(action);
  }
  return kept;
}

/** Someone who types "Arg" and takes the suggestion Argentina meant to enter that. */
export function completed(actions: Action[], values: string[]): Action[] {
  return actions.map((action, index) => {
    const next = actions.slice(index + 1).find(({ type }) => type !== 'wait');
    const typed = (action.type === 'fill' || action.type === 'type') && 'value' in action && action.value;
    if (!typed || values.includes(typed) || next?.type !== 'click') return action;
    const value = values.find(
      (each) =>
        each.toLowerCase().startsWith(typed.toLowerCase()) &&
        next.element.around.own.some(({ text }) => text === each),
    );
    return value ? { ...action, value, shown_in: [] } : action;
  });
}

/** A click on the background that changed nothing. */
function isIdle({ element: { target }, changed }: RecordedAction & { type: 'click' }): boolean {
  const inert =
    !target.role ||
    /^(main|navigation|form|region|group|heading|banner|contentinfo|table)$/.test(target.role);
  return (
    inert && !changed && (target.role !== undefined || !(target.name ?? target.text ?? target.hints?.icon))
  );
}

function isMadeNeedless(last: Action, next: Action, beforeLast: Action | undefined): boolean {
  const same = keyOf(last) !== undefined && keyOf(last) === keyOf(next);
  if (last.type === 'press' && /^(Shift\+)?Tab$/.test(last.key)) {
    // After an arrow key, Tab takes a suggestion.
    const completes = beforeLast?.type === 'press' && beforeLast.key.startsWith('Arrow');
    return !completes && keyOf(next) !== undefined;
  }
  if (next.type === 'upload')
    return last.type === 'click' && next.element.target.hints?.type === 'file' && !last.changed;
  if (next.type === 'fill') return same && (last.type === 'click' || last.type === 'fill');
  return same && last.type === next.type && (next.type === 'check' || next.type === 'select');
}
