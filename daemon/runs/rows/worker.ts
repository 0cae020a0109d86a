// Reads one file on a thread of its own. See `read-apart.ts`.
import { parentPort, workerData } from 'node:worker_threads';
import { ConiferError } from '../../contract/errors.ts';
import { readBatchFile } from './batch-file.ts';
import type { Answer } from './read-apart.ts';

const PAGE_ROWS = 200;

async function answer(...job: Parameters<typeof readBatchFile>): Promise<Answer> {
  try {
    const { rows, ...file } = await readBatchFile(...job);
    const pages = Array.from({ length: Math.ceil(rows.length / PAGE_ROWS) }, (_, page) =>
      JSON.stringify(rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)),
    );
    return { ...file, count: rows.length, pages };
  } catch (error) {
    if (error instanceof ConiferError) return { refusal: error.message };
    throw error;
  }
}

parentPort?.postMessage(await answer(...(workerData as Parameters<typeof readBatchFile>)));
