// A file's lines and cells as they are written. What they mean is for `batch-file.ts`.
import { parse } from 'csv-parse/sync';
import { ConiferError, messageOf } from '../../contract/errors.ts';
import { MAX_BATCH_ROWS, type RowsFormat } from '../../contract/runs.ts';
import { ParamValue } from '../../contract/skill-steps.ts';

const DELIMITERS = [',', ';', '\t'];
/** A title and notes may stand above the header. */
const HEADER_WITHIN = 20;
const MOST_COLUMNS = 1000;

export interface Line {
  line: number;
  /** By the column's index. Empty ones may be missing. */
  cells: (ParamValue | undefined)[];
  /** In a file of results, the run that had this line. */
  earlier?: string;
}

export interface Table {
  format: RowsFormat;
  delimiter: string;
  header: string[];
  headerLine: number;
  lines: Line[];
  notes: string[];
}

/** How many of the wanted columns a line names. */
export type Fit = (cells: string[]) => number;

export const refuse = (message: string) => new ConiferError('invalid-field', message);
export const tooManyRows = () => refuse(`A batch has at most ${MAX_BATCH_ROWS} rows. Split the file.`);
export const fold = (name: string) =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
export const isBlank = (cell: ParamValue | undefined) =>
  cell === undefined || (typeof cell === 'string' && !cell.trim());
const textsOf = ({ cells }: Line) => Array.from(cells, (cell) => `${cell ?? ''}`.trim());

/** The line that names the most columns, and of those the first. */
export function headerAmong(lines: Line[], fit: Fit) {
  const scored = lines.slice(0, HEADER_WITHIN).map((header) => {
    const names = textsOf(header);
    return { line: header.line, names, found: fit(names), width: names.filter(Boolean).length };
  });
  // Where no name is known, a title is told from the header by its few cells.
  return scored.sort((a, b) => b.found - a.found || (a.found ? 0 : b.width - a.width) || a.line - b.line)[0];
}

/** The header, and the lines below it that don't repeat it. */
export function belowHeader(all: Line[], fit: Fit): Pick<Table, 'header' | 'headerLine' | 'lines'> {
  const best = headerAmong(all, fit);
  if (!best) throw refuse('The file has no rows.');
  const { line: headerLine, names } = best;
  const header = names.slice(0, names.findLastIndex(Boolean) + 1);
  if (header.length > MOST_COLUMNS) throw refuse(`A file has at most ${MOST_COLUMNS} columns. Remove some.`);
  const isHeader = ({ cells }: Line) =>
    header.every((name, index) => `${cells[index] ?? ''}`.trim() === name);
  return { header, headerLine, lines: all.filter((each) => each.line > headerLine && !isHeader(each)) };
}

export function readText(bytes: Uint8Array, fit: Fit): Table {
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  return /^(\s*(```|\/\/|#).*\n)*\s*(\{|\[\s*[{\]])/.test(text) ? readJsonLines(text) : readCsv(text, fit);
}

function decode(bytes: Uint8Array): string {
  try {
    if (!bytes.includes(0)) return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {}
  throw refuse('The file is not UTF-8 text. In the spreadsheet, save it as CSV UTF-8 or as .xlsx.');
}

function readCsv(text: string, fit: Fit): Table {
  const [{ delimiter = ',' } = {}] = DELIMITERS.flatMap((delimiter) => {
    // A line that doesn't parse is passed over here: the delimiter may be another.
    const start = recordsOf(text, delimiter, { to: HEADER_WITHIN, skip_records_with_error: true });
    const header = headerAmong(start, fit);
    return header ? [{ delimiter, ...header }] : [];
  }).sort((a, b) => b.found - a.found || b.width - a.width);
  const all = recordsOf(text, delimiter, { to: 2 * MAX_BATCH_ROWS + HEADER_WITHIN });
  const table = belowHeader(all, fit);
  const blank = delimiter === '\t' ? ' ' : '[ \\t]';
  // The library takes a stray quote as text, also one that has swallowed the lines up to the next quote.
  const quoted = `"[^"]*(?:""[^"]*)*"${blank}*`;
  const quotedWord = `"[^"${delimiter}\\n]*" [^"${delimiter}\\n]+`;
  const cell = `${blank}*(?:${quoted}|${quotedWord}|[^"\\s${delimiter}][^${delimiter}\\n]*|)`;
  const cells = new RegExp(`${cell}(?:${delimiter}|\\s*$)`, 'gy');
  const broken = all.find(
    ({ line, raw }) => line >= table.headerLine && raw.includes('"') && raw.match(cells)?.join('') !== raw,
  );
  if (broken) throw unclosedQuote(broken.line);
  if (all.length === 2 * MAX_BATCH_ROWS + HEADER_WITHIN) throw tooManyRows();
  return { format: 'csv', delimiter, ...table, notes: [] };
}

const unclosedQuote = (line: number) =>
  refuse(
    `The file is not valid CSV. On line ${line}, a cell begins with a quote and doesn't end with one. Close it, and write a quote inside it twice.`,
  );

function recordsOf(text: string, delimiter: string, options: object): (Line & { raw: string })[] {
  const lines: (Line & { raw: string })[] = [];
  let next = 1;
  const breaksIn = (raw: string) => raw.split('\n').length - 1;
  const keep = (parsed: unknown) => {
    const { record, raw } = parsed as { record: string[]; raw: string };
    const line = next;
    next += breaksIn(raw);
    if (record.every(isBlank)) return null;
    lines.push({ line, cells: record, raw });
    return [];
  };
  // Blanks after a closing quote would make the quotes part of the value.
  const tidy = text.replace(
    new RegExp(`((?:^|[${delimiter}\\n]) *"[^"]*(?:""[^"]*)*")( *)(?=[${delimiter}\\n]|$)`, 'g'),
    '$1',
  );
  try {
    parse(tidy, {
      delimiter,
      record_delimiter: '\n',
      raw: true,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter !== '\t',
      on_record: keep,
      ...options,
    });
  } catch (error) {
    if (Reflect.get(error as object, 'code') === 'CSV_QUOTE_NOT_CLOSED') throw unclosedQuote(next);
    throw refuse(`The file is not valid CSV. ${messageOf(error)}`);
  }
  return lines;
}

/** A number whose digits JavaScript would change becomes text. */
const keepingDigits = (json: string) =>
  json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?(0|[1-9]\d*)(\.\d+)?$/.test(token) && String(Number(token)) !== token ? `"${token}"` : token,
  );

function readJsonLines(text: string): Table {
  const indexes = new Map<string, number>();
  const lines = text.split('\n').flatMap((source, index): Line[] => {
    if (!source.trim()) return [];
    const cells: Line['cells'] = [];
    const object = objectIn(source, index + 1);
    const { values, run_id: earlier } = object as { values?: unknown; run_id?: unknown };
    const isResult = typeof earlier === 'string' && typeof values === 'object' && values !== null;
    for (const [key, value] of Object.entries(isResult ? values : object)) {
      if (!indexes.has(key)) indexes.set(key, indexes.size);
      if (indexes.size > MOST_COLUMNS) throw refuse(`The file has more than ${MOST_COLUMNS} keys.`);
      if (value !== null)
        cells[indexes.get(key) ?? 0] = ParamValue.safeParse(value).data ?? JSON.stringify(value);
    }
    return [{ line: index + 1, cells, earlier: isResult ? earlier : undefined }];
  });
  return { format: 'jsonl', delimiter: ',', header: [...indexes.keys()], headerLine: 1, lines, notes: [] };
}

function objectIn(source: string, line: number): object {
  try {
    const value = JSON.parse(keepingDigits(source));
    if (Object.getPrototypeOf(value) === Object.prototype) return value;
  } catch {}
  throw refuse(`Line ${line} is no JSON object. Write one object on each line.`);
}
