import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { ConiferError, messageOf } from '../contract/errors.ts';

const HEAP_MB = 512;

const SOURCE = `const { parentPort, workerData: { library, data } } = require('node:worker_threads');
const { extractText, getDocumentProxy } = require(library);
getDocumentProxy(data, { isEvalSupported: false, verbosity: 0 }).then(extractText).then(({ text }) => parentPort.postMessage(text));`;

/** The text of each page. The file is a stranger's, so it is parsed in a thread whose time and memory are bounded. */
export async function textOfPdf(bytes: Buffer, signal: AbortSignal): Promise<string[]> {
  const workerData = {
    library: createRequire(import.meta.url).resolve('unpdf'),
    data: new Uint8Array(bytes),
  };
  const worker = new Worker(SOURCE, {
    eval: true,
    workerData,
    env: {},
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  try {
    return (await once(worker, 'message', { signal }))[0];
  } catch (error) {
    signal.throwIfAborted();
    throw new ConiferError('invalid-field', `The file can't be read as a PDF: ${messageOf(error)}`);
  } finally {
    void worker.on('error', () => {}).terminate();
  }
}
