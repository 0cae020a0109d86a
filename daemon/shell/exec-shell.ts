import { posix } from 'node:path';
import { WORKDIR } from '../contract/files.ts';
import { Command } from './command.ts';
import { quote, type Report } from './framing.ts';
import type { Sandbox } from './sandbox.ts';
import { type SharedState, StateCopy } from './shared-state.ts';

const START_MS = 30_000;

/** The bash that runs commands in one sandbox (scripts/exec.bash), and its successors when it dies. */
export class ExecShell {
  private current?: { pid: number; copy: StateCopy };
  private starting = true;
  private onChange?: () => void;
  private last?: Command;
  private count = 0;

  constructor(
    readonly sandbox: Sandbox,
    private readonly state: SharedState,
    private readonly onDeath: () => void,
  ) {
    sandbox.on('report', (report) => this.handle(report));
    sandbox.on('closed', () => this.died());
  }

  /** Returns nothing if no shell will start in this sandbox. */
  async run(source: string, cwd: string | undefined): Promise<Command | undefined> {
    if (!this.current) await this.start();
    if (!this.current) return undefined;
    const { pid, copy } = this.current;
    if (this.last?.stopped || this.last?.typed) {
      // A pending signal makes bash drop the next line that it reads, so a no-op goes first.
      this.sandbox.request(`:\n__conifer_tidy ${this.last.stopped ?? ''}`);
    }
    const words = [asUnixText(source), cwd ? posix.resolve(WORKDIR, cwd) : ''].map((word) =>
      quote(Buffer.from(word)),
    );
    this.last = new Command(this.sandbox, pid, ++this.count);
    this.sandbox.request(`${copy.catchUp()}__conifer_run ${this.count} ${words.join(' ')}`);
    return this.last;
  }

  private async start(): Promise<void> {
    if (this.sandbox.closed) return;
    if (!this.starting) this.sandbox.request('\nrestart');
    this.starting = true;
    const deadline = setTimeout(() => void this.sandbox.kill(), START_MS);
    await new Promise<void>((resolve) => (this.onChange = resolve));
    clearTimeout(deadline);
  }

  private handle(report: Report): void {
    if (report.kind === 'exit') this.died();
    else if (report.kind === 'ready') {
      this.current = { pid: report.number, copy: new StateCopy(this.state, report) };
      this.starting = false;
      this.onChange?.();
    } else this.current?.copy.record(report);
  }

  private died(): void {
    if (this.current) this.onDeath();
    this.current = undefined;
    this.starting = false;
    this.onChange?.();
  }
}

/** A script saved on Windows would fail on every line. If other lines end in a bare LF, a CRLF is data and stays. */
function asUnixText(source: string): string {
  const text = source.replace(/^\uFEFF/, '');
  return /(?<!\r)\n/.test(text) ? text : text.replaceAll('\r\n', '\n');
}
