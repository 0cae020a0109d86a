import { basename, join } from 'node:path';
import { type Cli, COMPUTER_ARGUMENT, printable, SESSION_ARGUMENT, sizeOf, table } from './cli.ts';

const ID_ARGUMENT = ['<id>', 'as `conifer artifact list` shows it'] as const;

export function addCommands(cli: Cli): void {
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
