import { type Command, InvalidArgumentError } from 'commander';
import { type Conifer, connect, type SessionHandle } from '../sdk/index.ts';

export interface GlobalOptions {
  home?: string;
  url?: string;
  json?: boolean;
}

export const SESSION_ARGUMENT = ['<session>', 'COMPUTER/SESSION, such as work/research'] as const;
export const COMPUTER_ARGUMENT = ['<computer>', "a Computer's name or id"] as const;

/** What every command needs: the client, and output for people or for programs. */
export class Cli {
  constructor(readonly program: Command) {}

  get options(): GlobalOptions {
    return this.program.opts();
  }

  client(): Conifer {
    const { home, url } = this.options;
    // It is easily taken for a page's address, and that site must not be sent the request.
    if (url && !process.env.CONIFER_TOKEN)
      throw new Error(
        "--url is the daemon's address, and needs a token in CONIFER_TOKEN. A page's address takes no flag.",
      );
    return connect({ home, url });
  }

  session(reference: string): SessionHandle {
    const [computer, name] = splitSession(reference);
    return this.client().computer(computer).session(name);
  }

  /** Prints `value` with --json, and otherwise `text`. */
  print(value: unknown, text: string): void {
    if (this.options.json) process.stdout.write(`${JSON.stringify(value)}\n`);
    else if (text) process.stdout.write(`${text}\n`);
  }

  /** A word to the person, kept out of what a pipe reads. */
  note(text: string): void {
    process.stderr.write(`${text}\n`);
  }

  /** Shows that `work` is going on, once it has taken long enough to wonder. */
  async progress<T>(label: string | (() => string), work: Promise<T>): Promise<T> {
    const started = Date.now();
    const live = process.stderr.isTTY;
    const show = () => {
      const line = `${typeof label === 'string' ? label : label()}… ${Math.round((Date.now() - started) / 1000)} s`;
      process.stderr.write(live ? `\r\x1b[K${line}` : `${line}\n`);
      timer = setTimeout(show, live ? 1000 : 10_000);
    };
    let timer = setTimeout(show, live ? 300 : 2000);
    try {
      return await work;
    } finally {
      clearTimeout(timer);
      if (live) process.stderr.write('\r\x1b[K');
    }
  }
}

export function splitSession(reference: string): [computer: string, session: string] {
  const [computer, name, ...rest] = reference.split('/');
  if (computer && name && !rest.length) return [computer, name];
  throw new Error(`"${reference}" names no session. Write COMPUTER/SESSION, such as work/research.`);
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

/** Collects the values of an option that may be given several times. */
export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

/** Other users can read a command's arguments, so a secret comes from the environment. */
export function secretFrom(variable: string): string {
  // A value from a file, or from an .env saved on Windows, ends in a line end.
  const value = (process.env[variable] ?? process.env[variable.toUpperCase()])?.replace(/\r?\n?$/, '');
  if (value) return value;
  throw new Error(`The environment variable ${variable} is not set. Export it with the secret's value.`);
}

export function sizeOf(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

/** Labels and titles come from users and pages, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

export function table(head: string[], rows: string[][]): string {
  const lines = [head, ...rows].map((row) => row.map(printable));
  const widths = head.map((_, column) => Math.max(...lines.map((row) => row[column]?.length ?? 0)));
  const padded = lines.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  return padded.map((row) => row.join('  ').trimEnd()).join('\n');
}

/** Makes the subcommands of `group` whose first argument is a Computer. */
export const computerCommands = (group: Command) => (name: string, description: string) =>
  group
    .command(name)
    .description(description)
    .argument(...COMPUTER_ARGUMENT);
