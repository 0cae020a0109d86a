import { Option } from 'commander';
import type { OfflineResults } from '../contract/doctor.ts';
import type { Cli } from './cli.ts';
import { CONFIG_OPTION, runOffline } from './offline.ts';

function describe({ runtime, ok, findings }: OfflineResults['doctor']): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const indent = `\n${' '.repeat(width + 8)}`;
  const lines = findings.map(({ check, status, detail, remedy }) => {
    const text = [...detail.split('\n'), ...(remedy ? [`→ ${remedy}`] : [])].join(indent);
    return `${status.padEnd(4)}  ${check.padEnd(width)}  ${text}`;
  });
  const verdict = ok ? 'Computers can start' : 'No Computer can start yet';
  return `${lines.join('\n')}\n\n${verdict} on the ${runtime} runtime.`;
}

export function addCommands(cli: Cli): void {
  cli.program
    .command('doctor')
    .description('check this host and the home, and say how to fix what is wrong; needs no daemon')
    .option('--repair', 'repair the damaged files of a home whose daemon is stopped; their content is kept')
    .option('--dismiss', 'forget the notices of earlier damage')
    .option('--model', 'also ask the configured model for one tool call')
    .option(...CONFIG_OPTION)
    .addOption(
      new Option('--runtime <name>', "the runtime to check (default: the config's)").choices([
        'bubblewrap',
        'docker',
      ]),
    )
    .action(
      async (flags: {
        config?: string;
        runtime?: 'bubblewrap' | 'docker';
        repair?: boolean;
        dismiss?: boolean;
        model?: boolean;
      }) => {
        const report = await cli.progress('Checking', runOffline(cli, 'doctor', flags));
        cli.print(report, describe(report));
        const modelFailed = report.findings.some(({ check, status }) => check === 'model' && status !== 'ok');
        if (!report.ok || modelFailed) process.exitCode = 1;
      },
    );
}
