import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { MIB } from '../../contract/config/limits.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { Operation } from '../operation.ts';
import { textOfPdf } from '../pdf-text.ts';
import { readStream } from '../read-stream.ts';
import { clip, partOf } from '../text-parts.ts';
import type { Handlers, Outcome } from './handlers.ts';

const LARGEST_READ_MIB = 64;

/** Prints the tab to a file in `downloads/`, and gives its path. */
export async function savePdf(operation: Operation, name?: string): Promise<string> {
  const { session, main } = operation.tab;
  operation.waitingFor('it to be printed');
  const title = operation
    .redact((await main.ask('viewport')).title)
    .replace(/[^\p{L}\p{N} _-]+/gu, ' ')
    .trim();
  const { stream: handle = '' } = await session.send('Page.printToPDF', {
    printBackground: true,
    preferCSSPageSize: true,
    transferMode: 'ReturnAsStream',
  });
  const filename = (name ?? (clip(title, 60) || 'page')).replace(/(\.pdf)?$/i, '.pdf');
  const path = await operation.tabs.browser.files.saveDownload(
    filename,
    Readable.from(readStream(session, handle)),
  );
  operation.saved.push(path);
  return path;
}

async function readPdf(operation: Operation, path: string, part?: number): Promise<Outcome> {
  const { size, stream } = await operation.tabs.browser.files.openUpload(path);
  if (size > LARGEST_READ_MIB * MIB) {
    stream.destroy();
    throw new ConiferError(
      'file-too-large',
      `A PDF of over ${LARGEST_READ_MIB} MiB is not read. Split it with the shell.`,
    );
  }
  operation.waitingFor('the PDF to be read');
  const pages = await textOfPdf(await buffer(stream), operation.signal);
  if (!pages.some((page) => page.trim()))
    return { text: `The PDF has ${pages.length} pages and no text: it may be a scan.` };
  const text = pages
    .map((page, index) => (pages.length > 1 ? `[Page ${index + 1}]\n${page}` : page))
    .join('\n');
  return partOf(operation.redact(text), 'pdf', part);
}

export const pdfs: Handlers<'pdf', Outcome> = {
  async pdf(operation, { read, file, part }) {
    if (read !== undefined) return readPdf(operation, read, part);
    return { text: `Saved the page as ${JSON.stringify(await savePdf(operation, file))}.` };
  },
};
