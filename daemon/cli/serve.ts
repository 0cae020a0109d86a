import { resolve } from 'node:path';
import { Option } from 'commander';
import { defaultHome } from '../contract/home.ts';
import type { Cli } from './cli.ts';

export function addCommands(cli: Cli): void {
  cli.program
    .command('serve')
    .description('run the daemon until SIGTERM or Ctrl-C')
    .option('--config <file>', 'the config (default: conifer.yaml in the home, if it is there)')
    .option('--listen <host:port>', 'the TCP address; port 0 picks one (default: 127.0.0.1:7420)')
    .addOption(new Option('--runtime <name>', 'what makes the sandboxes').choices(['bubblewrap', 'docker']))
    .action(async (flags: { config?: string; listen?: string; runtime?: 'bubblewrap' | 'docker' }) => {
      const { serve } = await import('../main.ts');
      await serve({ ...flags, home: resolve(cli.options.home ?? defaultHome()) });
    });
}
