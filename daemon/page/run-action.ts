// The course of one page tool: act, let the page settle, say what changed.
import { ConiferError, hasSlug } from '../contract/errors.ts';
import type { PageAction, PageResult } from '../contract/page.ts';
import { afterInput } from '../util/progress.ts';
import type { Outcome } from './actions/handlers.ts';
import { navigation } from './actions/navigation.ts';
import { pointerActions } from './actions/pointer.ts';
import { reading } from './actions/read.ts';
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

const acting = { ...navigation, ...pointerActions, ...textInputActions, ...uploading, ...waiting };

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

async function act(operation: Operation, { action, ...input }: PageAction): Promise<void> {
  const { activity, tab, settings } = operation;
  if (!(action in navigation)) await operation.ready();
  if (action !== 'wait') {
    activity.watch(tab.session);
    settings.events.expectDownload();
  }
  await (acting[action as keyof typeof acting] as Handler<void>)(operation, input);
  await settle(operation);

  if (activity.popup !== undefined) await operation.untilTab(() => settings.events.hasNewTab, ARRIVAL_MS);
  if (activity.downloading) await operation.untilTab(() => settings.events.downloadsDone, ARRIVAL_MS);
}

/** Looks at whichever tab is current now. `arriving` means that it may not have left its blank page yet. */
async function lookAfter(done: Operation, look: boolean, arriving: boolean): Promise<[Operation, Outcome]> {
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
        if (arriving) await operation.untilTab(() => tab.url !== '' && tab.url !== 'about:blank', ARRIVAL_MS);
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
  const { popup } = operation.activity;
  const moved = operation.tabs.browser.activeTabId !== operation.tab.id;
  const [shown, outcome] = await lookAfter(operation, reporting, moved && popup?.startsWith('http') === true);
  return resultOf(operation, shown, outcome);
}
