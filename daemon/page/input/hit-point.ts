// Where an element is in the tab's viewport, through however many frames.

import type { Located } from '../hooks.ts';
import { unwrap } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import type { AimOptions, Box, Point } from '../script-types.ts';
import type { Frame } from '../tabs/frame.ts';
import { Gone } from '../tabs/isolated-world.ts';

/** Each frame above this one, innermost first, with the ref of the `<iframe>` in it. */
export async function framesAbove(frame: Frame): Promise<[parent: Frame, owner: string][]> {
  const owner = await frame.owner();
  if (!frame.parent) return [];
  if (!owner) throw new Gone();
  return [[frame.parent, owner], ...(await framesAbove(frame.parent))];
}

/** A point of the tab's viewport at which the pointer reaches the element, through every frame. */
export async function aim(
  operation: Operation,
  element: Located,
  options: AimOptions,
  tries = 0,
): Promise<Point> {
  const { frame, ref } = element;
  const centre = tries > 0 && frame.parent !== undefined;
  const { scrolled, ...inner } = unwrap(
    operation,
    element,
    await frame.ask('aim', ref, { ...options, centre }),
  );
  let point: Point = inner;
  for (const [parent, owner] of await framesAbove(frame)) {
    // Scrolling reaches other processes late, and Chromium routes input by the last frame that it drew.
    if (scrolled) await parent.ask('awaitFrames', 2);
    point = unwrap(operation, element, await parent.ask('passThrough', owner, point, options.guard === true));
  }
  operation.signal.throwIfAborted();
  return point;
}

/** The element's box in the tab's viewport, once scrolled into view. */
export async function boxOf(operation: Operation, element: Located): Promise<Box> {
  const box = await element.frame.ask('boxOf', element.ref);
  if (box.width < 1 || box.height < 1)
    unwrap(operation, element, { obstacle: 'target-not-ready', reason: 'is not visible' });
  let corner = { x: box.x, y: box.y };
  for (const [parent, owner] of await framesAbove(element.frame)) {
    await parent.ask('awaitFrames', 2);
    corner = await parent.ask('outOfFrame', owner, corner);
  }
  return { ...box, ...corner };
}
