// The course of one page tool: act, let the page settle, say what changed.

import { ConiferError, hasSlug } from '../contract/errors.ts';
import type { PageAction, PageResult } from '../contract/page.ts';
import { afterInput, Progress } from '../util/progress.ts';
import { downloading } from './actions/download.ts';
import { extracting } from './actions/extract.ts';
import { filling } from './actions/fill.ts';
import type { Outcome } from './actions/handlers.ts';
import { logs } from './actions/logs.ts';
import { navigation } from './actions/navigation.ts';
import { handleEvents } from './actions/page-events.ts';
import { pdfs } from './actions/pdf.ts';
import { pointerActions } from './actions/pointer.ts';
import { pageReaders } from './actions/read.ts';
import { selecting } from './actions/select.ts';
import { settle } from './actions/settle.ts';
import { changeTabs, listTabs } from './actions/tabs.ts';
import { textInputActions } from './actions/text-input.ts';
import { uploading } from './actions/upload.ts';
import { waiting } from './actions/wait.ts';
import { Operation } from './operation.ts';
import { resultOf, whatChanged } from './snapshot/report.ts';
import { retryRead } from './tabs/read-frames.ts';

/** How long a tab or download that the page has asked for may take to begin, or a small download to end. */
const ARRIVAL_MS = 2000;

const acting = {
  ...navigation,
  ...pointerActions,
  ...filling,
  ...textInputActions,
  ...selecting,
  ...uploading,
  ...waiting,
};
const reading = { ...pageReaders, ...extracting, ...logs, ...pdfs, ...downloading };

type Handler<Result> = (operation: Operation, input: object) => Promise<Result>;

/** Runs work that sends input. If the input opens a dialog or closes the tab, that is its effect and no fault. */
export async function runInput(operation: Operation, work: () => Promise<void>): Promise<void> {
  try {
    await operation.run(work);
  } catch (error) {
    if (operation.summary === undefined) throw error;
    if (hasSlug(error, 'dialog-open', 'tab-not-found')) return;
    if (!operation.target || !hasSlug(error, 'page-timeout', 'page-crashed')) throw error;
    throw afterInput(new ConiferError(error.slug, `${operation.summary} ${error.message}`, error.extensions));
  }
}

/** Chromium tells of a new tab, of its coming to the front and of its download separately, in any order. */
async function awaitArrivals(operation: Operation): Promise<void> {
  const { activity, tab, tabs } = operation;
  const { events } = operation.settings;
  const { popup } = activity;
  if (popup) {
    const isThere = () => (popup.inFront ? tabs.browser.activeTabId !== tab.id : events.hasNewTab);
    activity.popupOpened = await operation.untilTab(() => isThere() || events.downloadBegan, ARRIVAL_MS);
  }
  if (activity.downloading || events.downloadBegan)
    await operation.untilTab(() => events.downloadsDone, ARRIVAL_MS);
}

async function act(operation: Operation, { action, ...input }: PageAction): Promise<void> {
  if (!(action in navigation)) await operation.ready();
  if (action !== 'wait') operation.settings.events.expectDownload();
  await (acting[action as keyof typeof acting] as Handler<void>)(operation, input);
  await settle(operation);
  await operation.afterSettling?.();
  await handleEvents(operation);
  if (action !== 'wait') await awaitArrivals(operation);
}

/** A tab that was opened for a file closes again as the download begins, so the look goes back to the tab before. */
async function lookAfter(done: Operation, look: boolean, arriving: boolean): Promise<[Operation, Outcome]> {
  const { tabs, settings } = done;
  const seen = await lookAtCurrent(done, look, arriving).catch((error) => {
    if (!hasSlug(error, 'tab-not-found')) throw error;
  });
  const hasGone = seen && (seen[0].tab === done.tab ? arriving : seen[0].tab.ended);
  if (seen && !hasGone && !(arriving && settings.events.downloadBegan)) return seen;
  const isOver = () => settings.events.downloadsDone && tabs.browser.activeTabId === done.tab.id;
  await Progress.run({ timeoutMs: ARRIVAL_MS, graceMs: ARRIVAL_MS, signal: settings.signal }, (progress) =>
    progress.until(isOver, [[settings.events, 'change']]),
  );
  return lookAtCurrent(done, look, false);
}

/** Looks at whichever tab is current now. `arriving` means that it may not have left its blank page yet. */
async function lookAtCurrent(
  done: Operation,
  look: boolean,
  arriving: boolean,
): Promise<[Operation, Outcome]> {
  const { tabs, settings } = done;
  const current = await tabs.current(settings.signal, done.tab.ended && done.tab).catch((error) => {
    throw done.inputSent && error instanceof ConiferError ? afterInput(error) : error;
  });
  const operation = new Operation(tabs, current, settings);
  const { tab } = operation;
  const outcome = await operation
    .run(async () => {
      if (!look || (tab === done.tab && settings.quiet && !arriving)) return undefined;
      await operation.ready();
      if (tab !== done.tab || arriving) {
        if (arriving)
          await operation.untilTab(
            () => (tab.url !== '' && tab.url !== 'about:blank') || settings.events.downloadBegan,
            ARRIVAL_MS,
          );
        await retryRead(operation, () => tab.main.ask('loaded'));
      }
      return settings.quiet ? undefined : whatChanged(operation);
    })
    .catch((error) => {
      // The action has happened. To fail now would invite doing it twice.
      if (!hasSlug(error, 'dialog-open', 'page-timeout', 'page-crashed', 'tab-not-found', 'stale-ref'))
        throw error;
      return { text: error.message };
    });
  return [operation, outcome ?? { text: '' }];
}

export async function runAction(operation: Operation, action: PageAction): Promise<PageResult> {
  if (action.action in reading) {
    const { action: name, ...input } = action;
    const outcome = await operation.run(async () => {
      await operation.ready();
      operation.waitingFor(name === 'screenshot' ? 'a picture of it' : 'its content');
      return (reading[name as keyof typeof reading] as Handler<Outcome>)(operation, input);
    });
    return resultOf(operation, operation, outcome, name === 'snapshot');
  }

  if (action.action === 'tabs') {
    const { browser } = operation.tabs;
    const moves = action.open !== undefined || action.switch !== undefined;
    await runInput(operation, async () => {
      if (moves || action.close !== undefined) await operation.beginInput('');
    });
    if (action.open !== undefined) operation.settings.events.expectDownload();
    await changeTabs(browser, action);
    const [shown, outcome] = await lookAfter(
      operation,
      moves,
      action.open !== undefined && action.open !== 'about:blank',
    );
    const { text, tabs } = listTabs(browser, operation.redact);
    operation.summary = text;
    operation.settings.events.takeTabs();
    return resultOf(operation, shown, { ...outcome, tabs }, moves);
  }

  const reporting = !('report' in action) || action.report !== false;
  operation.reporting = reporting && !operation.settings.quiet;
  await runInput(operation, () => act(operation, action));
  const { popup, popupOpened } = operation.activity;
  const arriving = popupOpened && popup?.inFront === true && popup.url.startsWith('http');
  const [shown, outcome] = await lookAfter(operation, reporting, arriving);
  return resultOf(operation, shown, outcome);
}
