import { CdpError } from '../../browser/cdp/errors.ts';
import { adviceFor } from '../../browser/load-errors.ts';
import { ABORTED } from '../../browser/tab.ts';
import { ConiferError } from '../../contract/errors.ts';
import { withScheme } from '../../contract/web-address.ts';
import { Progress } from '../../util/progress.ts';
import type { Operation } from '../operation.ts';
import type { Handlers } from './handlers.ts';

const READY_WAIT_MS = 2000;

/** A script that never yields would keep its process, and so the next page of that site, from loading. */
function interruptIfHung({ tab }: Operation): void {
  if (tab.main.stalled && !tab.crashed) tab.session.post('Runtime.terminateExecution');
}

async function leave(operation: Operation, summary: string): Promise<void> {
  const obstruction = operation.obstruction();
  if (obstruction && obstruction.slug !== 'page-crashed') throw obstruction;
  // A document that commits before the tab's events are on is never announced. A hung page gets no further.
  await Progress.atMost(READY_WAIT_MS, operation.tab.ready);
  await operation.beginInput(summary);
  interruptIfHung(operation);
}

async function traverse(operation: Operation, step: -1 | 1): Promise<void> {
  const { session, loading, id } = operation.tab;
  const way = step < 0 ? 'back' : 'forward';
  const { currentIndex, entries } = await session.send('Page.getNavigationHistory');
  const entry = entries[currentIndex + step];
  if (!entry)
    throw new ConiferError('navigation-failed', `This tab has no page to go ${way} to. Use navigate.`);
  await leave(operation, `Went ${way}.`);
  loading.add(id);
  await session.send('Page.navigateToHistoryEntry', { entryId: entry.id });
}

export const navigation: Handlers<'navigate' | 'back' | 'forward' | 'reload' | 'dialog'> = {
  async navigate(operation, input) {
    const url = withScheme(input.url);
    await leave(operation, 'Navigated.');
    operation.waitingFor('the server to answer');
    const { tab } = operation;
    const { browser } = operation.tabs;
    const [began, challenge] = [Date.now(), browser.httpAuth.unanswered];
    const failed = (cause: string) =>
      new ConiferError('navigation-failed', `The page did not load: ${cause}. ${adviceFor(cause)}`);
    const { errorText, isDownload, loaderId } = await tab.session
      .send('Page.navigate', { url })
      .catch((error) => {
        throw error instanceof CdpError ? failed(error.message) : error;
      });
    const byProxy = browser.proxyFailure(url, began);
    if (byProxy) throw new ConiferError('navigation-failed', `The page did not load. ${byProxy}`);
    if (browser.httpAuth.unanswered !== challenge || errorText === 'net::ERR_INVALID_AUTH_CREDENTIALS') {
      const why = browser.notices.take().join(' ') || adviceFor(errorText ?? '');
      throw new ConiferError('navigation-failed', `The page did not load. ${operation.redact(why)}`);
    }
    if (errorText === ABORTED.errorText && !isDownload) await operation.sleep(ABORTED.crashNoticeMs);
    if (isDownload) tab.journal.add(tab.id, { kind: 'download' });
    // An error status with an empty body still is the site's answer.
    else if (errorText && errorText !== 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') throw failed(errorText);
    else if (loaderId) await operation.untilTab(() => tab.documents !== operation.documentsBefore);
  },

  back: (operation) => traverse(operation, -1),
  forward: (operation) => traverse(operation, 1),

  async reload(operation) {
    await leave(operation, 'Reloaded.');
    operation.tab.loading.add(operation.tab.id);
    await operation.tab.session.send('Page.reload', {});
  },

  async dialog(operation, { accept, text, username }) {
    const { dialog, session } = operation.tab;
    const { httpAuth } = operation.tabs.browser;
    if (!dialog && httpAuth.unanswered) {
      const { origin } = httpAuth.unanswered;
      if (accept && (username === undefined || text === undefined))
        throw new ConiferError(
          'invalid-field',
          `${origin} asks for a name and password. Give username, and the password as text.`,
        );
      const reveal = (given = '') => operation.settings.reveal?.(given, origin) ?? given;
      httpAuth.give(accept ? { username: reveal(username), password: reveal(text) } : undefined);
      return operation.describe(
        accept
          ? `${origin} will be given them when it next asks. Repeat the action that failed.`
          : 'Dismissed the request for a password.',
      );
    }
    const none = new ConiferError(
      'element-not-found',
      'No dialog is open. For a dialog drawn by the page, click its buttons.',
    );
    if (!dialog) throw none;
    const promptText =
      text === undefined ? dialog.defaultText : (operation.settings.reveal?.(text, dialog.origin) ?? text);
    await operation.beginInput(`${accept ? 'Accepted' : 'Dismissed'} the ${dialog.type} dialog.`);
    await session.send('Page.handleJavaScriptDialog', { accept, promptText }).catch((error) => {
      // Another client answered first.
      throw error instanceof CdpError ? none : error;
    });
    await operation.untilTab(() => operation.tab.dialog !== dialog);
  },
};
