import { type Cli, printable, sizeOf } from './cli.ts';
import type { Place, Progress } from './copy.ts';

export function addCommands(cli: Cli): void {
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
}
