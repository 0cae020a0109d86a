import { type Cli, table } from './cli.ts';

export function addCommands(cli: Cli): void {
  const key = cli.program
    .command('key')
    .description('make, list and revoke project keys, for callers over TCP');

  key
    .command('create')
    .description('make a pk_ key and print it, once')
    .argument('[name]', 'what the key is for')
    .action(async (name?: string) => {
      const created = await cli.client().keys.create({ name });
      cli.print(created, created.token);
      cli.note(`This is ${created.id}. It is not shown again, and it has every right on this daemon.`);
    });

  key
    .command('list')
    .alias('ls')
    .description('list keys')
    .action(async () => {
      const keys = await cli.client().keys.list();
      const rows = keys.map(({ id, name, created_at, expires_at }) => [
        id,
        name,
        created_at,
        expires_at ?? 'never',
      ]);
      cli.print(keys, keys.length ? table(['ID', 'NAME', 'CREATED', 'EXPIRES'], rows) : 'No keys yet.');
    });

  key
    .command('revoke')
    .description('revoke a key, and end what it holds open')
    .argument('<id>', 'the id that `conifer key list` shows')
    .action(async (id: string) => {
      await cli.client().keys.revoke(id);
      cli.print({ id, revoked: true }, `Revoked ${id}.`);
    });
}
