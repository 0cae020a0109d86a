// Which column gives which parameter, and which unused ones were surely meant to be used.
import { diffChars } from 'diff';
import type { StartBatch } from '../../contract/runs.ts';
import type { Param, Plan } from '../../contract/skill-steps.ts';
import { flatten, namesIn } from '../../skills/format/step-tree.ts';
import { fold, refuse, type Table } from './table.ts';

/** What the results add after `state`, `reason`, the outputs and `run_id`. */
export const LATER_RESULTS = ['sent', 'confirmed', 'url', 'files'];

export type ColumnChoices = Pick<StartBatch, 'columns' | 'ignore' | 'key'>;

export const isRequired = (param: Param) => !param.optional && param.default === undefined;

export function mapColumns(
  { header, headerLine }: Table,
  { params, secrets, steps, unentered = [] }: Plan,
  { columns: chosen = {}, ignore = [], key }: ColumnChoices,
) {
  const secret = Object.keys(secrets).find((name) => header.some((column) => fold(column) === fold(name)));
  if (secret)
    throw refuse(
      `The column ${secret} is a secret, and rows are stored. Remove it, and give the secret apart or from the vault.`,
    );
  const stray = Object.keys(chosen).find((name) => !Object.hasOwn(params, name));
  if (stray)
    throw refuse(`"${stray}" is not a parameter. The skill takes ${Object.keys(params).join(', ')}.`);

  const problems: string[] = [];
  const find = (name: string) => {
    const exact = header.filter((column) => column === name);
    const fitting = exact.length ? exact : header.filter((column) => fold(column) === fold(name));
    if (fitting.length > 1) problems.push(`Several columns are named ${name}. Rename all but one.`);
    return fitting[0] === undefined ? -1 : header.indexOf(fitting[0]);
  };
  const indexes = new Map(
    Object.keys(params).map((name) => [name, chosen[name] === null ? -1 : find(chosen[name] ?? name)]),
  );
  const keyIndex = key === undefined ? -1 : (indexes.get(key) ?? find(key));
  const lacking = Object.entries(params).filter(([name]) => indexes.get(name) === -1);
  const nothingFits = lacking.length === indexes.size;
  const missing = [
    ...lacking.flatMap(([name, param]) =>
      nothingFits || chosen[name] || isRequired(param) ? (chosen[name] ?? name) : [],
    ),
    ...(key !== undefined && keyIndex < 0 ? [`the key ${key}`] : []),
  ];
  if (missing.length)
    problems.push(
      `The file has no column for ${missing.join(', ')}. Its header, on line ${headerLine}, has: ${header.join(', ').slice(0, 300)}`,
    );

  const used = new Set([...indexes.values(), keyIndex]);
  const unused = header.filter((column, index) => column && !used.has(index));
  const ignored = new Set(ignore.map(fold));
  const fixedFields = flatten(steps).flatMap((step) =>
    /^(fill|type|select|check)$/.test(step.action) && 'target' in step && !namesIn(step).length
      ? [step.target?.label ?? step.target?.name ?? []].flat().map(fold)
      : [],
  );
  for (const column of missing.length ? [] : unused.filter((each) => !ignored.has(fold(each)))) {
    const [meant] =
      lacking.find(([name]) => chosen[name] !== null && isAlike(fold(name), fold(column))) ?? [];
    if (meant)
      problems.push(
        `The column "${column}" is no parameter, and ${meant} has no column. Rename it, choose it for ${meant}, or ignore it.`,
      );
    else if (fixedFields.includes(fold(column)))
      problems.push(
        `The column "${column}" is no parameter: the skill always enters the same there. Make it one in the skill's review, or ignore the column.`,
      );
    else if (unentered.map(fold).includes(fold(column)))
      problems.push(
        `The column "${column}" is no parameter: no step of the skill enters it, though its example had a value. Show the job again, or ignore the column.`,
      );
  }
  return { indexes, keyIndex, unused, problems };
}

/** One begins the other, or they differ by a slip of the keys. */
function isAlike(name: string, column: string): boolean {
  const shorter = Math.min(name.length, column.length);
  if (shorter >= 3 && (name.startsWith(column) || column.startsWith(name))) return true;
  return shorter >= 3 && diffChars(name, column, { maxEditLength: shorter > 7 ? 4 : 2 }) !== undefined;
}

/** A file of results, as the rows that it was made from. */
export function withoutResults(table: Table): Table {
  const { header, format } = table;
  const last = (name: string) => header.findLastIndex((column) => column.replace(/^result_/, '') === name);
  const [from, runId] = [last('state'), last('run_id')];
  if (format === 'jsonl' || from < 1 || last('reason') !== from + 1 || runId < from) return table;
  const count = runId + 1 - from + LATER_RESULTS.filter((name) => last(name) > runId).length;
  const restore = <Cell>(cell: Cell) =>
    format === 'csv' && typeof cell === 'string' ? unguarded(cell) : cell;
  const kept = <Cell>(cells: Cell[]) => [...cells.slice(0, from), ...cells.slice(from + count)].map(restore);
  return {
    ...table,
    header: kept(header),
    lines: table.lines.map((each) => ({
      ...each,
      cells: kept(each.cells),
      earlier: each.cells[runId]?.toString(),
    })),
  };
}

/** The results put an apostrophe before what begins like a formula, and before such an apostrophe. */
export const GUARDED = /^'+(\s*[=+\-@]|[\t\r])/;
const unguarded = (cell: string) => (GUARDED.test(cell) ? cell.slice(1) : cell);
