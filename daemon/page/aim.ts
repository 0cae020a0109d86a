// Where an element is in the tab's viewport, through however many frames.
import type { Call } from './call.ts';
import type { Frame } from './frame.ts';
import type { Located } from './hooks.ts';
import { cleared } from './locate.ts';
import type { AimOptions, Box, Point } from './shapes.ts';
import { Gone } from './world.ts';

/** Each frame above this one, innermost first, with the ref of the `<iframe>` in it. */
export async function framesAbove(frame: Frame): Promise<[parent: Frame, owner: string][]> {
  const owner = await frame.owner();
  if (!frame.parent) return [];
  if (!owner) throw new Gone();
  return [[frame.parent, owner], ...(await framesAbove(frame.parent))];
}

/** A point of the tab's viewport at which the pointer reaches the element, through every frame. */
export async function aim(call: Call, element: Located, options: AimOptions, tries = 0): Promise<Point> {
  const { frame, ref } = element;
  const centre = tries > 0 && frame.parent !== undefined;
  const { scrolled, ...inner } = cleared(call, element, await frame.ask('aim', ref, { ...options, centre }));
  let point: Point = inner;
  for (const [parent, owner] of await framesAbove(frame)) {
    // Scrolling reaches other processes late, and Chromium routes input by the last frame that it drew.
    if (scrolled) await parent.ask('awaitFrames', 2);
    point = cleared(call, element, await parent.ask('passThrough', owner, point, options.guard === true));
  }
  call.signal.throwIfAborted();
  return point;
}

/** The element's box in the tab's viewport, once scrolled into view. */
export async function boxOf(call: Call, element: Located): Promise<Box> {
  const box = await element.frame.ask('boxOf', element.ref);
  if (box.width < 1 || box.height < 1)
    cleared(call, element, { obstacle: 'target-not-ready', reason: 'is not visible' });
  let corner = { x: box.x, y: box.y };
  for (const [parent, owner] of await framesAbove(element.frame)) {
    await parent.ask('awaitFrames', 2);
    corner = await parent.ask('outOfFrame', owner, corner);
  }
  return { ...box, ...corner };
}
