// A job's floor: a script in the page does each step as soon as its element is there, and checks nothing.
import assert from 'node:assert/strict';
import type { Job } from './job-applications.ts';
import type { plainBrowsers } from './plain-browser.ts';

const PATIENCE_MS = 30_000;

/** For the page. A control has its listeners only once the document's scripts have run. */
const once = (condition: string, then = '') => `new Promise(function look(done) {
  if (Date.now() > ${Date.now() + PATIENCE_MS}) return done(false);
  const isReady = !window.isLeft && performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd;
  const found = isReady && ${condition};
  if (!found || found.disabled) return setTimeout(look, 5, done);
  ${then};
  done(true);
})`;

export async function withNoTool(plain: Awaited<ReturnType<typeof plainBrowsers>>, name = 'floor') {
  const { page, close } = await plain.launchBare(name);
  async function untilDone(expression: string) {
    const end = Date.now() + PATIENCE_MS;
    const evaluate = () => page.send('Runtime.evaluate', { expression, awaitPromise: true });
    // A new document ends the wait in the old one.
    while (!(await evaluate().catch(() => undefined))?.result.value && Date.now() < end);
    if (Date.now() >= end)
      assert.fail(`${expression} never held in:\n${await page.evaluate('document.body.innerText')}`);
  }
  return {
    close,
    async perform(url: string, { steps, confirmation }: Omit<Job, 'path'>): Promise<number> {
      await page.evaluate('window.isLeft = true');
      await page.send('Page.navigate', { url });
      for (const [, , css, text] of steps) {
        const fill = `found.focus();
          if (found.options) found.value = ${JSON.stringify(text)};
          else found.select(), document.execCommand('insertText', false, ${JSON.stringify(text)})`;
        const element = `[...document.querySelectorAll(${JSON.stringify(css)})].find((each) => each.checkVisibility())`;
        await untilDone(once(element, text === undefined ? 'setTimeout(() => found.click())' : fill));
      }
      await untilDone(once(`document.body.innerText.includes(${JSON.stringify(confirmation)})`));
      return 0;
    },
  };
}
