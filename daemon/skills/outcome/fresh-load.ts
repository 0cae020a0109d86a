// Loads pages anew in a tab behind the others, so that nothing which a run typed or drew can pass for the site's data.
import {
  type Entry,
  hasFailed,
  lackingAmong,
  lastDocumentIn,
  requestsIn,
  type WireRequest,
} from '../../browser/wire/entries.ts';
import type { Gate } from '../../browser/wire/gate.ts';
import { asksSite } from '../../browser/wire/own-requests.ts';
import type { Target } from '../../contract/skill-steps.ts';
import type { Page } from '../../page/page.ts';
import { ignoreGone } from '../../page/tabs/isolated-world.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { Progress } from '../../util/progress.ts';
import { ask } from '../frame-script.ts';
import { hasGuard, hasPlainGuard } from '../guarded-address.ts';
import { awaitsAnswer, REQUEST_PATIENCE_MS } from './catch-up.ts';
import { askPage, stateOf } from './outcome-script.ts';
import { describeRequest } from './request-kinds.ts';
import type { ShownRecord } from './script-types.ts';

const LOAD_MS = 20_000;
const STILL_MS = 150;
const RESTLESS_MS = 2000;
const MOST_PAGES = 10;

export interface Loaded {
  url: string;
  records: ShownRecord[];
  entries: Entry[];
  /** It offers a next page. */
  hasMore: boolean;
  /** It has the rows of the pages that followed it too. */
  wasTurned?: boolean;
  /** The rows that a later page had again, and that count once. */
  repeated?: ShownRecord[];
  asksForSignIn: boolean;
  hasTarget?: boolean;
  /** Another row has what the target's had. */
  hasLikeTarget?: boolean;
  /** The target may be on a page of the list that was not read. */
  hasUnread?: boolean;
  texts?: string[];
}

export interface LoadOptions {
  /** Ends the wait for the rest of the page. */
  isEnough?(loaded: Loaded): boolean;
  /** Whether a list's next page is wanted too. */
  goesOn?(loaded: Loaded): boolean;
  uncached?: boolean;
  /** An element to look for. */
  target?: Target;
  /** Also gives its texts as they would count as messages. */
  withTexts?: boolean;
}

/** Undefined if the page gave an error, or did not come. */
export type Load = (url: string, options?: LoadOptions) => Promise<Loaded | undefined>;

/** `onTab` hears the tab's id before anything is loaded in it. */
export function withFreshLoads<Result>(
  page: Page,
  signal: AbortSignal,
  onTab: (id: string) => void,
  use: (load: Load) => Promise<Result>,
): Promise<Result> {
  return page.browser.withTabBehind(async (id) => {
    onTab(id);
    const tab = await page.tab(id);
    tab.on(
      'change',
      () =>
        tab.dialog &&
        tab.session.post('Page.handleJavaScriptDialog', { accept: tab.dialog.type === 'beforeunload' }),
    );
    await tab.ready;
    return use(async (url, options = {}) => {
      // A link that changed something may have stayed in the address bar.
      if (hasPlainGuard(url)) return undefined;
      const loading = Progress.run({ timeoutMs: LOAD_MS, signal }, (progress) =>
        load(tab, page.browser.gate, url, options, progress),
      );
      const loaded = await loading.catch(() => undefined);
      signal.throwIfAborted();
      return loaded;
    });
  });
}

async function navigate(tab: Tab, url: string, progress: Progress): Promise<boolean> {
  const { documents } = tab;
  const { errorText, loaderId } = await tab.session.send('Page.navigate', { url });
  return (
    !errorText &&
    loaderId !== undefined &&
    progress.until(() => tab.documents !== documents, [[tab, 'change']])
  );
}

async function load(
  tab: Tab,
  gate: Gate,
  url: string,
  options: LoadOptions,
  progress: Progress,
): Promise<Loaded | undefined> {
  if (options.uncached) {
    tab.session.post('Network.enable', {
      maxTotalBufferSize: 1,
      maxResourceBufferSize: 1,
      maxPostDataSize: 1,
    });
    tab.session.post('Network.setCacheDisabled', { cacheDisabled: true });
  }
  if (url.includes('#') && tab.url.startsWith('http')) await navigate(tab, 'about:blank', progress);
  const { entries, close } = tab.journal.span(tab.id);
  let release: (() => void) | undefined;
  try {
    let loaded = (await navigate(tab, url, progress))
      ? await read(tab, entries, options, progress)
      : undefined;
    const ofLoad = new Set(requestsIn(entries).map(describeRequest));
    const onlyTurns = (request: WireRequest) =>
      !(request.method === 'GET' && request.type === 'Document') && ofLoad.has(describeRequest(request));
    const refuseOthers = () =>
      gate.judge((request) => (request.tab !== tab.id || onlyTurns(request) ? 'pass' : 'refuse'), {
        also: ({ url }) => hasGuard(url),
      });
    const turn = async (wanted: LoadOptions, mostPages: number) => {
      // What seems to be a pager may be a form's Next, or a script that follows a link which changes something.
      release ??= await refuseOthers();
      progress.extend();
      tab.journal.add(tab.id, { kind: 'input' });
      return (
        (await askPage(tab.main, 'turnPage', mostPages)) !== false && read(tab, entries, wanted, progress)
      );
    };
    for (let page = 1; page < MOST_PAGES && loaded?.hasMore && options.goesOn?.(loaded); page++) {
      const next = await turn({}, MOST_PAGES);
      const both = next && joined(loaded, next);
      if (!both) break;
      loaded = both;
    }
    const { target } = options;
    if (!loaded?.hasLikeTarget || !target) return loaded;
    // A page may mark as read what is scrolled past.
    release ??= await refuseOthers();
    // The site may have moved the row to any later page.
    for (let page = 1, last = loaded; ; page++) {
      const hasTarget = await offersOutOfView(tab, target, entries, progress);
      if (hasTarget !== false || !last.hasMore) return { ...loaded, hasTarget };
      // A newer row pushes it to the next page, so that is read however many follow.
      const most = page > 1 ? MOST_PAGES : Number.MAX_SAFE_INTEGER;
      const next = (page < MOST_PAGES && (await turn({ target }, most))) || undefined;
      if (next?.hasTarget) return { ...loaded, hasTarget: true };
      if (!next?.hasLikeTarget || !joined(last, next))
        return { ...loaded, hasTarget: next || page > 1 ? false : undefined, hasUnread: true };
      last = next;
    }
  } finally {
    release?.();
    close();
  }
}

/** Undefined if the page has not turned. A row that is on both, as a menu's are, counts once. */
function joined(first: Loaded, next: Loaded): Loaded | undefined {
  const known = new Set(first.records.map((record) => JSON.stringify(record)));
  const rows: ShownRecord[] = [];
  const repeated = [...(first.repeated ?? [])];
  for (const record of next.records)
    if (record.isRow) (known.has(JSON.stringify(record)) ? repeated : rows).push(record);
  if (!rows.length || next.asksForSignIn) return undefined;
  const { entries, hasMore } = next;
  return { ...first, records: [...first.records, ...rows], repeated, entries, hasMore, wasTurned: true };
}

const inAnyRow = ({ row, text_in, hints, ...target }: Target): Target => target;

async function offers(tab: Tab, target: Target): Promise<boolean | undefined> {
  const found = await ask(tab.main, 'search', target, 'act').catch(ignoreGone);
  return typeof found === 'object' ? found.count > 0 && !found.match?.disabled : undefined;
}

/** A long list may draw only the rows in view, and a run scrolls to its own. */
async function offersOutOfView(
  tab: Tab,
  target: Target,
  entries: Entry[],
  progress: Progress,
): Promise<boolean | undefined> {
  const known = entries.length;
  for (let isFirst = true; await ask(tab.main, 'scrollOn', isFirst); isFirst = false) {
    progress.signal.throwIfAborted();
    await progress.until(() => !awaitsAnswer(entries), [[tab.journal, 'change']], REQUEST_PATIENCE_MS);
    const hasTarget = await offers(tab, target);
    if (hasTarget !== false) return hasTarget;
  }
  // Further rows may have been asked for in vain, but not where only statistics go.
  const asked = requestsIn(entries.slice(known)).filter((request) => asksSite(request, tab.url, entries));
  return asked.some((request) => request.verdict === 'refuse' || hasFailed(request)) ? undefined : false;
}

/** Waits for the page to be drawn, with the answers to what it asks for. */
async function read(
  tab: Tab,
  entries: Entry[],
  { isEnough, target, withTexts }: LoadOptions,
  progress: Progress,
): Promise<Loaded | undefined> {
  const isBusy = () => awaitsAnswer(entries);
  for (let quietSince = Date.now(); ; ) {
    await tab.main.ask('loaded').catch(ignoreGone);
    if (isBusy()) quietSince = Infinity;
    await progress.until(() => !isBusy(), [[tab.journal, 'change']], REQUEST_PATIENCE_MS);
    quietSince = Math.min(quietSince, Date.now());
    await tab.main.ask('settle', null, false).catch(ignoreGone);
    const count = entries.length;
    const shown = await askPage(tab.main, 'records');
    const { status = 0 } = lastDocumentIn(entries) ?? {};
    if (status >= 500) return undefined;
    const hasTarget = target && (await offers(tab, target));
    const hasLikeTarget =
      hasTarget === false && target?.row !== undefined && (await offers(tab, inAnyRow(target)));
    const texts = withTexts ? (await stateOf(tab, 0))?.messages.map(({ text }) => text) : undefined;
    const loaded = shown && {
      ...shown,
      hasTarget,
      hasLikeTarget,
      texts,
      url: tab.url,
      entries: [...entries],
    };
    if (loaded && isEnough?.(loaded)) return loaded;
    const changed = await ask(tab.main, 'nextChange', STILL_MS).catch(() => true);
    const isLively = changed || (await tab.main.ask('hasShortTimer').catch(ignoreGone));
    if (
      loaded &&
      !isBusy() &&
      !lackingAmong(entries).some(({ at }) => Date.now() - at < REQUEST_PATIENCE_MS) &&
      !tab.loading.has(tab.id) &&
      ((!isLively && entries.length === count) || Date.now() - quietSince > RESTLESS_MS)
    )
      return status >= 400 && status !== 404 ? undefined : loaded;
    progress.signal.throwIfAborted();
  }
}
