import { type Cli, computerCommands, printable, table } from './cli.ts';

export function addCommands(cli: Cli): void {
  const passkey = cli.program
    .command('passkey')
    .description("list and delete passkeys, and decide sites' requests to create one");
  const command = computerCommands(passkey);
  const of = (computer: string) => cli.client().computer(computer).passkeys;

  command('list', 'list the passkeys, and the requests that wait')
    .alias('ls')
    .action(async (computer: string) => {
      const [credentials, ceremonies] = await Promise.all([of(computer).list(), of(computer).ceremonies()]);
      const rows = [
        ...credentials.map(({ rp_id, user_name = '', last_used_at = 'never', revoked_at, id }) => [
          rp_id,
          user_name,
          revoked_at ? 'revoked by the site' : last_used_at,
          id,
        ]),
        ...ceremonies.map(({ rp_id, user_name = '', id }) => [rp_id, user_name, 'waits for approval', id]),
      ];
      cli.print(
        { credentials, ceremonies },
        rows.length ? table(['SITE', 'USER', 'LAST USED', 'ID'], rows) : 'No passkeys yet.',
      );
    });

  command('approve', 'let a site create the passkey that it asks for')
    .argument('<request>', 'its id')
    .action(async (computer: string, id: string) => {
      const made = await of(computer).approve(id);
      cli.print(made, `Stored a passkey for ${printable(made?.rp_id ?? '')}.`);
    });

  command('deny', 'refuse such a request')
    .argument('<request>', 'its id')
    .action(async (computer: string, id: string) => {
      await of(computer).deny(id);
      cli.print({ id, denied: true }, 'Denied.');
    });

  command('delete', 'delete a passkey; remove it at the site too')
    .alias('rm')
    .argument('<id>', 'its id')
    // An id may begin with a hyphen.
    .allowUnknownOption()
    .action(async (computer: string, id: string) => {
      await of(computer).delete(id);
      cli.print({ id, deleted: true }, 'Deleted.');
    });
}
