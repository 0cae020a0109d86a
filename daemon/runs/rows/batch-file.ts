// Reads a file as the rows of a batch, and checks every one.
import { MAX_BATCH_ROWS, type RowsFormat, type StartBatch } from '../../contract/runs.ts';
import type { ParamValue, Plan } from '../../contract/skill-steps.ts';
import { readerOf } from './cells.ts';
import { type ColumnChoices, isRequired, mapColumns, withoutResults } from './columns.ts';
import { findingParams, identifier, plainValue, type RowIdentity, relate, type Usual } from './identity.ts';
import { fold, isBlank, readText, type Table, tooManyRows } from './table.ts';
import { finderAmong, uploadsOf } from './uploads.ts';

const MOST_PROBLEMS = 10;
const TOTAL = /^\s*(grand )?(totals?|totale|sum|summe|gesamt)\s*:?\s*$/i;

export type ReadOptions = ColumnChoices &
  Pick<StartBatch, 'sheet' | 'allow_empty' | 'date_order' | 'skip_invalid'> & {
    /** Those given with the batch, for rows to upload. */
    fileNames?: string[];
    usual?: Usual;
  };

export interface BatchRow {
  line: number;
  /** By the column's index, without the empty ones. */
  cells: Record<number, string>;
  params: Record<string, ParamValue>;
  identity: RowIdentity;
  problem?: string;
  earlier?: string;
}

export interface BatchFile {
  format: RowsFormat;
  delimiter: string;
  header: string[];
  /** The column of each parameter. */
  columns: Record<string, string | null>;
  unused: string[];
  notes: string[];
  /** With any, nothing may run. */
  problems: string[];
  rows: BatchRow[];
}

/** Throws if the file can't be read at all. What is wrong with its columns or cells is in `problems`. */
export async function readBatchFile(
  bytes: Uint8Array,
  plan: Plan,
  options: ReadOptions = {},
): Promise<BatchFile> {
  const table = withoutResults(await tableOf(bytes, plan, options));
  const { format, delimiter, header, lines } = table;
  if (lines.length > MAX_BATCH_ROWS) throw tooManyRows();
  const { indexes, keyIndex, unused, problems } = mapColumns(table, plan, options);
  const checked = checkRows(table, plan, options, indexes, keyIndex, problems);
  const invalid = checked.flatMap(({ line, problem }) => (problem ? `Line ${line}: ${problem}` : []));
  if (!problems.length && !options.skip_invalid) problems.push(...invalid);
  const valid = checked.filter(({ problem }) => !problem);
  relate(valid.map(({ identity }) => identity));
  const twins = valid.filter(({ identity }) => identity.nth > 1).map(({ line }) => line);
  const notes = [
    ...table.notes,
    ...(unused.length ? [`These columns are not entered anywhere: ${few(unused).join(', ')}.`] : []),
    ...(twins.length ? [`Like a line above, and yet a row of its own: line ${few(twins).join(', ')}.`] : []),
    ...(options.skip_invalid && invalid.length ? [`Some rows can't run. ${few(invalid).join(' ')}`] : []),
  ];
  const columns = Object.fromEntries([...indexes].map(([name, index]) => [name, header[index] ?? null]));
  return { format, delimiter, header, columns, unused, notes, problems: few(problems), rows: checked };
}

const few = (items: (string | number)[]): string[] =>
  items.length > MOST_PROBLEMS
    ? [...items.slice(0, MOST_PROBLEMS).map(String), `and ${items.length - MOST_PROBLEMS} more`]
    : items.map(String);

async function tableOf(bytes: Uint8Array, { params }: Plan, { columns, sheet }: ReadOptions): Promise<Table> {
  const wanted = Object.keys(params).map((name) => fold(columns?.[name] ?? name));
  const fit = (cells: string[]) => {
    const names = new Set(cells.map(fold));
    return wanted.filter((name) => names.has(name)).length;
  };
  // A zip file, or the container of an older or encrypted workbook.
  if (!/^(504b0304|d0cf11e0)/.test(Buffer.from(bytes.subarray(0, 4)).toString('hex')))
    return readText(bytes, fit);
  return (await import('./workbook.ts')).readWorkbook(bytes, fit, sheet);
}

/** Adds to `problems` what concerns the file as a whole. */
function checkRows(
  table: Table,
  plan: Plan,
  { allow_empty = [], date_order, fileNames, usual }: ReadOptions,
  indexes: Map<string, number>,
  keyIndex: number,
  problems: string[],
): BatchRow[] {
  const { header, lines, delimiter } = table;
  const readers = Object.entries(plan.params).map(([name, param]) => {
    const index = indexes.get(name) ?? -1;
    const column = lines.map(({ cells }) => cells[index]);
    return { name, param, index, read: readerOf(param, column, table, date_order) };
  });
  const [identify, uploads, find] = [identifier(plan, usual), uploadsOf(plan), finderAmong(fileNames ?? [])];
  const finds = findingParams(plan).some((name) => indexes.get(name) === keyIndex);
  const keyed = readers.find(({ index }) => index === keyIndex);
  let lacksFiles = false;

  const rows = lines.map(({ line, cells, earlier }, at): BatchRow => {
    const found: string[] = [];
    const params: BatchRow['params'] = {};
    if (at > 0 && at === lines.length - 1 && TOTAL.test(String(cells.find((cell) => !isBlank(cell)))))
      found.push("It looks like a sheet's total. Remove it, or move it up if it is a record.");
    if (cells.slice(header.length).some((cell) => !isBlank(cell)))
      found.push(`It has more cells than the header. Put quotes round a value with "${delimiter}" in it.`);
    for (const { name, param, index, read } of readers) {
      const cell = cells[index];
      if (cell !== undefined && !isBlank(cell)) {
        const reading = read(cell);
        if (reading.problem === undefined) params[name] = reading.value;
        else found.push(`${name} ${reading.problem}.`);
      } else if (param.type === 'string' && allow_empty.includes(name)) params[name] = '';
      else if (isRequired(param))
        found.push(
          `${name} is empty.${param.type === 'string' ? ' Fill it in, or allow it to be empty.' : ''}`,
        );
    }
    const identity = identify(params);
    if (keyIndex >= 0) {
      identity.key = {
        column: fold(header[keyIndex] ?? ''),
        value: (keyed && plainValue(keyed.param, params[keyed.name])) || `${cells[keyIndex] ?? ''}`.trim(),
        finds,
      };
      if (!identity.key.value) found.push(`Its key, ${header[keyIndex]}, is empty.`);
    }
    const paths = found.length || problems.length ? [] : uploads(params);
    lacksFiles ||= !fileNames && paths.length > 0;
    if (fileNames) found.push(...paths.flatMap((path) => find(path).problem ?? []));
    const texts = Object.entries(cells).flatMap(([index, cell]) =>
      isBlank(cell) ? [] : [[index, `${cell}`]],
    );
    return {
      line,
      cells: Object.fromEntries(texts),
      params,
      identity,
      earlier,
      problem: found.join(' ') || undefined,
    };
  });
  if (lacksFiles)
    problems.push('The skill uploads files. Give them with the batch, as a folder or a zip file.');
  return rows;
}
