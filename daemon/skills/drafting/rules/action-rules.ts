import type { ActionRule, Actions } from './rule.ts';

type Action = Actions[number];

const CONTAINER_ROLES = /^(main|navigation|form|region|group|heading|banner|contentinfo|table)$/;

const keyOf = (action: Action | undefined) =>
  action && 'element' in action && action.element ? JSON.stringify(action.element.target) : undefined;

const onSameElement = (one: Action, other: Action) => keyOf(one) !== undefined && keyOf(one) === keyOf(other);

export function isOnBackground(action: Action): boolean {
  if (action.type !== 'click') return false;
  const { role, name, text, hints } = action.element.target;
  return role ? CONTAINER_ROLES.test(role) : !(name ?? text ?? hints?.icon);
}

/** Drops each action that the one after it makes needless. */
const dropBefore =
  (isNeedless: (last: Action, next: Action, beforeLast?: Action) => boolean) => (actions: Actions) => {
    const kept: Actions = [];
    for (const next of actions) {
      for (let last = kept.at(-1); last && isNeedless(last, next, kept.at(-2)); last = kept.at(-1))
        kept.pop();
      kept.push(next);
    }
    return kept;
  };

export const ACTION_RULES: ActionRule[] = [
  {
    name: 'drop a click on the background that changed nothing',
    reason: 'It did no part of the work, and its element may be hard to find again.',
    apply: (actions) =>
      actions.filter((action) => !(action.type === 'click' && isOnBackground(action) && !action.changed)),
  },
  {
    name: 'drop a Tab that only moved the focus',
    reason: 'The next step finds its own element. After an arrow key, Tab takes a suggestion, so it stays.',
    apply: dropBefore(
      (last, next, beforeLast) =>
        last.type === 'press' &&
        /^(Shift\+)?Tab$/.test(last.key) &&
        !(beforeLast?.type === 'press' && beforeLast.key.startsWith('Arrow')) &&
        keyOf(next) !== undefined,
    ),
  },
  {
    name: 'drop the click that opened a file chooser',
    reason: 'The upload gives its files to the input, and needs no chooser.',
    apply: dropBefore(
      (last, next) =>
        next.type === 'upload' &&
        next.element.target.hints?.type === 'file' &&
        last.type === 'click' &&
        !last.changed,
    ),
  },
  {
    name: 'drop the click that focused a field',
    reason: 'A fill focuses its field itself.',
    apply: dropBefore(
      (last, next) => last.type === 'click' && next.type === 'fill' && onSameElement(last, next),
    ),
  },
  {
    name: "keep a field's last value",
    reason: 'The values before it were slips or drafts, and would become parameters that do nothing.',
    apply: dropBefore(
      (last, next) =>
        last.type === next.type && /^(fill|check|select)$/.test(next.type) && onSameElement(last, next),
    ),
  },
  {
    name: "keep a field's last value after a return to it",
    reason: 'Only other fields were entered in between, so the earlier value was never used.',
    apply: (actions) =>
      actions.filter((action, index) => {
        const later = actions.slice(index + 1);
        const again = later.findIndex((other) => other.type === 'fill' && onSameElement(action, other));
        const isEntry = (other: Action) => other.type === 'fill' && !other.effects?.requests?.length;
        return action.type !== 'fill' || again < 0 || !later.slice(0, again).every(isEntry);
      }),
  },
  {
    name: 'drop the clicks that selected a text to copy',
    reason: "They would be known by the example's text, and the step that reads needs none.",
    apply: dropBefore(
      (last, next) =>
        last.type === 'click' &&
        next.type === 'read' &&
        !/^(link|button|tab|option|menuitem)$/.test(last.element.target.role ?? '') &&
        !last.effects?.requests?.length &&
        (onSameElement(last, next) ||
          last.element.around.own
            .slice(0, 1)
            .some(({ text }) => next.value.includes(text) || (last.count && text.includes(next.value)))),
    ),
  },
  {
    name: 'choose by its words a suggestion that was taken by keys',
    reason: 'For Ann Reed, the first suggestion may be Joann Reed.',
    apply(actions, givenValues) {
      const kept = [...actions];
      for (let index = 0; index < kept.length; index++) {
        const entry = kept[index];
        if ((entry?.type !== 'fill' && entry?.type !== 'type') || !entry.element || !('value' in entry))
          continue;
        const after = kept.slice(index + 1);
        const isArrow = (action: Action) => action.type === 'press' && /^Arrow(Down|Up)$/.test(action.key);
        const between = after.findIndex((action) => !isArrow(action) && action.type !== 'wait');
        const taking = after[between];
        if (taking?.type !== 'press' || !/^(Enter|Tab)$/.test(taking.key) || !entry.value) continue;
        const label = taking.key === 'Enter' || between ? taking.element?.highlighted : undefined;
        if (!label && !after.slice(0, between).some(isArrow)) continue;
        const isGiven = givenValues.includes(entry.value);
        const completed = givenValues.find((value) =>
          value.toLowerCase().includes(entry.value.toLowerCase()),
        );
        const value =
          label && (!isGiven || givenValues.includes(label)) ? label : isGiven ? entry.value : completed;
        if (!value || (label && label !== value && !/^ [<(]\S+@/.test(label.slice(value.length)))) continue;
        const { at, tab, page_url, effects } = taking;
        kept.splice(index, between + 2, {
          type: 'select',
          element: entry.element,
          values: [value],
          at,
          tab,
          page_url,
          effects,
        });
      }
      return kept;
    },
  },
  {
    name: 'complete a value that was taken from suggestions',
    reason: 'Someone who types "Arg" and takes the suggestion Argentina meant to enter Argentina.',
    apply: (actions, givenValues) =>
      actions.map((action, index) => {
        const next = actions.slice(index + 1).find(({ type }) => type !== 'wait');
        const typed = (action.type === 'fill' || action.type === 'type') && 'value' in action && action.value;
        if (!typed || givenValues.includes(typed) || next?.type !== 'click') return action;
        const value = givenValues.find(
          (each) =>
            each.toLowerCase().startsWith(typed.toLowerCase()) &&
            next.element.around.own.some(({ text }) => text === each),
        );
        return value ? { ...action, value, shown_in: [] } : action;
      }),
  },
];
