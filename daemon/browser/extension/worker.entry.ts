/// <reference types="chrome" />

import {
  type Cookie,
  type CookieChange,
  type ExtensionEvents,
  type ExtensionMethods,
  METHODS,
  REPORT,
} from './api.ts';
import { answerChallenge, relayChallenges } from './challenges.ts';
import { relayPasskeyCalls, replyToPasskey } from './passkey-ports.ts';
import { listenOrPoll } from './storms.ts';

const SOURCE_WAIT_MS = 2000;

function report<Name extends keyof ExtensionEvents>(name: Name, ...values: ExtensionEvents[Name]): void {
  Reflect.get(globalThis, REPORT)?.(JSON.stringify([name, ...values]));
}

const targets = new Map<number, string>();

async function targetOf(tabId: number | undefined): Promise<string | undefined> {
  if (tabId === undefined || tabId < 0) return undefined;
  const id =
    targets.get(tabId) ?? (await chrome.debugger.getTargets()).find((target) => target.tabId === tabId)?.id;
  if (id) targets.set(tabId, id);
  return id;
}

async function tabOf(targetId: string): Promise<number> {
  const tabId = (await chrome.debugger.getTargets()).find((target) => target.id === targetId)?.tabId;
  if (tabId === undefined) throw new Error('The tab has closed.');
  return tabId;
}

function toCookie(cookie: chrome.cookies.Cookie): Cookie {
  const { name, value, domain, path, secure, httpOnly, sameSite, expirationDate, partitionKey } = cookie;
  return { name, value, domain, path, secure, httpOnly, sameSite, expirationDate, partitionKey };
}

function change({ cookie: { domain, ...cookie }, removed }: CookieChange): Promise<unknown> {
  return chrome.cookies.set({
    ...cookie,
    url: `${cookie.secure ? 'https' : 'http'}://${domain.replace(/^\./, '')}/`,
    domain: domain.startsWith('.') ? domain : undefined,
    // `remove` would take every cookie of that name that the URL gets.
    expirationDate: removed ? 1 : cookie.expirationDate,
  });
}

const sources = new Map<number, number>();
const sourceFound = new EventTarget();

const methods: ExtensionMethods = {
  async createTab(windowId, url, active) {
    const targetId = await targetOf((await chrome.tabs.create({ windowId, url, active })).id);
    if (!targetId) throw new Error('The tab has closed.');
    return targetId;
  },
  async moveTab(targetId, windowId) {
    const tabId = await tabOf(targetId);
    await chrome.tabs.move(tabId, { windowId, index: -1 });
    await chrome.tabs.update(tabId, { active: true });
  },
  async activateTab(targetId) {
    await chrome.tabs.update(await tabOf(targetId), { active: true });
  },
  async sourceOf(targetId) {
    const tabId = await tabOf(targetId);
    if (!sources.has(tabId)) {
      await new Promise((resolve) => {
        sourceFound.addEventListener(String(tabId), resolve, { signal: AbortSignal.timeout(SOURCE_WAIT_MS) });
        setTimeout(resolve, SOURCE_WAIT_MS);
      });
    }
    return targetOf(sources.get(tabId));
  },
  async hasPolicies() {
    // They are in one file, so one of them stands for all. Only a policy puts it out of an extension's reach.
    const { value, levelOfControl } = await chrome.privacy.services.passwordSavingEnabled.get({});
    return !value && levelOfControl === 'not_controllable';
  },
  async cookies() {
    // An empty partition key stands for all partitions, and for none.
    return (await chrome.cookies.getAll({ partitionKey: {} })).map(toCookie);
  },
  async changeCookies(changes) {
    const results = await Promise.allSettled(changes.map(change));
    return results.filter(({ status }) => status === 'rejected').length;
  },
  async clearStorage(origins) {
    const kinds = {
      cacheStorage: true,
      fileSystems: true,
      indexedDB: true,
      localStorage: true,
      serviceWorkers: true,
    };
    await chrome.browsingData.remove({ origins: origins as [string] }, kinds);
  },
  clearCache: () => chrome.browsingData.removeCache({}),
  async clearHttpAuth(origins) {
    // Chromium forgets HTTP passwords only along with cookies.
    await chrome.browsingData.remove({ origins: origins as [string] }, { cookies: true });
  },
  answerChallenge,
  replyToPasskey,
};

listenOrPoll(
  chrome.cookies.onChanged,
  ({ cookie, removed, cause }) => {
    // An overwrite is a removal and then the new value. A crash between the two must not lose the cookie.
    if (!(removed && cause === 'overwrite')) report('cookie', { cookie: toCookie(cookie), removed });
  },
  async () => report('cookies', await methods.cookies()),
);
relayPasskeyCalls(report, targetOf);
relayChallenges((challenge) => report('challenged', challenge), targetOf);

// Chromium keeps a zoom for each site, so one person's would apply in every session, and for good.
// It refuses these calls until a tab has an address, and sends this event at each new page too.
chrome.tabs.onZoomChange.addListener(({ tabId, newZoomFactor, zoomSettings }) => {
  if (newZoomFactor !== 1) {
    void chrome.tabs.setZoomSettings(tabId, { mode: 'automatic' });
    void chrome.tabs.setZoom(tabId, 1);
  } else if (zoomSettings.mode === 'disabled') return;
  void chrome.tabs.setZoomSettings(tabId, { mode: 'disabled' });
});

chrome.tabs.onActivated.addListener(async ({ tabId }) => {
  const targetId = await targetOf(tabId);
  if (targetId) report('activated', targetId);
});

async function reportTitle(tabId: number | undefined): Promise<void> {
  const targetId = await targetOf(tabId);
  if (targetId) report('titleChanged', targetId);
}

listenOrPoll(
  chrome.tabs.onUpdated,
  (tabId, { title }) => void (title === undefined || reportTitle(tabId)),
  async () => void (await Promise.all((await chrome.tabs.query({})).map(({ id }) => reportTitle(id)))),
);

chrome.webNavigation.onCreatedNavigationTarget.addListener(({ tabId, sourceTabId }) => {
  sources.set(tabId, sourceTabId);
  sourceFound.dispatchEvent(new Event(String(tabId)));
});
chrome.tabs.onRemoved.addListener((tabId) => {
  sources.delete(tabId);
  targets.delete(tabId);
});

// Chromium's list of downloads is one for all windows.
void chrome.downloads.setUiOptions({ enabled: false });
chrome.downloads.onChanged.addListener(({ id, state }) => {
  if (state && state.current !== 'in_progress') void chrome.downloads.erase({ id });
});

Reflect.set(globalThis, METHODS, methods);
// The daemon waits for this line, which Chromium repeats to a debugger that comes late.
console.debug('ready');
