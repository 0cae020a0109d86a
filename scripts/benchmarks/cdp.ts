import assert from 'node:assert/strict';
import { type Bench, quiet, timed } from './bench.ts';
import { attach } from './cdp-client.ts';
import { plainBrowsers } from './plain-browser.ts';
import { onStage } from './stage.ts';

type Client = Awaited<ReturnType<typeof attach>>;

export default (bench: Bench) =>
  onStage(async ({ computer, site }) => {
    const plain = await plainBrowsers();
    const { context, page: theirs } = await plain.launchBare('port');
    try {
      await context.pages()[0]?.goto(site.hostUrl());
      const session = await computer.sessions.create();
      await session.page.run({ action: 'navigate', url: site.url() });
      const ours = await attach(await session.cdpUrl());

      const both = (work: (client: Client) => Promise<void>) => ({
        conifer: () => timed(() => work(ours)),
        other: () => timed(() => work(theirs)),
      });
      const baseline = "Chromium's own debugging port";
      await quiet();
      await bench.compare(
        { work: 'CDP round trip', baseline, target: 1.5 },
        3000,
        both(async (client) => assert.equal(await client.evaluate('6 * 7'), 42)),
      );
      await bench.compare(
        { work: 'Screenshot over CDP', baseline, target: 1.1 },
        40,
        both(async (client) => assert.ok((await client.send('Page.captureScreenshot')).data.length > 10_000)),
      );
    } finally {
      await context.close();
      plain.close();
    }
  });
