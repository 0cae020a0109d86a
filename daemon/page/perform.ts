// The course of one page tool: act, let the page settle, say what changed.
import { ConiferError } from '../contract/errors.ts';
import type { PageAction, PageResult } from '../contract/page.ts';
import { navigation } from './actions/navigation.ts';
import type { Outcome } from './actions/outcome.ts';
import { pointing } from './actions/pointing.ts';
import { reading } from './actions/reading.ts';
import { changeTabs, listTabs } from './actions/tabs.ts';
import { typing } from './actions/typing.ts';
import { uploading } from './actions/upload.ts';
import { waiting } from './actions/waiting.ts';
import { Call } from './call.ts';
import { reread } from './outline.ts';
import { resultOf, whatChanged } from './report.ts';
import { settle } from './settle.ts';

/** How long a tab or download that the page has asked for may take to begin, or a small download to end. */
const ARRIVAL_MS = 2000;

const acting = { ...navigation, ...pointing, ...typing, ...uploading, ...waiting };

type Handler<Result> = (call: Call, input: object) => Promise<Result>;

const hasSlug = (error: unknown, ...slugs: string[]): error is ConiferError =>
  error instanceof ConiferError && slugs.includes(error.slug);

/** Runs work that sends input. If the input opens a dialog or closes the tab, that is its effect and no fault. */
export async function runInput(call: Call, work: () => Promise<void>): Promise<void> {
  try {
    await call.run(work);
  } catch (error) {
    if (call.summary === undefined) throw error;
    if (hasSlug(error, 'dialog-open', 'tab-not-found')) return;
    if (!call.target || !hasSlug(error, 'page-timeout', 'page-crashed')) throw error;
    throw new ConiferError(error.slug, `${call.summary} ${error.message}`, { retryable: false });
  }
}

async function act(call: Call, { action, ...input }: PageAction): Promise<void> {
  const { activity, tab, settings } = call;
  if (!(action in navigation)) await call.ready();
  if (action !== 'wait') {
    activity.watch(tab.session);
    settings.news.expectDownload();
  }
  await (acting[action as keyof typeof acting] as Handler<void>)(call, input);
  await settle(call);

  if (activity.popup !== undefined) await call.until(() => settings.news.hasNewTab, ARRIVAL_MS);
  if (activity.downloading) await call.until(() => settings.news.downloadsDone, ARRIVAL_MS);
}

/** Looks at whichever tab is current now. `arriving` means that it may not have left its blank page yet. */
async function lookAfter(done: Call, look: boolean, arriving: boolean): Promise<[Call, Outcome]> {
  const { tabs, settings } = done;
  const call = new Call(tabs, await tabs.current(done.tab.ended && done.tab), settings);
  const { tab } = call;
  const outcome = await call
    .run(async () => {
      if (!look || (tab === done.tab && settings.quiet && !arriving)) return undefined;
      await call.ready();
      if (tab !== done.tab || arriving) {
        if (arriving) await call.until(() => tab.url !== '' && tab.url !== 'about:blank', ARRIVAL_MS);
        await reread(call, () => tab.main.ask('loaded'));
      }
      return settings.quiet ? undefined : whatChanged(call);
    })
    .catch((error) => {
      // The action has happened. To fail now would invite doing it twice.
      if (!hasSlug(error, 'dialog-open', 'page-timeout', 'page-crashed', 'tab-not-found', 'stale-ref'))
        throw error;
      return { text: error.message };
    });
  return [call, outcome ?? { text: '' }];
}

export async function perform(call: Call, action: PageAction): Promise<PageResult> {
  if (action.action in reading) {
    const { action: name, ...input } = action;
    const outcome = await call.run(async () => {
      await call.ready();
      return (reading[name as keyof typeof reading] as Handler<Outcome>)(call, input);
    });
    return resultOf(call, call, outcome, name === 'snapshot');
  }

  if (action.action === 'tabs') {
    const { browser } = call.tabs;
    const moves = action.open !== undefined || action.switch !== undefined;
    await runInput(call, async () => {
      if (moves || action.close !== undefined) await call.commit('');
    });
    await changeTabs(browser, action);
    const [shown, outcome] = await lookAfter(
      call,
      moves,
      action.open !== undefined && action.open !== 'about:blank',
    );
    const { text, tabs } = listTabs(browser, call.redact);
    call.summary = text;
    call.settings.news.takeTabs();
    return resultOf(call, shown, { ...outcome, tabs }, moves);
  }

  const reporting = !('report' in action) || action.report !== false;
  call.reporting = reporting && !call.settings.quiet;
  await runInput(call, () => act(call, action));
  const { popup } = call.activity;
  const moved = call.tabs.browser.activeTabId !== call.tab.id;
  const [shown, outcome] = await lookAfter(call, reporting, moved && popup?.startsWith('http') === true);
  return resultOf(call, shown, outcome);
}
