/// <reference types="chrome" />
// Runs in the extension's world of every frame, since only that can reach the service worker.
import { PASSKEY_CHANNEL } from './passkey-protocol.ts';

const LONGEST_MESSAGE = 65_536;
/** A page that asks without a pause is refused here, where that costs its neighbours nothing. */
const MOST_PER_MINUTE = 60;

let recent: number[] = [];

addEventListener(PASSKEY_CHANNEL, (event) => {
  const [page] = (event as MessageEvent).ports ?? [];
  recent = recent.filter((time) => time > Date.now() - 60_000);
  if (!page || recent.length >= MOST_PER_MINUTE) return;
  recent.push(Date.now());
  event.preventDefault();
  const worker = chrome.runtime.connect({ name: PASSKEY_CHANNEL });
  worker.onMessage.addListener((goOn) => page.postMessage(goOn));
  worker.onDisconnect.addListener(() => page.postMessage(false));
  let messages = 0;
  page.onmessage = ({ data }) => {
    const fits = typeof data === 'string' && data.length <= LONGEST_MESSAGE;
    // A call has two messages: its request, and that it was answered.
    if (fits && ++messages <= 2) return worker.postMessage(data);
    page.close();
    worker.disconnect();
  };
});
