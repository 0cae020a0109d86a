import { ConiferError } from '../contract/errors.ts';

const MAX_WAITING = 256;

/** Gives the shell to one command at a time, in the order of arrival. */
export class CommandQueue {
  busy = false;
  private readonly waiters = new Set<() => void>();

  get waiting(): number {
    return this.waiters.size;
  }

  /** Resolves when it is the caller's turn, which lasts until `leave`. */
  async enter(timeoutMs: number | undefined, signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    if (!this.busy) {
      this.busy = true;
      return;
    }
    if (this.waiting >= MAX_WAITING) throw busy();
    return new Promise((resolve, reject) => {
      const settle = (error?: unknown) => {
        this.waiters.delete(settle);
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        if (error) reject(error);
        else resolve();
      };
      const abort = () => settle(signal?.reason);
      const timer = timeoutMs ? setTimeout(() => settle(busy()), timeoutMs) : undefined;
      signal?.addEventListener('abort', abort);
      this.waiters.add(settle);
    });
  }

  leave(): void {
    const [next] = this.waiters;
    if (next) next();
    else this.busy = false;
  }
}

function busy(): ConiferError {
  return new ConiferError(
    'session-busy',
    'An earlier command still has the shell, so this one did not run. Wait for it, or interrupt it.',
  );
}
