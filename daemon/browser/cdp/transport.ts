import type { Readable, Writable } from 'node:stream';
import { ConiferError } from '../../contract/errors.ts';
import { MessageSplitter } from './messages.ts';

/** Carries whole CDP messages between a connection and a browser. */
export interface Transport {
  /** The sign of the ids that the connection gives to its own commands. */
  readonly idSign: 1 | -1;
  /** Returns a promise when the other end is behind with reading. It resolves once this message is taken. */
  send(message: string): Promise<void> | undefined;
  close(): void;
  onMessage?: (message: Buffer) => void;
  onClose?: (reason: Error) => void;
}

const BACKLOG_BYTES = 1024 * 1024;

/** Chromium's debugging pipe. */
export class PipeTransport implements Transport {
  /** The gateway's clients have the other ids, so their messages pass through without being renumbered. */
  readonly idSign = -1;
  onMessage?: Transport['onMessage'];
  onClose?: Transport['onClose'];

  constructor(
    private readonly input: Writable,
    output: Readable,
    messageLimit: number,
  ) {
    const splitter = new MessageSplitter(messageLimit, (message) => this.onMessage?.(message));
    output.on('data', (chunk: Buffer) => splitter.push(chunk));
    const ended = () =>
      this.onClose?.(
        new ConiferError('browser-crashed', 'Chromium ended. Sessions get new windows shortly; try again.'),
      );
    output.on('error', ended).on('close', ended);
    input.on('error', ended);
  }

  send(message: string): Promise<void> | undefined {
    if (this.input.writableLength < BACKLOG_BYTES) this.input.write(`${message}\0`);
    else return new Promise((resolve) => this.input.write(`${message}\0`, () => resolve()));
  }

  /** The pipe belongs to Chromium's process, and closes when that ends. */
  close(): void {}
}
