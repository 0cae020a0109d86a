import { spawnSync } from 'node:child_process';
import { Command } from 'commander';
import { wholeNumber } from '../../daemon/cli/cli.ts';
import { soakBatch } from './batch.ts';
import { soakWithKills } from './kills.ts';
import { soakNightly } from './nightly.ts';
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
program
  .command('batch')
  .description(
    'a batch into Gitea, with the daemon killed and the sign-in revoked; check for duplicates and losses',
  )
  .option('--rows <count>', 'how many', wholeNumber, 1000)
  .option('--kills <count>', 'how many', wholeNumber, 10)
  .option('--sessions <count>', 'how many rows at once', wholeNumber, 4)
  .action(async (flags) => finish(await soakBatch(flags)));
program
  .command('nightly')
  .description(
    'a file that grows and is corrected, over five scheduled runs into Redmine with kills and expired sign-ins',
  )
  .option('--rows <count>', 'how many', wholeNumber, 200)
  .option('--sessions <count>', 'how many rows at once', wholeNumber, 2)
  .action(async (flags) => finish(await soakNightly(flags)));
program
  .command('sizes')
  .description('the tests of sheer size, at their full size')
  .action(() => {
    const files = spawnSync('grep', ['-rl', 'support/size.ts', 'test'], { encoding: 'utf8' }).stdout;
    const env = { ...process.env, CONIFER_TEST_FULL_SIZE: '1' };
    process.exitCode =
      spawnSync('scripts/test', files.trim().split('\n'), { env, stdio: 'inherit' }).status ?? 1;
  });
await program.parseAsync();
