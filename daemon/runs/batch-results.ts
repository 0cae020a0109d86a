import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import type { Value } from '../skills/format/expressions.ts';
import { asText } from '../skills/replay/run-values.ts';
import { asPlainCell } from '../util/spreadsheet.ts';
import type { StoredBatch } from './batches.ts';
import type { StoredRun } from './run-store.ts';

/** Each row as it was given, with its state, outputs and reason. A spreadsheet takes no cell of it for a formula. */
export function resultsOf(
  { file }: StoredBatch,
  rows: Iterable<StoredRun>,
  format: 'csv' | 'jsonl',
): Readable {
  const { columns, delimiter, outputs: names } = file;
  const csv = (cells: (string | undefined)[], bom = false) =>
    stringify([cells.map((cell = '') => asPlainCell(cell))], {
      delimiter,
      bom,

      record_delimiter: 'windows',
      quoted_match: /[\r\n]/,
    });
  const taken = (name: string) => columns.some((column) => column.toLowerCase() === name.toLowerCase());

  function* lines() {
    const added = ['state', 'reason', ...names, 'run_id'].map((name) =>
      taken(name) ? `result_${name}` : name,
    );
    if (format === 'csv') yield csv([...columns, ...added], true);
    for (const {
      id,
      row,
      state,
      reason,
      outputs = {},
      sent,
      artifacts,
      internal: { cells = [] },
    } of rows) {
      if (format === 'csv')
        yield csv([
          ...cells,
          state,
          reason,
          ...names.map((name) => asText((outputs[name] ?? '') as Value)),
          id,
        ]);
      else {
        const values = Object.fromEntries(columns.map((column, index) => [column, cells[index]]));
        yield `${JSON.stringify({ row, values, state, reason, outputs, sent, artifacts, run_id: id })}\n`;
      }
    }
  }
  return Readable.from(lines(), { objectMode: false });
}
