import type { CreateSession } from '../contract/sessions.ts';
import type { ComputerHandle } from './computer.ts';

interface Playwright<Browser> {
  chromium: { connectOverCDP(url: string, options: { isLocal: boolean }): Promise<Browser> };
}

/**
 * Fixtures for `@playwright/test`. Each worker's browser is a session of the Computer, so every test is signed in.
 * @example
 * export const test = base.extend(playwrightFixtures(connect().computer('work')));
 */
export function playwrightFixtures(computer: ComputerHandle, options: Omit<CreateSession, 'name'> = {}) {
  async function browser<Browser extends { close(): Promise<void> }>(
    { playwright }: { playwright: Playwright<Browser> },
    use: (browser: Browser) => Promise<void>,
  ): Promise<void> {
    const session = await computer.sessions.create({ label: 'Playwright Test', ...options });
    const { startRelay } = await import('./relay.ts');
    const relay = await startRelay(session);
    try {
      const connected = await playwright.chromium.connectOverCDP(relay.url, { isLocal: true });
      await use(connected);
      await connected.close();
    } finally {
      relay.close();
      await session.destroy({ clean: true });
    }
  }
  return { browser };
}
