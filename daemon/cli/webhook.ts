import type { WebhookEvent } from '../contract/runs.ts';
import { type Cli, computerCommands, repeated, table } from './cli.ts';

export function addCommands(cli: Cli): void {
  const group = cli.program
    .command('webhook')
    .description('be told of ended runs, questions and needed sign-ins');
  const of = (computer: string) => cli.client().computer(computer).webhooks;
  const command = computerCommands(group);

  command('add', 'add an address, and print the secret that signs its messages')
    .argument('<address>')
    .option('--event <type>', 'only this event, such as sign_in.needed; may be repeated', repeated)
    .action(async (computer: string, url: string, { event }: { event?: WebhookEvent[] }) => {
      const webhook = await of(computer).add({ url, events: event });
      cli.print(webhook, webhook.secret);
      cli.note('That secret is shown only now.');
    });

  command('list', 'list the addresses, with what is undelivered')
    .alias('ls')
    .action(async (computer: string) => {
      const webhooks = await of(computer).list();
      const rows = webhooks.map(({ id, url, pending, last_error = '', disabled }) => [
        id,
        url,
        `${pending}`,
        disabled ? `${last_error} It gets no more messages.` : last_error,
      ]);
      cli.print(
        webhooks,
        rows.length ? table(['ID', 'ADDRESS', 'PENDING', 'LAST ERROR'], rows) : 'No webhooks.',
      );
    });

  command('delete', 'delete a webhook')
    .alias('rm')
    .argument('<id>')
    .action(async (computer: string, id: string) => {
      await of(computer).delete(id);
      cli.print({ id, deleted: true }, 'Deleted.');
    });
}
