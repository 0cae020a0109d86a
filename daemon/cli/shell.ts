import { once } from 'node:events';
import { InvalidArgumentError } from 'commander';
import type { ExecOptions, Shell } from '../sdk/shell.ts';
import { type Cli, SESSION_ARGUMENT } from './cli.ts';

const END_OF_INPUT = '\x04';

interface ExecFlags {
  cwd?: string;
  timeout?: number;
  stdin?: boolean;
}

export function addCommands(cli: Cli): void {
  cli.program
    .command('exec')
    .description("run a command in a session's shell, and exit with its status")
    .argument(...SESSION_ARGUMENT)
    .argument('<command...>', 'one word of bash source, or a program and its arguments')
    .option('--cwd <dir>', 'a directory for this command alone')
    .option('--timeout <seconds>', 'end the command after this long, with status 124', milliseconds)
    .option('-i, --stdin', 'type standard input into the command')
    .showHelpAfterError('Put -- before a command that has options of its own. Add --help to see more.')
    .addHelpText(
      'after',
      `
Examples:
  conifer exec work/research 'cd downloads && unzip *.zip'
  conifer exec work/research -- ls -l`,
    )
    .action(async (reference: string, words: string[], { cwd, timeout, stdin }: ExecFlags) => {
      const { shell } = cli.session(reference);
      const command = words.length === 1 ? words.join('') : words.map(quote).join(' ');
      const options = { cwd, timeoutMs: timeout };
      if (!cli.options.json) return stream(cli, shell, command, options, stdin);
      if (stdin)
        throw new Error('--json waits for the whole output, so it cannot take --stdin. Leave one out.');
      const result = await shell.exec(command, options);
      cli.print(result, '');
      process.exitCode = result.exit_code;
    });

  cli.program
    .command('shell')
    .description("open an interactive terminal, with the session's directory and exported variables")
    .argument(...SESSION_ARGUMENT)
    .option(
      '--name <name>',
      'attach to the terminal of this name, which runs on when you leave; the console\'s is "console"',
    )
    .action(async (reference: string, { name }: { name?: string }) => {
      const { stdin, stdout } = process;
      const size = () => ({
        cols: Math.min(stdout.columns || 80, 1000),
        rows: Math.min(stdout.rows || 24, 1000),
      });
      const terminal = await cli
        .session(reference)
        .shell.terminal({ ...size(), name, onData: (bytes) => stdout.write(bytes) });
      stdout.on('resize', () => terminal.resize(size()));
      if (stdin.isTTY) stdin.setRawMode(true);
      stdin.on('data', (keys) => terminal.write(keys));
      // A terminal forgets an end of input that arrives while a command runs.
      stdin.on('end', () => terminal.write('\nexit\n'));
      const status = await terminal.exited;
      releaseInput();
      if (terminal.detached) throw new Error('Another viewer has attached to this terminal.');
      if (status === undefined)
        throw new Error('The terminal was closed: its session has ended, or the daemon has stopped.');
      process.exitCode = status;
    });
}

async function stream(
  cli: Cli,
  shell: Shell,
  command: string,
  options: ExecOptions,
  stdin?: boolean,
): Promise<void> {
  try {
    for await (const event of shell.stream(command, { ...options, raw: true, encoding: 'base64' })) {
      // Input fails once the command has ended, and then nothing needs it.
      if (event.type === 'init' && stdin) forwardInput(shell).catch(() => {});
      if (event.type === 'stdout' && !process.stdout.write(event.text, 'base64'))
        await once(process.stdout, 'drain');
      if (event.type !== 'execution_complete') continue;
      if (event.timed_out) cli.note('conifer: the command timed out');
      process.exitCode = event.exit_code;
    }
  } finally {
    if (stdin) releaseInput();
  }
}

async function forwardInput(shell: Shell): Promise<void> {
  // The session's terminal does the echoing, and hides a password.
  if (process.stdin.isTTY) process.stdin.setRawMode(true);
  let last = '\n';
  for await (last of process.stdin.setEncoding('utf8')) await shell.input(last);
  // After an unfinished line, the first one only sends that line.
  await shell.input(END_OF_INPUT.repeat(last.endsWith('\n') ? 1 : 2));
}

function releaseInput(): void {
  if (process.stdin.isTTY) process.stdin.setRawMode(false);
  process.stdin.destroy();
}

function quote(word: string): string {
  return /^[\w./=:,@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function milliseconds(seconds: string): number {
  if (!(Number(seconds) > 0)) throw new InvalidArgumentError('Give a number of seconds, such as 30.');
  return Math.ceil(Number(seconds) * 1000);
}
