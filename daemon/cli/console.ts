import { RouteClient } from '../sdk/route-client.ts';
import type { Cli } from './cli.ts';
import { printLink } from './links.ts';

export function addCommands(cli: Cli): void {
  cli.program
    .command('console')
    .description('print a link that signs you in to the web console, once')
    .action(async () => {
      const link = await new RouteClient<'daemon'>(cli.client().api).call('consoleLinks.create');
      cli.note('Open the console. This link works once, within 15 minutes:\n');
      await printLink(cli, link);
    });
}
