import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { Command, InvalidArgumentError } from 'commander';
import { processesBelow, programs } from '../../test/support/computer-processes.ts';
import { randomOf } from '../../test/support/random.ts';

const LONGEST_PAUSE_MS = 700;
const LONGEST_GAP_MS = 2000;

/** A kind is drawn first, so that a browser's many renderers don't take all the pauses. */
const KINDS = [
  /^\S*node \S*(cli\.cjs|conifer) (.* )?serve\b/,
  programs.chromium,
  /^\S*chrom(e|ium) .*--type=renderer/,
  /^\S*chrom(e|ium) .*--type=(utility|gpu-process)/,
];

function seedOf(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It is a whole number.');
  return Number(text);
}

const line = new Command('scripts/pauses')
  .description("Runs a command in the checkout, and pauses the command's own browsers and daemons at random.")
  .option('--seed <number>', 'fixes the times and lengths of the pauses; by default a new one', seedOf)
  .argument('[command...]', 'by default scripts/test')
  .passThroughOptions()
  .parse();
const seed = line.opts().seed ?? randomInt(1e6);
const [program = 'scripts/test', ...args] = line.args;

function stateOf(pid: number) {
  try {
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    const pending = BigInt(`0x${/^ShdPnd:\s*(\w+)/m.exec(status)?.[1]}`);
    const stopPending = Boolean((pending >> BigInt(constants.signals.SIGSTOP - 1)) & 1n);
    return { stopped: /^State:\s*T/m.test(status), stopPending };
  } catch {
    return undefined;
  }
}

/** False if it has ended, or is another user's. */
function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

let paused: number | undefined;
let count = 0;

function resume() {
  if (paused) signal(paused, 'SIGCONT');
  paused = undefined;
}

console.error(`Pausing with seed ${seed}.`);
const child = spawn(program, args, { stdio: 'inherit' });
let ending = false;
process.on('exit', resume);
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const)
  process.on(name, () => {
    ending = true;
    resume();
    child.kill(name);
  });
child.on('error', (error) => line.error(`${program} did not run: ${error.message}`, { exitCode: 127 }));
child.on('exit', (status, name) => {
  console.error(`Made ${count} pauses with seed ${seed}.`);
  process.exit(status ?? 128 + constants.signals[name ?? 'SIGKILL']);
});

const { next, pick } = randomOf(seed);
for (;;) {
  const [gap, length, kind, place] = [
    next() * LONGEST_GAP_MS,
    next() * LONGEST_PAUSE_MS,
    pick(KINDS),
    next(),
  ];
  await delay(gap);
  const fitting = processesBelow(child.pid).filter(({ command }) => kind.test(command));
  const pid = fitting[Math.floor(place * fitting.length)]?.pid;
  // Some tests stop a process themselves, and resuming it is then theirs to do.
  if (ending || !pid || stateOf(pid)?.stopped || !signal(pid, 'SIGSTOP')) continue;
  paused = pid;
  count++;
  await delay(length);
  // A second stop stays pending on a stopped process.
  const state = stateOf(pid);
  if (state?.stopped && state.stopPending) paused = undefined;
  resume();
}
