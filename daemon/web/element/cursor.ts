import type { DaemonMessage } from '../../contract/live.ts';
import { make } from './dom.ts';

/** X's cursor as a value for the CSS `cursor` property. */
export function cssCursor({
  width,
  height,
  x,
  y,
  pixels,
}: Extract<DaemonMessage, { type: 'cursor' }>): string {
  const bytes = atob(pixels);
  const image = new ImageData(width, height);
  for (let at = 0; at < bytes.length; at += 4) {
    const alpha = bytes.charCodeAt(at + 3);
    const straight = (offset: number) => (bytes.charCodeAt(at + offset) * 255) / alpha;
    image.data.set([straight(2), straight(1), straight(0), alpha], at);
  }
  const canvas = make('canvas', { width, height });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return `url(${canvas.toDataURL()}) ${x} ${y}, default`;
}
