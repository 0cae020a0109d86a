import { basename, join } from 'node:path';
import { type Cli, COMPUTER_ARGUMENT, printable, SESSION_ARGUMENT, table } from './cli.ts';
import type { Place, Progress } from './copy.ts';

const ID_ARGUMENT = ['<id>', 'as `conifer artifact list` shows it'] as const;

export function addCpCommands(cli: Cli): void {
  cli.program
    .command('cp')
    .description("copy a file or folder into or out of a session's directory")
    .argument('<source>', 'a local path, COMPUTER/SESSION:PATH, or - for standard input')
    .argument('<destination>', 'likewise; an existing folder, or a path that ends in /, receives the source')
    .option('-r, --recursive', 'changes nothing: folders are always copied whole')
    .addHelpText(
      'after',
      `
Examples:
  conifer cp invoices/ work/research:
  conifer cp work/research:downloads/report.csv .`,
    )
    .action(async (source: string, destination: string) => {
      const { copy, localPlace, sessionPlace } = await import('./copy.ts');
      const locate = (text: string): [Place, string] => {
        const [, session, path] = /^([\w-]+\/[\w-]+):(.*)$/s.exec(text) ?? [];
        return session ? [sessionPlace(cli.session(session).files), path || '.'] : [localPlace, text];
      };
      const [from, to] = [locate(source), locate(destination)];
      if (from[0] === to[0])
        throw new Error(
          'Neither path is in a session. Write one as COMPUTER/SESSION:PATH, such as work/research:notes.txt.',
        );
      const progress: Progress = { files: 0, bytes: 0, total: 0, skipped: [] };
      const label = () =>
        `Copying ${sizeOf(progress.bytes)}${progress.total ? ` of ${sizeOf(progress.total)}` : ''}`;
      const path = await cli.progress(label, copy(from, to, progress));
      const { files, bytes, skipped } = progress;
      for (const name of skipped) cli.note(`conifer: skipped ${printable(name)}, a link or special file`);
      if (destination !== '-')
        cli.print(
          { path, files, bytes, skipped },
          `Copied ${files} file${files === 1 ? '' : 's'} (${sizeOf(bytes)}) to ${path}.`,
        );
    });
  addArtifactCommands(cli);
}

function addArtifactCommands(cli: Cli): void {
  const artifact = cli.program
    .command('artifact')
    .description('keep files beyond their session, and fetch them');
  const artifactsOf = (computer: string) => cli.client().computer(computer).artifacts;
  const save = async (chunks: AsyncIterable<Uint8Array>, name: string, destination = '.') => {
    const { localPlace } = await import('./copy.ts');
    const into = destination.endsWith('/') || (await localPlace.isDirectory(destination));
    const path = into ? join(destination, name) : destination;
    await cli.progress('Fetching', localPlace.write(path, chunks, {}));
    if (path !== '-') cli.print({ path }, printable(path));
  };

  artifact
    .command('list')
    .alias('ls')
    .description("list a Computer's artifacts, also while it is stopped")
    .argument(...COMPUTER_ARGUMENT)
    .action(async (computer: string) => {
      const artifacts = await artifactsOf(computer).list();
      const rows = artifacts.map((one) => [
        one.id,
        one.session_name,
        one.created_at,
        sizeOf(one.size),
        one.filename,
      ]);
      cli.print(
        artifacts,
        rows.length ? table(['ID', 'SESSION', 'CREATED', 'SIZE', 'NAME'], rows) : 'No artifacts.',
      );
    });

  artifact
    .command('add')
    .description("keep a file of a session's directory as an artifact, and print its id")
    .argument(...SESSION_ARGUMENT)
    .argument('<path>', 'in the session')
    .action(async (reference: string, path: string) => {
      const { artifacts, files } = cli.session(reference);
      const added = await cli.progress('Storing', artifacts.upload(basename(path), await files.stream(path)));
      cli.print(added, added.id);
    });

  artifact
    .command('get')
    .description('save an artifact')
    .argument(...COMPUTER_ARGUMENT)
    .argument(...ID_ARGUMENT)
    .argument('[destination]', 'a file, a folder, or - for standard output (default: this folder)')
    .action(async (computer: string, id: string, destination?: string) => {
      const artifacts = artifactsOf(computer);
      const name = (await artifacts.list()).find((one) => one.id === id)?.filename ?? id;
      await save(await artifacts.stream(id), name, destination);
    });

  artifact
    .command('zip')
    .description("save all of a Computer's artifacts as one zip file")
    .argument(...COMPUTER_ARGUMENT)
    .argument('[destination]', 'a file, a folder, or - for standard output (default: artifacts.zip)')
    .action(async (computer: string, destination?: string) =>
      save(await artifactsOf(computer).zip(), 'artifacts.zip', destination),
    );

  artifact
    .command('delete')
    .alias('rm')
    .description('delete an artifact')
    .argument(...COMPUTER_ARGUMENT)
    .argument(...ID_ARGUMENT)
    .action(async (computer: string, id: string) => {
      await artifactsOf(computer).delete(id);
      cli.print({ id, deleted: true }, `Deleted ${id}.`);
    });
}

function sizeOf(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}
