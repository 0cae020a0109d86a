import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { hasCode } from '../../contract/errors.ts';
import type { BatchFile, BatchRow, readBatchFile } from './batch-file.ts';
import { refuse } from './table.ts';

const MOST_MEMORY_MB = 1024;
const MOST_SECONDS = 120;

/** The rows stay JSON until they are needed, since to take in all of them at once would stall the daemon. */
export type Answer = (Omit<BatchFile, 'rows'> & { count: number; pages: string[] }) | { refusal: string };
export type ReadFile = Omit<BatchFile, 'rows'> & { count: number; pages(): AsyncIterable<BatchRow[]> };

const inTurn = pLimit(2);

/** `readBatchFile` on another thread, so that no file holds up a session or takes the daemon's memory. */
export async function readApart(...job: Parameters<typeof readBatchFile>): Promise<ReadFile> {
  const answer = await inTurn(async (): Promise<Answer> => {
    // Beside the daemon's bundle.
    const worker = new Worker(new URL('./rows-worker.js', import.meta.url), {
      workerData: job,
      resourceLimits: { maxOldGenerationSizeMb: MOST_MEMORY_MB },
    });
    try {
      return (await once(worker, 'message', { signal: AbortSignal.timeout(MOST_SECONDS * 1000) }))[0];
    } catch (error) {
      if (!hasCode(error, 'ERR_WORKER_OUT_OF_MEMORY', 'ABORT_ERR')) throw error;
      return { refusal: 'The file is too large to read. Split it, or save it as CSV.' };
    } finally {
      void worker.terminate();
    }
  });
  if ('refusal' in answer) throw refuse(answer.refusal);
  return {
    ...answer,
    async *pages() {
      for (const page of answer.pages) {
        yield JSON.parse(page);
        await nextTurn();
      }
    },
  };
}
