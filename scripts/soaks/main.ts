import { Command } from 'commander';
import { wholeNumber } from '../../daemon/cli/cli.ts';
import { soakWithKills } from './kills.ts';
import { soakUnfocused } from './unfocused.ts';

function finish({ faults, ...figures }: { faults: string[] }): void {
  console.log(JSON.stringify({ ...figures, faults }, null, 2));
  process.exit(faults.length ? 1 : 0);
}

const program = new Command('scripts/soak').description('Long runs on the bubblewrap runtime.');
program
  .command('kills', { isDefault: true })
  .description('random work, with SIGKILL at random moments; after each, check for losses and leaks')
  .option('--kills <count>', 'how many', wholeNumber, 200)
  .option('--seed <number>', 'chooses the work and the victims', wholeNumber, 1)
  .action(async (flags) => finish(await soakWithKills(flags)));
program
  .command('unfocused')
  .description("leave one session's window alone while another works, then see that it kept its pace")
  .option('--seconds <count>', 'for how long', wholeNumber, 360)
  .action(async ({ seconds }) => finish(await soakUnfocused(seconds)));
await program.parseAsync();
