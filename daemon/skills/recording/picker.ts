// Lets the person in control point at things and say what they are. It only reads: the page gets no input.
import { ConiferError } from '../../contract/errors.ts';
import type { Action } from '../../contract/handoffs.ts';
import type { Box, Pointed, Pointing, Teaching } from '../../contract/teaching.ts';
import type { AttachedTabs } from '../../page/tabs/attached-tabs.ts';
import type { Frame } from '../../page/tabs/frame.ts';
import { Progress } from '../../util/progress.ts';
import { freshName } from '../drafting/names.ts';
import { typesFitting } from '../format/columns.ts';
import { meets, type Row, typedRow, UnfitValue } from '../format/row-conditions.ts';
import { ask, framePath } from '../frame-script.ts';
import { actionInWords } from './action-words.ts';
import type { HandoffTranscript } from './handoff-transcript.ts';

const PATIENCE_MS = 10_000;
const MOST_BOXES = 300;

/** A point, in the frame that is drawn there. */
interface Spot {
  frame: Frame;
  x: number;
  y: number;
  /** From that frame's pixels to the window's. */
  inWindow(box: Box, kind: Pointed['boxes'][number]['kind']): Pointed['boxes'][number];
}

type Reading = Pointed & { action?: Action };

const nothing = (problem: string): Reading => ({ boxes: [], problem });

export class Picker {
  constructor(
    private readonly tabs: AttachedTabs,
    private readonly transcript: HandoffTranscript,
  ) {}

  describe(): Teaching {
    const actions = this.transcript.soFar();
    const last = actions.findLast(
      (action) => action.type === 'end_rows' || (action.type === 'rows' && action.work),
    );
    return {
      steps: actions
        .flatMap((action) => actionInWords(action) ?? [])
        .filter((step, at, all) => !/^(Unc|C)heck /.test(step) || step !== all[at - 1]),
      in_rows: last?.type === 'rows' && !last.take,
      can_undo: this.transcript.endsWithMark,
    };
  }

  async point(pointing: Pointing, signal: AbortSignal): Promise<Pointed> {
    const tab = await this.tabs.current(signal);
    if (tab.dialog) throw new ConiferError('dialog-open', 'The page has a dialog open. Answer it first.');
    const read = async () => {
      const spot = await spotAt(tab.main, pointing);
      return pointing.as === 'value' || pointing.as === 'sign'
        ? textAt(spot, pointing)
        : this.rowsAt(spot, pointing, tab.main);
    };
    const { action, ...pointed } =
      (await Progress.atMost(PATIENCE_MS, read())) ?? nothing('The page does not answer. Try again.');
    if (!pointing.record) return pointed;
    if (!action || pointed.problem) throw new ConiferError('invalid-field', pointed.problem ?? '');
    this.transcript.mark(action, { tab: tab.id, page_url: tab.url });
    return pointed;
  }

  endRows(): Teaching {
    const last = this.transcript.soFar().at(-1);
    if (!last || !this.describe().in_rows)
      throw new ConiferError('invalid-field', 'No rows are being worked on.');
    this.transcript.mark({ type: 'end_rows' }, { tab: last.tab, page_url: last.page_url });
    return this.describe();
  }

  undo(): Teaching {
    if (!this.transcript.endsWithMark)
      throw new ConiferError(
        'invalid-field',
        'Only what was just pointed out can be taken back. Drop other steps in review.',
      );
    this.transcript.unmark();
    return this.describe();
  }

  private async rowsAt({ frame, x, y, inWindow }: Spot, pointing: Pointing, main: Frame): Promise<Reading> {
    const { as, wider = 0, name, where = [], take, by, keep } = pointing;
    const list = await ask(frame, 'listAt', x, y, wider);
    if (!list) return nothing('There is no table or list here. Point at one of its rows.');
    const pager = pointing.next_page && (await spotAt(main, pointing.next_page));
    const control = pager && (await ask(pager.frame, 'controlAt', pager.x, pager.y));
    const columns = [...new Set(list.rows.flatMap(({ cells }) => Object.keys(cells)))].flatMap((column) => {
      const cells = list.rows.map((row) => row.cells[column] ?? '');
      const sample = cells.find(Boolean);
      return sample ? { name: column, sample, types: typesFitting(cells) } : [];
    });
    const ordered = [
      by,
      ...where.map(({ column, test }) => (/^(above|below|at_)/.test(test) ? column : undefined)),
    ];
    const fitting = columns.flatMap(({ name, types: [type] }) =>
      type && ordered.includes(name) ? [[name, type]] : [],
    );
    const types: Record<string, string> = { ...Object.fromEntries(fitting), ...pointing.columns };

    const named = [
      by,
      ...where.map(({ column }) => column),
      ...Object.values(keep ?? {}),
      ...Object.keys(types),
    ];
    const unknown = named.find(
      (column) => column !== undefined && !columns.some(({ name }) => name === column),
    );
    const unsure = columns.find(
      ({ name, types }) => ordered.includes(name) && types.length > 1 && !pointing.columns?.[name],
    );
    let matching: number[] = [];
    let problem = unknown && `The list has no column "${unknown}".`;
    try {
      matching = chosenAmong(
        list.rows.map(({ cells }) => typedRow(cells, types)),
        pointing,
        types,
      );
    } catch (error) {
      if (!(error instanceof UnfitValue)) throw error;
      problem ||= error.message;
    }
    if (unsure)
      problem ||= `"${unsure.sample}" can be read in two ways. Say how the column "${unsure.name}" is written.`;
    if (as === 'rows' && this.describe().in_rows) problem ||= 'End the work on the other rows first.';
    if (as === 'rows' && !list.key.length) problem ||= 'Nothing tells these rows apart.';

    const rows = list.rows.flatMap(({ boxes }, at) =>
      boxes.map((box) => inWindow(box, matching.includes(at) ? 'match' : 'other')),
    );
    const next = control
      ? pager.inWindow(control.box, 'next_page')
      : list.next && inWindow(list.next, 'next_page');
    return {
      boxes: [...rows.filter((box) => box.y + box.height > 0).slice(0, MOST_BOXES), ...(next ? [next] : [])],
      name: as === 'table' ? 'rows' : 'items',
      list: {
        columns,
        column: list.column,
        cell: list.cell,
        rows: list.rows.length,
        matches: matching.length,
        has_headings: list.isTable,
        has_next_page: Boolean(next),
      },
      problem,
      action: {
        ...{
          type: 'rows',
          work: as === 'rows',
          rows: list.selector,
          key: list.key,
          next_page: control?.target,
          not_next: next ? undefined : list.follower,
        },
        ...{ name, where, take, by, keep, columns: types },
      },
    };
  }
}

async function spotAt(main: Frame, point: { x: number; y: number }): Promise<Spot> {
  const corner = { x: 0, y: 0 };
  for (let frame = main; ; ) {
    const [x, y] = [point.x - corner.x, point.y - corner.y];
    const inner = await ask(frame, 'frameAt', x, y);
    const children = inner ? [...frame.children] : [];
    const child = children[(await Promise.all(children.map((each) => each.owner()))).indexOf(inner?.ref)];
    if (!inner || !child)
      return {
        frame,
        x,
        y,
        inWindow: (box, kind) => ({ ...box, x: box.x + corner.x, y: box.y + corner.y, kind }),
      };
    [frame, corner.x, corner.y] = [child, corner.x + inner.x, corner.y + inner.y];
  }
}

async function textAt({ frame, x, y, inWindow }: Spot, pointing: Pointing): Promise<Reading> {
  const found = await ask(frame, 'valueAt', x, y, pointing.wider ?? 0);
  if (!found) return nothing('There is no text here that a skill may read.');
  const { element, text, box } = found;
  const boxes = [inWindow(box, 'match')];
  if (pointing.as === 'sign') {
    // A number in it is mostly the example's own.
    const [lasting = ''] = text
      .split(/\S*\d\S*|\n/)
      .map((piece) => piece.trim())
      .sort((a, b) => b.length - a.length);
    const sign = pointing.text ?? lasting;
    const isShown = sign && text.replace(/\s+/g, ' ').toLowerCase().includes(sign.toLowerCase());
    const problem = isShown ? undefined : `Give some words of "${text}" that every run will see.`;
    return { boxes, text: sign, problem, action: { type: 'wait', text: sign } };
  }
  element.target.frame = await framePath(frame);
  const { label, row, column } = element.target;
  const name = freshName([label, column, row?.[0], element.around.near[0]], 'value', () => false);
  return { boxes, text, name, action: { type: 'read', element, value: text, name: pointing.name ?? name } };
}

/** The places of the rows that the choice means on this page. */
function chosenAmong(
  rows: Row[],
  { where = [], take, by = '' }: Pointing,
  types: Record<string, string>,
): number[] {
  const matching = rows.flatMap((row, at) => (where.every((each) => meets(row, each, types)) ? at : []));
  if (take === 'first') return matching.slice(0, 1);
  if (take !== 'highest' && take !== 'lowest') return matching;
  if ((types[by] ?? 'string') === 'string')
    throw new UnfitValue(`Choose a column of numbers or dates to take the ${take} of.`);
  const valued = matching.flatMap((at) => (rows[at]?.[by] == null ? [] : { at, value: rows[at][by] }));
  const beats = (a: string | number, b: string | number) => (take === 'highest' ? a > b : a < b);
  const best = valued.reduce(
    (most, each) => (most && !beats(each.value, most.value) ? most : each),
    valued[0],
  );
  return valued.filter(({ value }) => value === best?.value).map(({ at }) => at);
}
