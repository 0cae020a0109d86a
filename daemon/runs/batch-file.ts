// Reads the rows of a batch from CSV as spreadsheets save it, or from JSON lines, and checks every one.
import { parse } from 'csv-parse/sync';
import { ConiferError, messageOf } from '../contract/errors.ts';
import { MAX_BATCH_ROWS } from '../contract/runs.ts';
import { type Param, ParamValue, type Plan } from '../contract/skill-steps.ts';
import { readCell } from '../skills/format/columns.ts';
import { checkValue } from '../skills/format/param-values.ts';

const DELIMITERS = [',', ';', '\t'];
/** A title and notes may stand above the header. */
const HEADER_WITHIN = 20;
const MOST_PROBLEMS = 10;
const TOTAL = /^\s*(grand )?(totals?|totale|sum|summe|gesamt)\s*:?\s*$/i;

export interface BatchRow {
  line: number;
  cells: string[];
  params: Record<string, ParamValue>;
}

export interface BatchFile {
  columns: string[];
  delimiter: string;
  rows: BatchRow[];
}

interface Line<Cell = string> {
  line: number;
  cells: Cell[];
}

interface Table {
  columns: string[];
  delimiter: string;
  lines: Line<ParamValue | undefined>[];
}

const refuse = (message: string) => new ConiferError('invalid-field', message);
const fold = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
const isRequired = (param: Param) => !param.optional && param.default === undefined;
const isBlank = (cell: ParamValue | undefined) =>
  cell === undefined || (typeof cell === 'string' && !cell.trim());

export function readBatchFile(content: string, { params, secrets }: Plan): BatchFile {
  if (content.includes('\0')) throw refuse('The file is not UTF-8 text. Save it as CSV UTF-8.');
  const text = content.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const { columns, delimiter, lines } = /^\s*[{[]/.test(text) ? readJsonLines(text) : readCsv(text, params);
  if (!lines.length) throw refuse('The file has no rows.');
  if (lines.length > MAX_BATCH_ROWS)
    throw refuse(`A batch has at most ${MAX_BATCH_ROWS} rows. Split the file.`);
  const secret = Object.keys(secrets).find((name) => columns.some((column) => fold(column) === fold(name)));
  if (secret)
    throw refuse(
      `The column ${secret} is a secret, and rows are stored. Remove it, and give the secret apart or from the vault.`,
    );

  const problems: string[] = [];
  const last = lines.length > 1 ? lines.at(-1) : undefined;
  if (last && TOTAL.test(String(last.cells.find((cell) => !isBlank(cell)))))
    problems.push(
      `Line ${last.line} looks like a sheet's total. Remove it, or move it up if it is a record.`,
    );
  const rows = lines.map(({ line, cells }): BatchRow => {
    if (cells.slice(columns.length).some((cell) => !isBlank(cell)))
      problems.push(
        `Line ${line} has more cells than the header. Put quotes round a value with "${delimiter}" in it.`,
      );
    return { line, cells: columns.map((_, index) => `${cells[index] ?? ''}`), params: {} };
  });
  for (const [name, param] of Object.entries(params)) {
    const index = columnOf(name, columns);
    const cells = lines.map(({ cells }) => cells[index]);
    const read = readerOf(param, cells, delimiter);
    for (const [at, row] of rows.entries()) {
      const cell = cells[at];
      const value = cell === undefined || isBlank(cell) ? undefined : read(cell);
      let problem = value === undefined && isRequired(param) ? 'is empty' : undefined;
      if (value === null)
        problem =
          'could be thousands or a fraction. Write it without a mark for thousands, or with two decimals';
      else if (value !== undefined) problem = checkValue(param, value).problem;
      if (problem) problems.push(`Line ${row.line}: ${name} ${problem}.`);
      else if (value !== undefined && value !== null) row.params[name] = value;
    }
  }
  if (!problems.length) return { columns, delimiter, rows };
  const more = problems.length > MOST_PROBLEMS ? ` And ${problems.length - MOST_PROBLEMS} more.` : '';
  throw refuse(`Nothing was run. ${problems.slice(0, MOST_PROBLEMS).join(' ')}${more}`);
}

function columnOf(name: string, columns: string[]): number {
  const exact = columns.filter((column) => column === name);
  const fitting = exact.length ? exact : columns.filter((column) => fold(column) === fold(name));
  if (fitting.length > 1) throw refuse(`Several columns are named ${name}. Rename all but one.`);
  return fitting[0] === undefined ? -1 : columns.indexOf(fitting[0]);
}

/** Whether 1,234 is a thousand or about one is told by the rest of its column. Null where that can't tell. */
function readerOf(
  { type }: Param,
  column: (ParamValue | undefined)[],
  delimiter: string,
): (cell: ParamValue) => ParamValue | null {
  const trimmed = (cell: ParamValue) => (typeof cell === 'string' ? cell.trim() : cell);
  if (type !== 'number') return trimmed;
  const texts = column.filter((cell) => typeof cell === 'string');
  const fitting = ['number', 'number with a decimal comma'].filter((style) =>
    texts.every((text) => !text.trim() || readCell(text, style) !== undefined),
  );
  return (cell) => {
    if (typeof cell !== 'string' || /[%\p{L}]/u.test(cell)) return trimmed(cell);
    // Its own digits stay, so that 1.50 and 007 are entered as they were written.
    const readings = fitting.map((style) => {
      const [group, point] = style === 'number' ? [',', '.'] : ['.', ','];
      return cell
        .replace(/[\s'\p{Sc}]/gu, '')
        .replaceAll(group, '')
        .replace(point, '.');
    });
    const [first, second = first] = readings;
    if (first !== undefined && (first === second || (delimiter === ',' && !cell.includes(',')))) return first;
    return first === undefined ? cell.trim() : null;
  };
}

function readCsv(text: string, params: Plan['params']): Table {
  const names = Object.keys(params);
  const required = names.filter((name) => params[name] && isRequired(params[name]));
  const has = (cells: string[], name: string) => cells.some((cell) => fold(cell) === fold(name));
  const candidates = DELIMITERS.flatMap((delimiter) =>
    linesOf(text, delimiter, HEADER_WITHIN).map((header) => ({
      delimiter,
      header,
      found: names.filter((name) => has(header.cells, name)).length,
    })),
  );
  const [best] = candidates.sort(
    (a, b) =>
      b.found - a.found || a.header.line - b.header.line || b.header.cells.length - a.header.cells.length,
  );
  if (!best) throw refuse('The file has no rows.');
  const { delimiter, header, found } = best;
  const missing = found ? required.filter((name) => !has(header.cells, name)) : names;
  if (missing.length)
    throw refuse(
      `The file has no column for ${missing.join(', ')}. Its header, on line ${header.line}, has: ${header.cells.join(', ').slice(0, 300)}`,
    );
  const isHeader = ({ cells }: Line) => cells.join() === header.cells.join();
  const lines = linesOf(text, delimiter).filter((each) => each.line > header.line && !isHeader(each));
  return { columns: header.cells.map((cell) => cell.trim()), delimiter, lines };
}

/** With `most`, only the start is read, and a line that doesn't parse is passed over: the delimiter may be another. */
function linesOf(text: string, delimiter: string, most?: number): Line[] {
  try {
    const records = parse(text, {
      delimiter,
      record_delimiter: '\n',
      info: true,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter !== '\t',
      skip_records_with_error: most !== undefined,
      skip_records_with_empty_values: true,
      to: most ?? MAX_BATCH_ROWS + HEADER_WITHIN + 1,
    }) as unknown as { record: string[]; info: { lines: number } }[];
    return records.map(({ record, info }) => ({
      line: info.lines - (record.join('').split('\n').length - 1),
      cells: record,
    }));
  } catch (error) {
    throw refuse(`The file is not valid CSV. ${messageOf(error)}`);
  }
}

function readJsonLines(text: string): Table {
  const objects = text.split('\n').flatMap((source, index) => {
    if (!source.trim()) return [];
    try {
      const value = JSON.parse(source);
      if (value?.constructor === Object) return { line: index + 1, value: value as Record<string, unknown> };
    } catch {}
    throw refuse(`Line ${index + 1} is no JSON object. Write one object on each line.`);
  });
  const columns = [...new Set(objects.flatMap(({ value }) => Object.keys(value)))];
  if (columns.length > 1000) throw refuse('The file has more than 1000 keys.');
  const cellOf = (value: unknown) =>
    value === null || value === undefined
      ? undefined
      : (ParamValue.safeParse(value).data ?? JSON.stringify(value));
  const lines = objects.map(({ line, value }) => ({
    line,
    cells: columns.map((name) => cellOf(Object.hasOwn(value, name) ? value[name] : undefined)),
  }));
  return { columns, delimiter: ',', lines };
}
