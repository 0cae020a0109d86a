import { setTimeout as delay } from 'node:timers/promises';
import type { Status } from '../contract/status.ts';
import { type Cli, table } from './cli.ts';

const REFRESH_MS = 2000;

export function addCommands(cli: Cli): void {
  cli.program
    .command('top')
    .alias('status')
    .description('show memory, CPU and disk of the host and each Computer; on a terminal, until Ctrl-C')
    .option('--once', 'show one reading and end')
    .action(async ({ once }: { once?: boolean }) => {
      const conifer = cli.client();
      if (once || cli.options.json || !process.stdout.isTTY) {
        const status = await conifer.status();
        return cli.print(status, render(status));
      }
      for (;;) {
        process.stdout.write(`\x1b[H\x1b[2J${render(await conifer.status())}\n`);
        await delay(REFRESH_MS);
      }
    });
}

function size(bytes: number): string {
  return bytes < 2 ** 30 ? `${Math.round(bytes / 2 ** 20)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

function render({ version, runtime, url, host, computers }: Status): string {
  const rows = computers.map((computer) => [
    computer.name,
    computer.state,
    String(computer.sessions),
    String(computer.processes),
    `${computer.cpu_percent}%`,
    size(computer.memory_bytes),
    size(computer.disk_bytes),
  ]);
  return [
    `Conifer ${version} on ${runtime}, at ${url}`,
    `CPU     ${host.cpu_percent}% of ${host.cores} cores`,
    `Memory  ${size(host.memory_available_bytes)} free of ${size(host.memory_total_bytes)}`,
    `Disk    ${size(host.disk_available_bytes)} free of ${size(host.disk_total_bytes)}`,
    '',
    rows.length
      ? table(['COMPUTER', 'STATE', 'SESSIONS', 'PROCESSES', 'CPU', 'MEMORY', 'DISK'], rows)
      : 'No Computers.',
  ].join('\n');
}
