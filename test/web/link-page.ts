import { expect } from 'vitest';
import { newTab } from './person.ts';

export const DEVICES = {
  desktop: {},
  upright: { viewport: { width: 390, height: 720 }, keyboard: 360 },
  landscape: { viewport: { width: 844, height: 390 }, keyboard: 220 },
};

/**
 * A person at a sign-in link. On a phone they tap, the keyboard shrinks the page (or with `overlays`, only its
 * visual viewport), and text comes without key events.
 */
export async function openLink(browser, link, { viewport, keyboard, overlays = false } = {}) {
  const page = await newTab(
    browser,
    viewport && { viewport, screen: viewport, isMobile: true, hasTouch: true },
  );
  const cdp = await page.context().newCDPSession(page);
  await page.goto(link);
  await page.waitForFunction(() => document.querySelector('conifer-desktop')?.drivable);
  if (viewport) await page.locator('conifer-desktop .fitted').waitFor();
  const canvas = page.locator('conifer-desktop .screen canvas');
  const takesText = () =>
    page
      .locator('conifer-desktop textarea')
      .evaluate((field) => field.inputMode === 'text' && field.matches(':focus'));

  async function setHeight(height) {
    if (!overlays) return page.setViewportSize({ ...viewport, height });
    // Chromium can't emulate such a keyboard, so this says what Safari would.
    await page.evaluate((value) => {
      Object.defineProperty(visualViewport, 'height', { value, configurable: true });
      visualViewport.dispatchEvent(new Event('resize'));
    }, height);
  }

  /** The middle of a colour, as far as it is in sight, in this page's pixels. */
  const find = (colour) =>
    canvas.evaluate((drawn, wanted) => {
      const [box, stage] = [drawn, drawn.closest('.stage')].map((each) => each.getBoundingClientRect());
      const { data } = drawn.getContext('2d').getImageData(0, 0, drawn.width, drawn.height);
      const scale = box.width / drawn.width;
      const points = [];
      for (let y = 0; y < drawn.height; y += 4)
        for (let x = 0; x < drawn.width; x += 4) {
          const near = (part) =>
            Math.abs(data[(y * drawn.width + x) * 4 + part] - ((wanted >> (16 - 8 * part)) & 255)) < 12;
          const [left, top] = [box.left + x * scale, box.top + y * scale];
          const inSight =
            top >= stage.top && top < Math.min(stage.bottom, visualViewport.height) && left < stage.right;
          if (inSight && [0, 1, 2].every(near)) points.push([left, top]);
        }
      const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
      return points.length > 100 ? [mean(0), mean(1)] : undefined;
    }, colour);

  const person = {
    page,
    /** Waits until a colour is in sight and stands still. */
    async sees(colour) {
      let [before, now] = [];
      const stands = async () => {
        [before, now] = [now, await find(colour)];
        return now !== undefined && String(before) === String(now);
      };
      await expect.poll(stands, { interval: 300, message: `#${colour.toString(16)} in sight` }).toBe(true);
      return now;
    },
    press: (point) => (viewport ? page.touchscreen.tap(...point) : page.mouse.click(...point)),
    /** Where a point of the remote page is. */
    async at(x, y) {
      const box = await canvas.boundingBox();
      const scale = box.width / (await canvas.evaluate(({ width }) => width));
      return [box.x + x * scale, box.y + y * scale];
    },
    async enterField(point) {
      await person.press(point);
      if (!viewport) return;
      await expect.poll(async () => (await takesText()) || person.press(point), { interval: 500 }).toBe(true);
      await setHeight(keyboard ? viewport.height - keyboard : viewport.height);
    },
    closeKeyboard: async () => {
      if (!viewport) return;
      await page.locator('conifer-desktop textarea').blur();
      await setHeight(viewport.height);
    },
    type: (text) => (viewport ? page.keyboard.insertText(text) : page.keyboard.type(text)),
    /** Leaves the word unfinished, as a keyboard with suggestions does. */
    async compose(text) {
      for (let end = 1; end <= text.length; end++)
        await cdp.send('Input.imeSetComposition', {
          text: text.slice(0, end),
          selectionStart: end,
          selectionEnd: end,
        });
    },
  };
  return person;
}
