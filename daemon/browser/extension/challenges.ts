/// <reference types="chrome" />
// HTTP authentication. Chromium's own dialog takes the tab's input and is invisible to CDP, so the daemon decides.
import type { Credentials, ExtensionEvents } from './api.ts';

const REMEMBERED_REQUESTS = 200;

const waiting = new Map<number, (response: chrome.webRequest.BlockingResponse) => void>();
let challenged: string[] = [];
let lastId = 0;

export async function answerChallenge(id: number, answer: Credentials | 'prompt' | 'cancel'): Promise<void> {
  waiting.get(id)?.(
    typeof answer === 'string' ? { cancel: answer === 'cancel' } : { authCredentials: answer },
  );
  waiting.delete(id);
}

export function relayChallenges(
  report: (...values: ExtensionEvents['challenged']) => void,
  targetOf: (tabId: number) => Promise<string | undefined>,
): void {
  chrome.webRequest.onAuthRequired.addListener(
    ({ requestId, tabId, url, realm = '', isProxy }, respond) => {
      const [id, { origin }] = [++lastId, new URL(url.replace(/^ws/, 'http'))];
      const request = `${requestId} ${origin} ${isProxy}`;
      const again = challenged.includes(request);
      challenged = [...challenged, request].slice(-REMEMBERED_REQUESTS);
      if (respond) waiting.set(id, respond);
      void targetOf(tabId).then((targetId) => report({ id, targetId, origin, realm, proxy: isProxy, again }));
      return undefined;
    },
    { urls: ['<all_urls>'] },
    ['asyncBlocking'],
  );
}
