import type { ElementDescriptor, RecordedAction } from '../../../contract/handoffs.ts';
import { usesIn } from '../../format/template.ts';
import { isWeb, withoutQuery } from '../url-templates.ts';
import type { Actions, DraftStep, StepRule } from './rule.ts';

const isPassive = ({ type }: Actions[number]) => type === 'read' || type === 'wait';

/** Where the action's tab was when the next input was given, or the recording ended. */
function urlAfter({ tab, page_url }: RecordedAction, later: Actions): string {
  let url = page_url;
  for (const next of later) {
    if (next.type === 'replayed' || (next.type === 'navigate' && next.by !== 'page')) break;
    if (next.tab === tab) url = next.type === 'navigate' ? next.url : next.page_url;
    if (next.type !== 'navigate' && (next.tab !== tab || !isPassive(next))) break;
  }
  return url;
}

/** Takes the clicks that turned a month or a page off the end of the steps. */
function takeTurns(steps: DraftStep[], kind: ElementDescriptor['turns']): DraftStep[] {
  const turns = ({ action }: DraftStep) => action?.type === 'click' && action.element.turns === kind;
  return steps.splice(steps.findLastIndex((step) => !turns(step)) + 1);
}

export const STEP_RULES: StepRule[] = [
  {
    name: 'check that a click changes the page',
    reason:
      'A click that comes before the page listens is lost. A field or a page behind a dialog cannot react.',
    apply({ step, action }, { later }) {
      if (action.type !== 'click' || !action.changed || action.element.target.role === 'textbox') return;
      if (later[0]?.type !== 'dialog') step.expect = { change: true };
    },
  },
  {
    name: 'check the address that a step led to',
    reason: 'A form that stays where it was has not been accepted.',
    apply({ step, action, picked }, { later, urls }) {
      const url = urlAfter(action, later);
      if (isPassive(action) || !isWeb(url) || withoutQuery(url) === withoutQuery(action.page_url)) return;
      step.expect = { url: urls.pattern(url, action.page_url, picked) };
    },
  },
  {
    name: 'keep a step to the kind of page where it was shown',
    reason: 'A site may send a run to another page, which has a field or a button of the same name.',
    apply({ step, action: { page_url } }, { urls }) {
      if (!('target' in step && step.target && isWeb(page_url))) return;
      const pattern = urls.pattern(page_url);
      // A value that keeps its slashes gives the path another shape.
      if (!usesIn(pattern).some(({ filter }) => filter === 'path'))
        step.on = pattern.replace(/\{\{.*?\}\}/g, '*') || '/';
    },
  },
  {
    name: "drop the clicks that turned a calendar's months",
    reason: 'Another date needs other turns, which the run makes itself.',
    apply({ step }, { earlier }) {
      if ('target' in step && step.target?.date) takeTurns(earlier, 'month');
    },
  },
  {
    name: "turn a list's pages until the target is there",
    reason: "Another value's row may be on any page.",
    apply({ step, picked }, { earlier }) {
      const [turn] = picked ? takeTurns(earlier, 'page') : [];
      if (turn?.step.action === 'click')
        Object.assign(step, { next_page: turn.step.target, on: turn.step.on });
    },
  },
  {
    name: 'make the menus on the way to a picked item optional',
    reason: "Another value's item may be under another menu.",
    apply({ picked }, { earlier }) {
      const hovers = earlier.slice(earlier.findLastIndex(({ step }) => step.action !== 'hover') + 1);
      for (const { step } of picked ? hovers : [])
        if (!usesIn(JSON.stringify(step)).length) step.optional = true;
    },
  },
];
