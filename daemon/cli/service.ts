import { Option } from 'commander';
import { SERVICE_CONFIG, SERVICE_USER } from '../contract/home.ts';
import type { Cli } from './cli.ts';
import type { InstallFlags } from './service-install.ts';

export function addCommands(cli: Cli): void {
  cli.program
    .command('service')
    .description('run the daemon under systemd')
    .command('install')
    .description(
      `make the user "${SERVICE_USER}", write the unit and ${SERVICE_CONFIG}, and start it; again after an upgrade`,
    )
    .addOption(
      new Option('--runtime <name>', 'default: docker if its trial container works, else bubblewrap').choices(
        ['bubblewrap', 'docker'],
      ),
    )
    .option('--print', 'print the unit and change nothing')
    .option('--no-start', 'write the files and leave systemd alone')
    .action(async (flags: InstallFlags) => (await import('./service-install.ts')).installService(cli, flags));
}
