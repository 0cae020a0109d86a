import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import type { ResultsFormat, RowsFormat } from '../../contract/runs.ts';
import type { Artifacts } from '../../files/artifacts.ts';
import { zipOf } from '../../files/zip.ts';
import type { Value } from '../../skills/format/expressions.ts';
import { asText } from '../../skills/replay/run-values.ts';
import { asPlainCell } from '../../util/spreadsheet.ts';
import type { StoredBatch } from '../batch-store.ts';
import type { RunStore, StoredRun } from '../run-store.ts';
import { GUARDED, LATER_RESULTS } from './columns.ts';

/** A cell of a workbook holds no more. */
const LONGEST_CELL = 32_767;

/** Each row as it was given, with what became of it. A spreadsheet takes no cell of it for a formula. */
export async function resultsOf(
  batch: StoredBatch,
  store: RunStore,
  artifacts: Artifacts,
  format: ResultsFormat,
): Promise<Readable> {
  const kept = new Map(artifacts.list().map((artifact) => [artifact.id, artifact]));
  const filesOf = (run: StoredRun) => (run.artifacts ?? []).flatMap((id) => kept.get(id) ?? []);
  const { columns, delimiter, outputs: names } = batch.file;
  const taken = (name: string) => columns.some((column) => column.toLowerCase() === name.toLowerCase());
  const added = ['state', 'reason', ...names, 'run_id', ...LATER_RESULTS];
  const header = [...columns, ...added.map((name) => (taken(name) ? `result_${name}` : name))];
  const given = ({ internal: { cells = {} } }: StoredRun) => columns.map((_, index) => cells[index] ?? '');
  const cellsOf = (run: StoredRun) => [
    ...given(run),
    run.state,
    run.reason ?? '',
    ...names.map((name) => asText((run.outputs?.[name] ?? '') as Value)),
    run.id,
    run.sent?.state ?? (run.state === 'running' ? '' : run.internal.commits?.length ? 'unknown' : 'nothing'),
    `${run.confirmed ?? false}`,
    run.url ?? '',
    filesOf(run)
      .map(({ relative_path }) => relative_path)
      .join('\n'),
  ];

  async function* csv() {
    const guarded = (cell: string) => (GUARDED.test(cell) ? `'${cell}` : asPlainCell(cell));
    const lines = (rows: string[][], bom = false) =>
      stringify(
        rows.map((cells) => cells.map(guarded)),
        { delimiter, bom, record_delimiter: 'windows', quoted_match: /[\r\n]/ },
      );
    yield lines([header], true);
    for await (const page of store.pagesOf(batch.id)) yield lines(page.map(cellsOf));
  }
  async function* jsonl() {
    const line = (run: StoredRun) => {
      const { row, state, reason, outputs = {}, sent, confirmed = false, url, artifacts, id: run_id } = run;
      const values = Object.fromEntries(given(run).map((cell, index) => [columns[index], cell]));
      return `${JSON.stringify({ row, values, state, reason, outputs, sent, confirmed, url, artifacts, run_id })}\n`;
    };
    for await (const page of store.pagesOf(batch.id)) yield page.map(line).join('');
  }
  async function* sheet() {
    // Only what a spreadsheet would show with the same digits is a number.
    const typed = (cell: string) =>
      cell.length < 12 && `${Number(cell)}` === cell && /\d$/.test(cell)
        ? Number(cell)
        : cell.slice(0, LONGEST_CELL) || null;
    yield header;
    for await (const page of store.pagesOf(batch.id)) yield* page.map((run) => cellsOf(run).map(typed));
  }
  const open = async (as: RowsFormat) => {
    if (as !== 'xlsx') return Readable.from(as === 'csv' ? csv() : jsonl(), { objectMode: false });
    const { writeXlsxStream } = await import('hucre/xlsx');
    return Readable.from(writeXlsxStream(sheet(), { name: 'Results' }), { objectMode: false });
  };
  if (format !== 'zip') return open(format);

  const { format: own = 'csv' } = batch;
  const entries = [{ path: `results.${own}`, modified: new Date(), open: () => open(own) }];
  for await (const page of store.pagesOf(batch.id))
    for (const { id, relative_path: path, created_at } of page.flatMap(filesOf))
      entries.push({
        path,
        modified: new Date(created_at),
        open: async () => (await artifacts.read(id)).stream,
      });
  return zipOf(entries);
}
