import type { InList } from '../../../contract/handoffs.ts';
import { meets } from '../../format/row-conditions.ts';
import type { ActionRule, Actions } from './rule.ts';

type Action = Actions[number];

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

const listsOf = (action: Action | undefined): InList[] =>
  (action && 'element' in action && action.element?.lists) || [];

const isAlike = (a: InList | undefined, b: InList | undefined) =>
  a && b && a.rows === b.rows && same(a.target, b.target);

export const ROW_RULES: ActionRule[] = [
  {
    name: 'work on each row that has a word, if that was done to several',
    reason: 'Next time other rows will have the word, or none.',
    apply(actions, givenValues) {
      if (actions.some((action) => action.type === 'rows' && action.work)) return actions;
      for (const [start, first] of actions.entries()) {
        const [list] = listsOf(first);
        if (!list || (first.type !== 'check' && first.type !== 'click')) continue;
        const end = [...actions, undefined].findIndex(
          (action, at) => at > start && !(action?.type === first.type && isAlike(listsOf(action)[0], list)),
        );
        const rows = actions.slice(start, end).map((action) => listsOf(action)[0]?.cells ?? {});
        if (new Set(rows.map((row) => list.key.map((column) => row[column]).join())).size < 2) continue;
        const conditions = givenValues
          .filter((value) => value.trim())
          .flatMap((value) =>
            Object.keys(list.cells).map((column) => ({ column, test: 'has_word' as const, value })),
          );
        // A value that is a whole cell picks its rows out by itself.
        const condition = conditions.find(
          (each) =>
            rows.every((row) => meets(row, each, {})) && rows.some((row) => row[each.column] !== each.value),
        );
        if (!condition) continue;
        const place = { at: first.at, tab: first.tab, page_url: first.page_url };
        const mark: Action = {
          type: 'rows',
          work: true,
          rows: list.rows,
          key: list.key,
          where: [condition],
          not_next: list.follower,
          ...place,
        };
        return actions.toSpliced(start, end - start, mark, first, { type: 'end_rows', ...place });
      }
      return actions;
    },
  },
  {
    name: 'keep the work on one row of those that were pointed out',
    reason: 'The run does it to each, so what the example did to a second row would be done twice.',
    apply(actions) {
      let work: { rows: string; key: string[]; first?: InList; isPast?: boolean } | undefined;
      let last: Action | undefined;
      return actions.filter((action) => {
        if (action.type === 'end_rows' || (action.type === 'rows' && action.work))
          work = action.type === 'rows' && !action.take ? { ...action } : undefined;
        if (!work) return true;
        const { rows, key } = work;
        const list = listsOf(action).find((each) => each.rows === rows);
        work.first ??= list;
        const isAnother = list && key.some((column) => list.cells[column] !== work?.first?.cells[column]);
        // After ticking several rows, a person goes on to the button that they are ticked for.
        const isNextTick =
          action.type === 'check' &&
          last?.type === 'check' &&
          listsOf(last).some((each) => isAlike(each, list));
        work.isPast ||= isAnother && !isNextTick;
        last = action;
        return !isAnother && !work.isPast;
      });
    },
  },
];
