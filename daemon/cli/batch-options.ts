// The flags that say where a batch's rows and files are, and how to read them.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { FileSource } from '../contract/runs.ts';
import { type ComputerHandle, rowsContent } from '../sdk/index.ts';
import { repeated, wholeNumber } from './cli.ts';

export const ROWS_HELP =
  'a CSV, JSON lines or .xlsx file; - for standard input; or artifact:NAME, host:PATH or skill:NAME[:OUTPUT]';

export interface BatchFlags {
  sessions?: number;
  interval?: number;
  pauseAfter?: number;
  dryRun?: boolean;
  again?: boolean;
  key?: string;
  files?: string;
  sheet?: string;
  column?: string[];
  ignore?: string[];
  allowEmpty?: string[];
  dateOrder?: 'dmy' | 'mdy';
  skipInvalid?: boolean;
}

export function withBatchOptions(command: Command): Command {
  return command
    .option('--sessions <number>', 'how many rows run at once (default: 1)', wholeNumber)
    .option('--interval <seconds>', 'the least time between the starts of rows', wholeNumber)
    .option('--pause-after <number>', 'pause when this many rows in a row fail (default: 5)', wholeNumber)
    .option('--dry-run', 'go as far as the save, and refuse it')
    .option('--again', 'also run the rows that the skill has done before')
    .option('--key <column>', 'the column that says which record a row is')
    .option('--files <place>', 'the files that rows name: a folder, a zip file, artifact:NAME or host:PATH')
    .option('--sheet <name>', 'of a workbook in which several fit')
    .option('--column <PARAMETER=COLUMN>', 'for a column of another name; may be repeated', repeated)
    .option('--ignore <column>', 'a column that is meant to go unused; may be repeated', repeated)
    .option('--allow-empty <parameter>', 'an empty cell is a value for it; may be repeated', repeated)
    .addOption(new Option('--date-order <order>', 'for dates such as 03/04/2027').choices(['dmy', 'mdy']))
    .option('--skip-invalid', 'stop the rows that have a bad cell, and run the others');
}

/** What the flags name, and nothing else. Local files to upload are stored as an artifact. */
export async function batchOf(computer: ComputerHandle, rows: string | undefined, flags: BatchFlags) {
  const { sessions, interval, pauseAfter, dryRun, again, key, files, sheet, column, ignore } = flags;
  const columns = column?.map((pair) => {
    const [, name, header] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
    if (name) return [name, header || null];
    throw new Error(`--column ${pair}: write PARAMETER=COLUMN, such as --column title="Short text".`);
  });
  return {
    ...(rows !== undefined && rowsAt(rows)),
    files: files === undefined ? undefined : (sourceAt(files) ?? (await upload(computer, files))),
    sessions,
    interval_ms: interval && interval * 1000,
    pause_after: pauseAfter,
    dry_run: dryRun,
    again,
    key,
    sheet,
    columns: columns && Object.fromEntries(columns),
    ignore,
    allow_empty: flags.allowEmpty,
    date_order: flags.dateOrder,
    skip_invalid: flags.skipInvalid,
  };
}

function sourceAt(place: string): FileSource | undefined {
  const [, kind, name = ''] = /^(artifact|host):(.+)$/.exec(place) ?? [];
  return kind === 'host' ? { path: resolve(name) } : kind ? { artifact: name } : undefined;
}

function rowsAt(place: string) {
  const [, skill, output] = /^skill:([^:]+)(?::(.+))?$/.exec(place) ?? [];
  const source = skill ? { skill, output } : sourceAt(place);
  return source
    ? { source }
    : { ...rowsContent(readFileSync(place === '-' ? 0 : place)), filename: basename(place) };
}

async function upload({ batches }: ComputerHandle, path: string): Promise<FileSource> {
  const name = basename(resolve(path));
  if (!statSync(path).isDirectory()) return { artifact: (await batches.upload(name, readFileSync(path))).id };
  const { ZipFile } = await import('yazl');
  const zip = new ZipFile();
  const output = zip.outputStream as import('node:stream').Readable;
  zip.on('error', (error) => output.destroy(error));
  for (const entry of readdirSync(path, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) zip.addFile(file, relative(path, file));
  }
  zip.end();
  return { artifact: (await batches.upload(`${name}.zip`, output)).id };
}
