import { readFileSync } from 'node:fs';
import type { KnownSignIn } from '../contract/identity.ts';
import { withScheme } from '../contract/web-address.ts';
import { type Cli, computerCommands, printable, table } from './cli.ts';

const standing = ({ origin, state, held_at }: KnownSignIn) =>
  `${new URL(origin).host}: ${state.replace('_', ' ')}${held_at ? `, last held ${held_at}` : ''}`;

export function addCommands(cli: Cli): void {
  const identity = cli.program
    .command('identity')
    .description('list the sites that hold state, check or end a sign-in, import cookies');
  const command = computerCommands(identity);
  const of = (computer: string) => cli.client().computer(computer).identity;

  command('list', 'list the sites that hold cookies or storage')
    .alias('ls')
    .action(async (computer: string) => {
      const sites = await of(computer).sites();
      const rows = sites.map(({ site, cookies, storage, sign_ins = [] }) => [
        site,
        String(cookies),
        storage.join(' '),
        sign_ins.map(standing).join('; '),
      ]);
      cli.print(
        sites,
        rows.length
          ? table(['SITE', 'COOKIES', 'STORAGE', 'SIGN-IN'], rows)
          : 'No site has stored anything yet.',
      );
    });

  command('check', 'say whether a new tab is asked to sign in; the exit status is 0 only if it is signed in')
    .argument('<url>', 'the site, or a page of it')
    .action(async (computer: string, url: string) => {
      const known = await cli.progress('Checking', of(computer).check(withScheme(url)));
      cli.print(known, known.message);
      if (known.state !== 'signed_in') process.exitCode = 1;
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
