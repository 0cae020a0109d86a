import { readFileSync } from 'node:fs';
import { type Cli, computerCommands, printable, table } from './cli.ts';

export function addCommands(cli: Cli): void {
  const identity = cli.program
    .command('identity')
    .description('list the sites that hold state, sign out of one, import cookies');
  const command = computerCommands(identity);
  const of = (computer: string) => cli.client().computer(computer).identity;

  command('list', 'list the sites that hold cookies or storage')
    .alias('ls')
    .action(async (computer: string) => {
      const sites = await of(computer).sites();
      const rows = sites.map(({ site, cookies, storage }) => [site, String(cookies), storage.join(' ')]);
      cli.print(
        sites,
        rows.length ? table(['SITE', 'COOKIES', 'STORAGE'], rows) : 'No site has stored anything yet.',
      );
    });

  command('sign-out', "remove a site's cookies and storage, and close its tabs in every session")
    .argument('<site>', 'such as example.com; its subdomains go with it')
    .action(async (computer: string, site: string) => {
      const gone = await cli.progress('Signing out', of(computer).signOut(site));
      const counts = `cookies: ${gone.cookies}, origins with storage: ${gone.storage.length}, tabs closed: ${gone.closed_tabs}`;
      cli.print(gone, `Removed what ${gone.site} had stored (${counts}). The site itself was not told.`);
    });

  command('import', 'add the sign-ins of a Playwright storageState, a cookies.txt or a JSON list of cookies')
    .argument('<file>', 'the file, or - for standard input')
    .action(async (computer: string, file: string) => {
      const text = new TextDecoder().decode(readFileSync(file === '-' ? 0 : file));
      const result = await cli.progress('Importing', of(computer).import(text));
      const skipped = result.skipped.map((line) => `Left out: ${printable(line)}`);
      const counts = `Imported cookies: ${result.cookies}. Origins with localStorage: ${result.origins.length}.`;
      cli.print(result, [counts, ...skipped].join('\n'));
      if (!result.cookies && !result.origins.length) process.exitCode = 1;
    });
}
