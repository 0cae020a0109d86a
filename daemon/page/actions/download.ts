import { unescape as percentDecode } from 'node:querystring';
import { Readable } from 'node:stream';
import { parse as parseDisposition } from 'content-disposition';
import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../../browser/cdp/connection.ts';
import { adviceFor } from '../../browser/load-errors.ts';
import { ConiferError } from '../../contract/errors.ts';
import { withScheme } from '../../contract/web-address.ts';
import type { Operation } from '../operation.ts';
import { readStream } from '../read-stream.ts';
import type { Handlers, Outcome } from './handlers.ts';

type Answer = Protocol.Fetch.RequestPausedEvent;

const headerOf = ({ responseHeaders = [] }: Answer, wanted: string) =>
  responseHeaders.find(({ name }) => name.toLowerCase() === wanted)?.value;

const failed = (why: string) => new ConiferError('navigation-failed', `Nothing was saved: ${why}`);

function nameOf(answer: Answer): string {
  const given = parseDisposition(headerOf(answer, 'content-disposition') ?? 'inline').parameters.filename;
  return (given ?? percentDecode(new URL(answer.request.url).pathname)).split('/').at(-1) || 'download';
}

/** The answer at the end of any redirects, held before the tab shows it. */
async function answerTo(session: CdpSession, url: string): Promise<Answer> {
  await session.send('Fetch.enable', { patterns: [{ resourceType: 'Document', requestStage: 'Response' }] });
  return new Promise((resolve, reject) => {
    session.on('Fetch.requestPaused', (answer) => {
      const { requestId, responseStatusCode: status = 0, responseErrorReason } = answer;
      const goesOn = responseErrorReason || (status >= 300 && status < 400 && headerOf(answer, 'location'));
      if (goesOn) session.post('Fetch.continueRequest', { requestId });
      else resolve(answer);
    });
    session
      .send('Page.navigate', { url })
      .then(
        ({ errorText = 'it is no web address' }) => reject(failed(`${errorText}. ${adviceFor(errorText)}`)),
        reject,
      );
  });
}

async function save(operation: Operation, session: CdpSession, url: string, file?: string): Promise<Outcome> {
  const answer = await operation.race(answerTo(session, url), 'the server to answer');
  const { requestId, request, responseStatusCode: status = 0 } = answer;
  if (status >= 300) throw failed(`the site answered with status ${status}.`);
  const { stream } = await session.send('Fetch.takeResponseBodyAsStream', { requestId });
  operation.waitingFor('the file to arrive');
  const body = Readable.from(readStream(session, stream), { signal: operation.signal });
  const path = await operation.tabs.browser.files.saveDownload(file ?? nameOf(answer), body);
  operation.saved.push(path);
  // A sign-in page in place of the file shows in these.
  const type = JSON.stringify(headerOf(answer, 'content-type') ?? 'unknown');
  const from = request.url === new URL(url).href ? '' : ` It came from ${JSON.stringify(request.url)}.`;
  return { text: operation.redact(`Saved ${JSON.stringify(path)}, of type ${type}.${from}`) };
}

export const downloading: Handlers<'download', Outcome> = {
  /** A navigation sends the cookies that a person's would. It is made in a tab of its own, so that the page stays. */
  async download(operation, { url: given, file }) {
    const { root, browser } = operation.tabs;
    const url = withScheme(given);
    if (!/^https?:/i.test(url) || !URL.canParse(url))
      throw new ConiferError('invalid-field', 'Give an http or https URL.');
    if (!browser.allows(url))
      throw new ConiferError('site-not-allowed', "That site is not among this session's allowed sites.");
    await operation.announce({});
    const { targetId } = await root.send('Target.createTarget', { url: 'about:blank', background: true });
    try {
      const { sessionId } = await root.send('Target.attachToTarget', { targetId, flatten: true });
      const session = root.child(sessionId);
      return await save(operation, session, url, file).finally(() => session.dispose());
    } finally {
      await root.send('Target.closeTarget', { targetId }).catch(() => {});
    }
  },
};
