// Work on rows is drafted as: read the whole list, choose among its rows, and for each go back and find it by its key.
// So no row is done twice or missed, however the work moves the rows between the pages.
import { isDateType } from '../../contract/conditions.ts';
import type { ElementDescriptor, ListEnd, RecordedAction, Rows } from '../../contract/handoffs.ts';
import type { AnyStep, Target } from '../../contract/skill-steps.ts';
import { literal, mapStrings, placeholder } from '../format/template.ts';
import { NoDraft } from './draft-jobs.ts';
import type { ExampleValues } from './example-values.ts';
import { freshName } from './names.ts';
import type { DraftStep } from './rules/rule.ts';

/** Knows which list is being worked on, and which of its rows the example took. */
export class RowWriter {
  private current?: { work: Rows; item: string; cells?: Record<string, string> };

  constructor(private readonly example: ExampleValues) {}

  begin(action: RecordedAction & Rows, url: () => string): DraftStep {
    const { example } = this;
    const { work, rows, key, keep, columns = {}, take } = action;
    const fresh = (wanted: string) => {
      const name = freshName([], wanted, (each) => example.has(each));
      example.addOutput(name, '');
      return name;
    };
    const where = action.where?.map(({ name, column, test, value }) => {
      const template = name
        ? example.named(name)
        : (example.find(value, { part: () => false }) ?? literal(value));
      const type = columns[column ?? ''] ?? 'string';
      if (type !== 'string') example.amend(template, { type: isDateType(type) ? 'date' : 'number' });
      return { column: column && literal(column), test, value: template };
    });
    const logic: AnyStep = {
      ...{
        action: 'extract',
        as: fresh(take ? 'rows' : (action.name ?? (work ? 'items' : 'rows'))),
        rows,
        ...this.endOf(action),
      },
      columns: Object.keys(columns).length ? columns : undefined,
      where: where?.length ? where : undefined,
      key: work ? key : undefined,
      keep: work || take ? undefined : keep,
    };
    const item = work || take ? fresh((take && action.name) || 'item') : '';
    if (work) {
      this.end();
      this.current = { work: action, item };
    }
    return { step: { action: 'wait' }, logic, list: { work: action, item, url } };
  }

  /** That a control adds no rows is a guess from the example's leaving it alone, so the reviewer is told. */
  endOf({ next_page, not_next }: ListEnd): ListEnd {
    if (not_next)
      this.example.warnings.add(
        `${JSON.stringify(not_next)} below the list is taken to bring no more rows. If it does, show that it turns the page, or give it as next_page.`,
      );
    return {
      next_page: next_page && mapStrings(next_page, literal),
      not_next: not_next && literal(not_next),
    };
  }

  end(): void {
    for (const column of this.current?.work.key ?? []) this.example.forget(`${this.current?.item}.${column}`);
    this.current = undefined;
  }

  readonly targetOf = ({ lists = [] }: ElementDescriptor): Target | undefined => {
    const { current } = this;
    const list = lists.find(({ rows }) => rows === current?.work.rows);
    if (!current || !list) return undefined;
    const { work, item } = current;
    current.cells ??= list.cells;
    if (work.key.some((column) => list.cells[column] !== current.cells?.[column])) return undefined;
    // The record's own page says these too.
    for (const column of work.key) this.example.addOutput(`${item}.${column}`, list.cells[column] ?? '');
    const cells = work.key.map((column) => [column, placeholder({ name: item, field: column })]);
    return { ...mapStrings(list.target, literal), rows: list.rows, cells: Object.fromEntries(cells) };
  };

  readonly cellOf = (text: string): string | undefined => {
    const [field] =
      Object.entries(this.current?.cells ?? {}).find(
        ([name, cell]) => cell === text && !/[|{}]/.test(name),
      ) ?? [];
    return field && this.current && text.length > 2
      ? placeholder({ name: this.current.item, field })
      : undefined;
  };
}

const planned = ({ step, logic }: DraftStep) => logic ?? step;
const inRow = ({ step }: DraftStep) => 'target' in step && step.target?.cells !== undefined;

/** The steps that lead to the list afresh: those that first did, unless one of them changed something. */
function wayBack(before: DraftStep[], start: string | undefined, url: () => string): AnyStep[] {
  const opened = before.findLastIndex(({ step }) => step.action === 'open');
  const since = before
    .slice(Math.max(opened, 0))
    .filter(({ step, logic }) => step.action !== 'read' && logic?.action !== 'extract');
  const isHarmless = since.every(
    (each) => !each.step.commit && !each.step.download && each.step.action !== 'tab' && !inRow(each),
  );
  if (!isHarmless || (opened < 0 && !start)) return [{ action: 'open', url: url(), afresh: true }];
  const steps = structuredClone(since.map(planned)).map((step) =>
    step.action === 'open' ? { ...step, new_tab: undefined, afresh: true } : step,
  );
  return opened < 0 && start ? [{ action: 'open', url: start, afresh: true }, ...steps] : steps;
}

/** The plan's steps, with the work on rows put into its loops. */
export function nest(flat: DraftStep[], start: string | undefined): AnyStep[] {
  return nestFrom(flat, 0, start);
}

function nestFrom(
  flat: DraftStep[],
  from: number,
  start: string | undefined,
  until = flat.length,
): AnyStep[] {
  const at = flat.findIndex(({ list }, index) => list && index >= from && index < until);
  const head = flat
    .slice(from, at < 0 ? until : at)
    .filter(({ endsRows }) => !endsRows)
    .map(planned);
  const { list, logic: extract } = flat[at] ?? {};
  if (!list || extract?.action !== 'extract') return head;
  const { work, item, url } = list;
  const back = () =>
    wayBack(
      flat.slice(0, at).filter(({ endsRows }) => !endsRows),
      start,
      url,
    );
  const pick: AnyStep[] = work.take
    ? [{ action: 'pick', in: extract.as, by: work.by, order: work.take, as: item }]
    : [];
  const ending = flat.findIndex((each, index) => index > at && (each.endsRows || each.list?.work.work));
  const end = ending < 0 ? until : ending;
  const body = flat.slice(at + 1, end);
  if (!work.work || work.take || !body.length) {
    if (work.work && body.length && !body.some(inRow)) throw notInRow();
    const isNeeded =
      at + 1 < until && !/^(open|tab)$/.test(flat[at + 1]?.step.action ?? '') && !flat[at + 1]?.endsRows;
    // Reading the list has left it at its last page.
    return [...head, extract, ...pick, ...(isNeeded ? back() : []), ...nestFrom(flat, at + 1, start, until)];
  }
  if (!body.some(inRow)) throw notInRow();
  const loop = (steps: AnyStep[]): AnyStep => ({ action: 'for_each', in: extract.as, as: item, steps });
  const rest = nestFrom(flat, end, start, until);
  if (!body.every(({ step }) => step.action === 'check' && !step.commit)) {
    const steps = nestFrom(flat, at + 1, start, end);
    while (steps.at(-1)?.action === 'back') steps.pop();
    const isOnList =
      rest.length > 0 &&
      rest[0]?.action !== 'open' &&
      flat.slice(end).find(({ action }) => action)?.action?.page_url === (work as RecordedAction).page_url;
    return [...head, extract, loop([...back(), ...steps]), ...(isOnList ? back() : []), ...rest];
  }
  // Ticks are for a button that follows, and would be lost with their page.
  const whole: AnyStep = { ...extract, one_page: true };
  const ifAny: AnyStep[] = rest.length
    ? [{ action: 'if', when: `size(${extract.as}) > 0`, steps: rest }]
    : [];
  return [...head, whole, loop(body.map(planned)), ...ifAny];
}

const notInRow = () =>
  new NoDraft(
    'not_reusable',
    'Rows were pointed out, but nothing was then done in one of them. Point them out again, and begin the work by clicking in one row.',
  );
