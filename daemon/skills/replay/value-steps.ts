import { isDateType } from '../../contract/conditions.ts';
import type { Target, ValueStep } from '../../contract/skill-steps.ts';
import type { Value } from '../format/expressions.ts';
import { meets, type Row, typedRow, UnfitValue } from '../format/row-conditions.ts';
import { render, type Use } from '../format/template.ts';
import { stopAtErrorPage } from '../outcome/error-page.ts';
import type { PageSteps } from './page-steps.ts';
import type { RunValues } from './run-values.ts';
import { Stop } from './stop.ts';
import { onlyOnePage } from './target-waiter.ts';

type Extraction = Extract<ValueStep, { action: 'extract' }>;

const ALL_PAGES = 1000;
const MOST_ROWS = 100_000;

export function listOf(values: RunValues, expression: string): Value[] {
  const list = values.evaluate(expression);
  if (Array.isArray(list)) return list;
  throw new Stop('failed', `${expression} is no list.`);
}

/** Rows that are missing or unreadable are a stop: a total over the rest would be wrong in silence. */
export async function extractRows(steps: PageSteps, values: RunValues, step: Extraction): Promise<Value[]> {
  const { target, pages, next_page } = step;
  await steps.untilDataHasCome(step);
  const found = await steps.waiting(step, async (waiter) => {
    if (target) return steps.find(target, { action: 'extract' }, waiter);
    await waiter.untilList(step.rows);
    return undefined;
  });
  const { role, name, css: selector } = next_page ? values.target(next_page) : ({} as Target);
  const { table } = await steps.send({
    action: 'extract',
    ref: found?.ref,
    rows: step.rows,
    next: next_page && { role, name, selector },
    not_next: step.not_next && render(step.not_next, values.text),
    pages: step.one_page ? 1 : (pages ?? ALL_PAGES),
    max_rows: MOST_ROWS,
    timeout_ms: step.timeout_ms,
  });
  await steps.waiting(step, (waiter) => waiter.until((tab) => stopAtErrorPage(tab).then(() => true)));
  const { columns = [], rows = [], reason, followed_by } = table ?? {};
  if (reason && followed_by && pages !== 1)
    throw new Stop(
      'check_failed',
      `The list may have more rows behind ${JSON.stringify(followed_by)}. Give that as the step's next_page if it brings more, and as its not_next if not.`,
    );
  const shortfall = followed_by ? undefined : reason;
  if (step.one_page && shortfall?.includes('next page')) throw onlyOnePage();
  if (shortfall && !(pages && shortfall.includes('next page')))
    throw new Stop('check_failed', `Not all the rows could be read. ${reason}`);
  const needed = [
    Object.keys(step.columns ?? {}),
    step.key ?? [],
    step.where?.flatMap(({ column }) => column ?? []) ?? [],
  ];
  // An empty list has no columns, and one of cards has only those that some card fills.
  const kept = Object.values(step.keep ?? {});
  if (!step.rows || /table[^>]*$/.test(step.rows) || !kept.some((column) => columns.includes(column)))
    needed.push(kept);
  const missing = columns.length && needed.flat().find((column) => !columns.includes(column));
  if (missing)
    throw new Stop('not_found', `Column not found: there is no "${missing}" among ${columns.join(', ')}.`);
  try {
    return chosenRows(rows, values, step);
  } catch (error) {
    throw error instanceof UnfitValue ? new Stop('check_failed', error.message) : error;
  }
}

function chosenRows(rows: Record<string, string>[], values: RunValues, step: Extraction): Value[] {
  const { columns: types = {}, where = [], key = [], keep } = step;
  const iso = (use: Use) => values.text({ ...use, filter: 'iso' });
  const conditions = where.map((each) => ({
    ...each,
    value: render(each.value, isDateType(types[each.column ?? '']) ? iso : values.text),
  }));
  const typed = rows.map((row) => typedRow(row, types));
  const chosen = typed.filter((row) => conditions.every((each) => meets(row, each, types)));
  const keyOf = (row: Row) => key.map((column) => `"${row[column]}"`).join(' and ');
  const counts = new Map<string, number>();
  for (const row of key.length ? typed : []) counts.set(keyOf(row), (counts.get(keyOf(row)) ?? 0) + 1);
  const twin = chosen.find((row) => (counts.get(keyOf(row)) ?? 0) > 1);
  if (twin)
    throw new Stop('ambiguous', `The rows are ambiguous: more than one is ${keyOf(twin)}. None was touched.`);
  if (!keep) return chosen;
  return chosen.map((row) =>
    Object.fromEntries(
      Object.entries(keep).map(([name, column]) => [name, column in row ? (row[column] ?? null) : '']),
    ),
  );
}

export function pickRow(
  values: RunValues,
  { in: from, by = '', order }: Extract<ValueStep, { action: 'pick' }>,
): Value {
  const rows = listOf(values, from);
  if (order === 'only' && rows.length > 1)
    throw new Stop('ambiguous', `The pick is ambiguous: ${rows.length} rows fit, where one should.`);
  if ((order === 'only' || order === 'first') && rows[0] !== undefined) return rows[0];
  const keyed = rows.flatMap((row) => {
    const key: unknown = Reflect.get(Object(row), by);
    if (key === null) return [];
    if (typeof key === 'number' || /^\d{4}-\d\d-\d\d/.test(String(key)))
      return { row, key: key as number | string };
    throw new Stop(
      'failed',
      `The rows have no number or date in "${by}". Give that column its type where they are extracted.`,
    );
  });
  const [best, second] = keyed.sort((a, b) =>
    a.key === b.key ? 0 : a.key > b.key === (order === 'highest') ? -1 : 1,
  );
  if (!best) throw new Stop('not_found', `Row not found: ${from} has none.`);
  if (best.key === second?.key)
    throw new Stop('ambiguous', `The pick is ambiguous: several rows have the ${order} ${by}, ${best.key}.`);
  return best.row;
}
