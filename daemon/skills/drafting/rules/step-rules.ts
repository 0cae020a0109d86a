import type { ElementDescriptor, RecordedAction } from '../../../contract/handoffs.ts';
import type { Target } from '../../../contract/skill-steps.ts';
import { stepSummary } from '../../format/step-summary.ts';
import { literal, mapStrings, usesIn } from '../../format/template.ts';
import { isWeb, withoutQuery } from '../url-templates.ts';
import type { Actions, DraftStep, StepRule } from './rule.ts';

const hasWords = ({ name, label }: Target) => (name ?? label) !== undefined;
const isPassive = ({ type }: Actions[number]) => /^(read|wait|rows|end_rows)$/.test(type);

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
export function takeTurns(steps: DraftStep[], kind: ElementDescriptor['turns']): DraftStep[] {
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
      // A download is its own evidence, and a tooltip that went meanwhile is no reaction.
      if (later[0]?.type !== 'dialog' && !action.effects?.downloaded) step.expect = { change: true };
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
    name: 'take the top row for the one that was just made',
    reason: "Its number is the example's own, and by that a run would find the example's record.",
    apply({ step, action, picked }, { earlier, example }) {
      const [list] = ('element' in action && action.element?.lists) || [];
      if (!list || picked || !('target' in step) || !step.target || !earlier.some((each) => each.step.commit))
        return;
      const { row = [], name = '', text = [], frame } = step.target;
      if (
        ![...row, name, ...text].some(
          (words) => /\d/.test(words) && Object.values(list.cells).includes(words),
        )
      )
        return;
      if (!list.index)
        step.target = { ...mapStrings(list.target, literal), rows: list.rows, position: '1', frame };
      example.warnings.add(
        list.index
          ? `Every run takes the example's own row here. If it should be the new one, point the row out: ${stepSummary(step)}.`
          : `The top row is taken to be the one that the run has just made: ${stepSummary(step)}.`,
      );
    },
  },
  {
    name: 'let "select all" stand only for a list of one page',
    reason: 'It ticks the rows that are shown, and a longer list would be left half done.',
    apply({ step, action }, { example }) {
      if (step.action !== 'check' || action.type !== 'check' || !action.element.ticksAll) return;
      if (action.element.ticksAll === 'list') step.target.hints = { ...step.target.hints, whole: true };
      else
        example.warnings.add(
          `The list has more pages, and this ticks only the rows of one: ${stepSummary(step)}.`,
        );
    },
  },
  {
    name: 'keep what a click brought into view',
    reason: 'A site may remember a fold or a switch, and its markup need not show which way it stands.',
    apply({ step, action, picked }, { earlier }) {
      const { step: opener, picked: openerPicked } = earlier.at(-1) ?? {};
      if (opener?.action !== 'click' || !opener.expect?.change || opener.commit || opener.count) return;
      // Another view may have a namesake of a record, and another record's panel the same controls.
      if (picked || openerPicked || opener.target.row || !('target' in step) || !step.target) return;
      if (!('element' in action && action.element?.isNew) || step.target.row || !hasWords(step.target))
        return;
      opener.reveals = { ...step.target, hints: undefined };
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
