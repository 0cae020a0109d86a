import type { Located } from '../hooks.ts';
import { boxOf } from '../input/hit-point.ts';
import type { Operation } from '../operation.ts';
import type { Viewport } from '../script-api.ts';
import type { Box } from '../script-types.ts';
import { readFrames, retryRead } from '../tabs/read-frames.ts';

/** The tallest picture that every format can hold. */
const TALLEST = 16_000;

export interface Picture {
  data: string;
  size: { width: number; height: number };
  viewport: Viewport;
  cut: boolean;
}

async function blankSecrets(operation: Operation): Promise<void> {
  await readFrames(operation, async (frame) => {
    const texts = await frame.ask('shownTexts');
    await frame.ask(
      'blank',
      texts.flatMap((text, index) => (operation.redact(text) === text ? [] : index)),
    );
    // A cross-site frame is drawn apart from the tab, which could still hold its last picture.
    if (frame.session !== operation.tab.session) await frame.ask('awaitFrames', 2);
  });
}

export async function capture(
  operation: Operation,
  format: 'png' | 'jpeg' | 'webp',
  subject: 'viewport' | 'page' | Located,
): Promise<Picture> {
  const { tab } = operation;
  const measure = () => retryRead(operation, () => tab.main.ask('viewport'));
  const shoot = (clip?: Box, captureBeyondViewport = false) =>
    retryRead(operation, () =>
      tab.session.send('Page.captureScreenshot', {
        format,
        optimizeForSpeed: true,
        captureBeyondViewport,
        clip: clip && { ...clip, scale: 1 },
      }),
    );
  const picture = (data: string, viewport: Viewport, { width, height }: Box, cut = false) => {
    const size = { width: Math.round(width * viewport.scale), height: Math.round(height * viewport.scale) };
    return { data, viewport, size, cut };
  };
  try {
    if (operation.settings.redact) await blankSecrets(operation);
    if (subject === 'viewport') {
      const [viewport, { data }] = await Promise.all([measure(), shoot()]);
      return picture(data, viewport, viewport);
    }
    const box = subject === 'page' ? undefined : await boxOf(operation, subject);
    const viewport = await measure();
    const whole = box
      ? { ...box, x: box.x + viewport.x, y: box.y + viewport.y }
      : { x: 0, y: 0, width: viewport.width, height: viewport.pageHeight };
    const clip = {
      ...whole,
      width: Math.min(Math.round(whole.width), TALLEST),
      height: Math.min(Math.round(whole.height), TALLEST),
    };
    const { data } = await shoot(clip, clip.height > viewport.height || clip.width > viewport.width);
    return picture(data, viewport, clip, whole.height > TALLEST);
  } finally {
    if (operation.settings.redact)
      for (const frame of tab.frames()) if (frame.prefix) frame.ask('unblank').catch(() => {});
  }
}
