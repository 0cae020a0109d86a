/// <reference types="chrome" />
// The service worker's part: it passes each page's WebAuthn call to the daemon, and the replies back.
import type { ExtensionEvents } from './api.ts';
import { PASSKEY_CHANNEL, type PasskeyReply } from './passkey-protocol.ts';

/** More at once is a page that tries to keep the daemon busy. */
const MOST_PER_TAB = 8;

const ports = new Map<number, chrome.runtime.Port>();
let lastPort = 0;

export async function replyToPasskey(port: number, reply: PasskeyReply): Promise<void> {
  ports.get(port)?.postMessage(reply);
}

export function relayPasskeyCalls(
  report: <Name extends keyof ExtensionEvents>(name: Name, ...values: ExtensionEvents[Name]) => void,
  targetOf: (tabId: number | undefined) => Promise<string | undefined>,
): void {
  chrome.runtime.onConnect.addListener((connection) => {
    if (connection.name !== PASSKEY_CHANNEL) return;
    const { tab, origin = '' } = connection.sender ?? {};
    const ofTab = [...ports.values()].filter(({ sender }) => sender?.tab?.id === tab?.id);
    if (ofTab.length >= MOST_PER_TAB) return connection.disconnect();
    const port = ++lastPort;
    let announced = false;
    ports.set(port, connection);
    connection.onMessage.addListener(async (request: string) => {
      if (announced) return report('passkeyAnswered', port);
      announced = true;
      const targetId = (await targetOf(tab?.id)) ?? '';
      if (ports.has(port)) report('passkeyRequested', { port, targetId, origin, request });
    });
    connection.onDisconnect.addListener(() => {
      ports.delete(port);
      report('passkeyEnded', port);
    });
  });
}
