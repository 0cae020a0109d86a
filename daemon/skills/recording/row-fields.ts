// Finds the field in which a request named the rows that the example had clicked in or ticked. Small numbers agree by
// chance, and a wrong guess stops good runs, so where two fields may be meant it takes neither.
import type { Field } from '../../browser/wire/fields.ts';
import type { RecordedAction, RowField } from '../../contract/handoffs.ts';
import { type Binding, keyOf } from '../outcome/find-fields.ts';
import { isTelling } from '../outcome/same-value.ts';
import type { HeldRow } from '../outcome/script-types.ts';
import { idNameOf, idsSentAs, listName } from '../outcome/worked-rows.ts';

const MOST_CLICKS = 5;

export interface ExampleRow {
  action: RecordedAction;
  row: HeldRow;
  /** What the site's JSON pairs with it. */
  paired: string[];
}

interface Candidate {
  name: string;
  ids: string[];
  rows: ExampleRow[];
}

const isInPath = ({ name }: Pick<Field, 'name'>) => /^\/\d+$/.test(name);
const keyIn = ({ name }: Candidate) => keyOf(name.replaceAll('#', '0'));
const saysId = (candidate: Candidate) => /(ids?|pks?)$/.test(keyIn(candidate));
const ownIds = ({ row }: ExampleRow) => row.ids.filter(({ isShared, isWord }) => !isShared && !isWord);
const holds = (row: ExampleRow, id: string) =>
  row.paired.includes(id) || ownIds(row).some(({ value }) => value === id);

function bestAmong(
  all: Candidate[],
  sent: Field[],
  isPlain: boolean,
  pageUrl: string,
): Candidate | undefined {
  const isCalledAlike = ({ name, ids, rows }: Candidate) =>
    rows.flatMap(ownIds).some((id) => ids.includes(id.value) && keyOf(id.name) === idNameOf(name, sent));
  const sure = all.filter((each) => isCalledAlike(each) || each.rows.length > 1 || each.ids.every(isTelling));
  if (sure.length) return sure.findLast(isInPath) ?? sure.find(saysId) ?? sure[0];
  // On a later page, a small number may be anything's.
  if (!all.every(({ rows }) => rows.every(({ action }) => action.page_url === pageUrl))) return undefined;
  if (all.some(isInPath)) return all.every(isInPath) ? all.at(-1) : undefined;
  const [one, other] = all.some(saysId) ? all.filter(saysId) : all;
  if (!one || other) return undefined;
  return saysId(one) || (isPlain && !/^[01]$/.test(one.ids.join())) ? one : undefined;
}

/** One for the ticks together, and one for each of the last rows by itself. `found` are the fields of the example's values. */
export function rowFieldsIn(sent: Field[], found: Binding[], all: ExampleRow[], pageUrl: string): RowField[] {
  const entered = found.filter(({ value }) => !/^(pick|flag)$/.test(value.kind));
  const known = new Set(all.flatMap((each) => [...each.paired, ...ownIds(each).map(({ value }) => value)]));
  // A path that has the record's name has the ids of other things.
  const hasNameInPath = found.some(
    ({ field, as, text }) => isInPath({ name: field }) && as !== 'id' && !known.has(text),
  );
  const names = sent
    .filter(({ value }) => known.has(value) || known.has(value.split(',')[0] ?? ''))
    .filter(
      (field) => !entered.some((each) => each.field === field.name) && !(hasNameInPath && isInPath(field)),
    )
    .map(({ name }) => listName(name));
  const fields = [...new Set(names)].map((name) => ({ name, ids: idsSentAs(name, sent) }));
  const fieldFor = (rows: ExampleRow[]): RowField[] => {
    const candidates = fields
      .filter(({ ids }) => ids.length && ids.every((id) => rows.some((row) => holds(row, id))))
      .map((field) => ({ ...field, rows: rows.filter((row) => field.ids.some((id) => holds(row, id))) }));
    const best = bestAmong(candidates, sent, !entered.length, pageUrl);
    return best ? [{ field: best.name, of: best.rows.map(({ action }) => action.at) }] : [];
  };
  const rows = all.filter(({ action, row }) => !(action.type === 'check' && row.isChoice));
  const ticks = rows.filter(({ action }) => action.type === 'check' && action.checked);
  return [ticks.length > 1 ? [ticks] : [], rows.slice(-MOST_CLICKS).map((row) => [row])]
    .flat()
    .flatMap(fieldFor);
}
