import type { ValueStep } from '../../contract/skill-steps.ts';
import { readCell } from '../format/columns.ts';
import type { Value } from '../format/expressions.ts';
import type { PageSteps } from './page-steps.ts';
import type { RunValues } from './run-values.ts';
import { Stop } from './stop.ts';

const ALL_PAGES = 1000;

export function listOf(values: RunValues, expression: string): Value[] {
  const list = values.evaluate(expression);
  if (Array.isArray(list)) return list;
  throw new Stop('failed', `${expression} is no list.`);
}

/** Rows that are missing or unreadable are a stop: a total over the rest would be wrong in silence. */
export async function extractRows(
  steps: PageSteps,
  step: Extract<ValueStep, { action: 'extract' }>,
): Promise<Value[]> {
  const { target, pages, columns: types = {} } = step;
  const found = await steps.waiting(step, async (waiter) =>
    target ? steps.find(target, step, waiter) : void (await waiter.untilSettled()),
  );
  const { table } = await steps.send({
    action: 'extract',
    ref: found?.ref,
    pages: pages ?? ALL_PAGES,
    timeout_ms: step.timeout_ms,
  });
  const { columns = [], rows = [], reason } = table ?? {};
  if (reason && !(pages && reason.includes('next page')))
    throw new Stop('check_failed', `Not all the rows could be read. ${reason}`);
  const missing = Object.keys(types).find((name) => !columns.includes(name));
  if (missing)
    throw new Stop('not_found', `Column not found: there is no "${missing}" among ${columns.join(', ')}.`);
  return rows.map((row) => {
    const typed = Object.entries(types).map(([name, type]) => {
      const value = row[name]?.trim() || type === 'string' ? readCell(row[name] ?? '', type) : null;
      if (value === undefined)
        throw new Stop('check_failed', `The column "${name}" holds "${row[name]}", which is no ${type}.`);
      return [name, value];
    });
    return { ...row, ...Object.fromEntries(typed) };
  });
}

export function pickRow(
  values: RunValues,
  { in: from, by, order }: Extract<ValueStep, { action: 'pick' }>,
): Value {
  const keyed = listOf(values, from).flatMap((row) => {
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
