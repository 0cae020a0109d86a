import { expect, onTestFinished } from 'vitest';

/** A tab in a fresh profile. The test fails if a page throws or breaks its content security policy. */
export async function newTab(browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  const faults = [];
  context.setDefaultTimeout(30_000);
  context.on('weberror', (error) => faults.push(error.error().stack));
  context.on(
    'console',
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

/** A tab that is signed in to the console, at `route`. */
export async function openConsole(browser, daemon, route = '', options = {}) {
  const page = await newTab(browser, options);
  await page.goto((await daemon.request('POST', '/console/links')).json.link);
  await page.getByRole('link', { name: 'Conifer' }).waitFor();
  if (route) await page.goto(`${daemon.url}/#/${route}`);
  return page;
}

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();

export const sees = (scope, text) => scope.getByText(text).first().waitFor();

/** The red, green and blue of a canvas, near its lower right corner. */
export const colourOf = (canvas) =>
  canvas.evaluate((source) => {
    const probe = new OffscreenCanvas(1, 1).getContext('2d');
    if (source.width) probe.drawImage(source, source.width * 0.9, source.height * 0.9, 1, 1, 0, 0, 1, 1);
    return [...probe.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((part) => Math.round(part / 255));
  });

export const MARKUP = '<img src=x onerror=alert(1)>';
export const BLUE = [0, 0, 1];

/** Waits until the live view shows a blue page and takes input, and clicks its upper left corner. */
export async function reachIntoWindow(page) {
  await page.waitForFunction(() => document.querySelector('conifer-desktop')?.drivable);
  const canvas = page.locator('conifer-desktop .screen canvas');
  await expect.poll(() => colourOf(canvas)).toEqual(BLUE);
  await canvas.click({ position: { x: 30, y: 30 } });
}

/** A blue page with one large field in its upper left corner, which Enter sends to `action`. */
export const bluePage = (action, type = 'text') => `<title>Form</title><body style="margin:0;background:#00f">
  <form method="post" action="${action}">
    <input name="word" type="${type}" aria-label="Search term" style="width:600px;height:300px">
  </form>`;

/** Keeps the page's requests back until `release` is called. */
export async function hold(page, method, pattern) {
  let [reach, release] = [];
  const reached = new Promise((resolve) => (reach = resolve));
  const released = new Promise((resolve) => (release = resolve));
  await page.route(pattern, async (route) => {
    if (route.request().method() === method) {
      reach();
      await released;
    }
    await route.continue().catch(() => {});
  });
  return { reached, release };
}
