import { MIB } from '../contract/config/limits.ts';

// The two forms that scripts/report.bash writes. Text here is latin1, so that any byte survives.

/** R: ready for requests. B: a command begins. N: its directory is missing. E: it ends. S: a sweep is done. */
export type Mark = 'R' | 'B' | 'N' | 'E' | 'S';

const MARK_START = '\x1e';

/** Splits a terminal's bytes into marks and output, and takes back the CR that it puts before each LF. */
export class TerminalReader {
  private readonly prefix: string;
  private held = '';

  constructor(
    key: string,
    private readonly onOutput: (bytes: Buffer) => void,
    private readonly onMark: (mark: Mark) => void,
  ) {
    this.prefix = MARK_START + key;
  }

  feed(chunk: Buffer): void {
    let text = this.held + chunk.toString('latin1');
    for (let at = text.indexOf(this.prefix); at >= 0; at = text.indexOf(this.prefix)) {
      const mark = text[at + this.prefix.length];
      if (!mark) break;
      this.emit(text.slice(0, at));
      this.onMark(mark as Mark);
      text = text.slice(at + this.prefix.length + 1);
    }
    const tail = text.slice(-this.prefix.length);
    const begun = tail.slice(Math.max(0, tail.lastIndexOf(MARK_START)));
    this.held = this.prefix.startsWith(begun) ? begun : text.endsWith('\r') ? '\r' : '';
    this.emit(text.slice(0, text.length - this.held.length));
  }

  private emit(text: string): void {
    if (text) this.onOutput(Buffer.from(text.replaceAll('\r\n', '\n'), 'latin1'));
  }
}

export interface Report {
  kind: string;
  /** An exit status, or a new shell's process id. */
  number: number;
  cwd: string;
  /** As `declare -px` prints them. */
  exports: string;
}

/** Far more than the kernel lets a program inherit. */
const MAX_FIELD = 4 * MIB;

/** Reads reports. One that a signal cut short is dropped when the next begins. */
export class ReportReader {
  private fields?: string[];
  private partial = '';

  constructor(
    private readonly key: string,
    private readonly onReport: (report: Report) => void,
  ) {}

  feed(chunk: Buffer): void {
    for (const [index, piece] of chunk.toString('latin1').split('\0').entries()) {
      if (index) {
        this.handle(this.partial.length > MAX_FIELD ? '' : this.partial);
        this.partial = '';
      }
      if (this.partial.length <= MAX_FIELD) this.partial += piece;
    }
  }

  private handle(field: string): void {
    if (field === this.key) this.fields = [];
    else if (this.fields?.push(field) === 5) {
      const [kind = '', number, cwd = '', exports = ''] = this.fields;
      this.fields = undefined;
      if (field === '.') this.onReport({ kind, number: Number(number) | 0, cwd, exports });
    }
  }
}

/** One bash word, on one line and in ASCII, for these bytes. */
export function quote(bytes: Buffer): string {
  const hex = (byte: string) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `$'${bytes.toString('latin1').replace(/[^ -&(-[\]-~]/g, hex)}'`;
}
