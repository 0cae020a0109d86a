import { addAbortListener, type EventEmitter, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConiferError } from '../contract/errors.ts';

export interface ProgressOptions {
  timeoutMs: number;
  /** Aborts the operation from outside, with the signal's reason. */
  signal?: AbortSignal;
  /**
   * How long after the deadline the operation is aborted. In between, `remainingMs` is 0, so a loop that
   * polls can look once more and fail with an error of its own.
   */
  graceMs?: number;
  /** Makes the error of a time-out. The default is a `TimeoutError`. */
  timeoutError?(progress: Progress): Error;
}

/** An emitter, and the name of the event after which a condition may have changed. */
export type Trigger = readonly [emitter: Pick<EventEmitter, 'on' | 'off'>, event: string];

export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';
}

const FINISHED = new Error('The operation is over.');
const LATE = new Error('The wait is over.');
const LOG_LINES = 20;

/** One operation's deadline, abort signal and log, and whether it has sent input. */
export class Progress {
  /** What the operation has waited for, oldest first. */
  readonly log: string[] = [];
  private sent = false;
  private deadline = 0;
  private readonly controller = new AbortController();
  private readonly timer: NodeJS.Timeout;
  private readonly link?: Disposable;

  /** The clock starts at once. Whoever makes one calls `run` or `dispose`. */
  constructor(private readonly options: ProgressOptions) {
    const { signal, timeoutMs, graceMs = 0, timeoutError } = options;
    setMaxListeners(0, this.signal);
    // A plain timer, since on Node 20 an `AbortSignal.timeout` inside `AbortSignal.any` can be collected.
    this.timer = setTimeout(
      () => this.abort(timeoutError?.(this) ?? new TimeoutError(this.describeTimeout())),
      timeoutMs + graceMs,
    );
    this.extend();
    if (signal?.aborted) this.abort(signal.reason);
    else if (signal) this.link = addAbortListener(signal, () => this.abort(signal.reason));
  }

  /** Runs `work` as an operation of its own. */
  static run<Result>(options: ProgressOptions, work: (progress: Progress) => Promise<Result>) {
    return new Progress(options).run(work);
  }

  /** Waits for something that may never settle and that one can do without. Late, it gives undefined. */
  static async atMost<Result>(timeoutMs: number, work: Promise<Result>): Promise<Result | undefined> {
    try {
      return await Progress.run({ timeoutMs, timeoutError: () => LATE }, () => work);
    } catch (error) {
      if (error === LATE) return undefined;
      throw error;
    }
  }

  /** Aborts at the time-out, with the caller's signal, and when the operation is over. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get timeoutMs(): number {
    return this.options.timeoutMs;
  }

  get remainingMs(): number {
    return Math.max(0, this.deadline - Date.now());
  }

  /** Input may have reached its receiver, so to repeat the operation could do something twice. */
  get inputSent(): boolean {
    return this.sent;
  }

  /** Runs the operation, and ends it as soon as it is aborted, whether or not `work` heeds the signal. */
  async run<Result>(work: (progress: this) => Promise<Result>): Promise<Result> {
    try {
      this.signal.throwIfAborted();
      return await this.race(work(this));
    } finally {
      this.dispose();
    }
  }

  /** Notes what is waited for from now on, in words that can follow "waiting for". */
  waitingFor(what: string): void {
    if (this.log.at(-1) === what) return;
    if (this.log.push(what) > LOG_LINES) this.log.shift();
  }

  describeTimeout(): string {
    const what = this.log.at(-1);
    return `Timed out after ${this.timeoutMs / 1000} s${what ? ` waiting for ${what}` : ''}.`;
  }

  /** Starts the clock again, for long work that is getting somewhere. */
  extend(): void {
    if (this.signal.aborted) return;
    this.deadline = Date.now() + this.timeoutMs;
    this.timer.refresh();
  }

  /** Call it just before input is sent. It throws if the operation is over, and then none may be. */
  markInputSent(): void {
    this.signal.throwIfAborted();
    this.sent = true;
  }

  /** For when there is proof that the input was stopped before it had any effect. */
  markInputBlocked(): void {
    this.sent = false;
  }

  /** Waits for a promise that takes no signal, until the operation is aborted. */
  race<Result>(work: Promise<Result>, what?: string): Promise<Result> {
    if (what) this.waitingFor(what);
    return new Promise((resolve, reject) => {
      const link = addAbortListener(this.signal, () => reject(this.signal.reason));
      work.then(resolve, reject).finally(() => link[Symbol.dispose]());
    });
  }

  async sleep(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.signal }).catch(() => this.signal.throwIfAborted());
  }

  /** Checks a condition at each of the triggers, for `ms` at most. Returns whether it holds. */
  until(condition: () => boolean, triggers: Trigger[], ms = this.remainingMs): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    return new Promise((resolve, reject) => {
      const finish = () => {
        clearTimeout(timer);
        link[Symbol.dispose]();
        for (const [emitter, event] of triggers) emitter.off(event, check);
        if (this.signal.aborted) reject(this.signal.reason);
        else resolve(condition());
      };
      const check = () => condition() && finish();
      const timer = setTimeout(finish, ms);
      const link = addAbortListener(this.signal, finish);
      for (const [emitter, event] of triggers) emitter.on(event, check);
    });
  }

  /** Repeats an attempt while its error is transient and time remains, but never once input was sent. */
  async retry<Result>(
    attempt: (tries: number) => Promise<Result>,
    isTransient: (error: unknown) => boolean,
    delayMs: (tries: number) => number = () => 20,
  ): Promise<Result> {
    for (let tries = 0; ; tries++) {
      try {
        return await attempt(tries);
      } catch (error) {
        if (this.sent || wasInputSent(error) || !this.remainingMs || !isTransient(error)) throw error;
      }
      await this.sleep(Math.min(delayMs(tries), this.remainingMs));
    }
  }

  abort(reason: unknown): void {
    clearTimeout(this.timer);
    this.link?.[Symbol.dispose]();
    this.controller.abort(reason);
  }

  /** Ends the operation. Work that outlives it finds the signal aborted, and sends no more input. */
  dispose(): void {
    this.abort(FINISHED);
  }
}

/** The same error, marked so that no caller, here or across the API, repeats what led to it. */
export function afterInput(error: ConiferError): ConiferError {
  const extensions = { ...error.extensions, input_sent: true, retryable: false };
  const marked = new ConiferError(error.slug, error.message, extensions, { cause: error.cause });
  return Object.assign(marked, { retryable: false });
}

/** Whether an operation failed only after it had sent input. */
export function wasInputSent(error: unknown): boolean {
  return error instanceof ConiferError && error.extensions.input_sent === true;
}
