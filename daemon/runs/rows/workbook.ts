// Reads an .xlsx file by the type and the format of each cell.
import { type Cell, type CellValue, formatValue, type Sheet } from 'hucre';
import { readXlsx } from 'hucre/xlsx';
import { fromBufferPromise } from 'yauzl';
import { MIB } from '../../contract/config/limits.ts';
import { messageOf } from '../../contract/errors.ts';
import type { ParamValue } from '../../contract/skill-steps.ts';
import { belowHeader, type Fit, headerAmong, isBlank, type Line, refuse, type Table } from './table.ts';

const MOST_UNPACKED_MB = 150;
/** A spreadsheet keeps this many digits of a number. */
const DIGITS = 15;

export async function readWorkbook(bytes: Uint8Array, fit: Fit, name?: string): Promise<Table> {
  const sheets = await sheetsIn(bytes);
  const named = (list: { name: string }[]) => list.map((sheet) => `"${sheet.name}"`).join(', ');
  const [best, ...others] = sheets
    .filter((sheet) => (name ? sheet.name === name : !sheet.hidden && !sheet.veryHidden))
    .map((sheet) => {
      const lines = linesOf(sheet);
      return { ...sheet, lines, found: headerAmong(lines, fit)?.found ?? -1 };
    })
    .sort((a, b) => b.found - a.found);
  if (!best) throw refuse(`The workbook has no sheet "${name}". It has ${named(sheets)}.`);
  const rivals = others.filter(({ found }) => found > 0 && found === best.found);
  if (rivals.length)
    throw refuse(`The sheets ${named([best, ...rivals])} each have these columns. Name the sheet to read.`);
  const table = belowHeader(best.lines, fit);
  const hidden = table.lines.filter(({ line }) => best.rowDefs?.get(line - 1)?.hidden);
  const notes = [
    ...(others.some(({ lines }) => lines.length) ? [`Only the sheet "${best.name}" is read.`] : []),
    ...(hidden.length
      ? [`Hidden or filtered rows run too: ${hidden.length}, from line ${hidden[0]?.line}.`]
      : []),
  ];
  return { format: 'xlsx', delimiter: ',', ...table, notes };
}

async function sheetsIn(bytes: Uint8Array): Promise<Sheet[]> {
  if (bytes[0] !== 0x50)
    throw refuse('The workbook is an old .xls file, or has a password. Save it as .xlsx, without one.');
  let size = 0;
  try {
    for await (const entry of (await fromBufferPromise(Buffer.from(bytes))).eachEntry())
      size += entry.uncompressedSize;
    if (size <= MOST_UNPACKED_MB * MIB) return (await readXlsx(bytes, { readStyles: true })).sheets;
  } catch (error) {
    throw refuse(`The file is no whole .xlsx workbook (${messageOf(error)}). Save it again as .xlsx or CSV.`);
  }
  throw refuse(`The workbook unpacks to more than ${MOST_UNPACKED_MB} MB. Save the sheet alone, or as CSV.`);
}

function linesOf({ rows, cells: details, merges = [] }: Sheet): Line[] {
  const lines = rows.map((values, row): Line => {
    const cells: Line['cells'] = [];
    for (const [column, value] of values.entries()) {
      const cell = cellOf(value, details?.get(`${row},${column}`));
      if (!isBlank(cell)) cells[column] = cell;
    }
    return { line: row + 1, cells };
  });
  // A cell that is merged downwards shows its value for each of those rows.
  for (const { startRow, endRow, startCol } of merges)
    for (const { cells } of lines.slice(startRow + 1, endRow + 1))
      if (cells.length) cells[startCol] = lines[startRow]?.cells[startCol];
  return lines.filter(({ cells }) => cells.length);
}

function cellOf(value: CellValue, cell?: Cell): ParamValue | undefined {
  // A program that wrote a formula has stored no result for it.
  if (value === null) return cell?.formula ? '#CALC!' : undefined;
  const format = cell?.style?.numFmt ?? '';
  if (value instanceof Date) return dateOf(value, format);
  if (typeof value !== 'number') return value;
  if (Math.abs(value) >= 10 ** DIGITS) return value.toExponential(5).toUpperCase();
  const exact = Number(value.toPrecision(DIGITS));
  if (/%/.test(format.replace(/"[^"]*"|\\./g, ''))) return `${Number((exact * 100).toPrecision(DIGITS))}%`;
  // Such a format is how a sheet shows a code: 00417, or 030-1234.
  const isCode = /^[0\\ -]{2,}$/.test(format) && Number.isInteger(exact) && exact >= 0;
  if (isCode) return formatValue(exact, format);
  const [, decimals] = /^0\.(0+)$/.exec(format) ?? [];
  const shown = decimals && exact.toFixed(decimals.length);
  // As text, three decimals could be taken for thousands.
  if (shown && Number(shown) === exact && decimals.length !== 3) return shown;
  return `${exact}`.includes('e') ? exact.toLocaleString('en', { maximumFractionDigits: 20 }) : exact;
}

function dateOf(value: Date, format: string): string {
  const iso = new Date(Math.round(value.getTime() / 1000) * 1000).toJSON() ?? '#VALUE!';
  const time = iso.slice(11, 19).replace(/:00$/, '');
  // A duration counts its hours from the spreadsheet's first day.
  if (/\[h+\]/i.test(format)) {
    const days = Math.max(0, Math.floor((value.getTime() - Date.UTC(1899, 11, 31)) / 86_400_000));
    return `${days * 24 + Number(time.slice(0, 2))}${time.slice(2)}`;
  }
  if (iso < '1900') return time;
  return time === '00:00' ? iso.slice(0, 10) : `${iso.slice(0, 10)} ${time}`;
}
