import { ConiferError } from '../../contract/errors.ts';
import type { PageInput } from '../../contract/page.ts';
import { aim, boxOf, framesAbove } from '../aim.ts';
import type { Call } from '../call.ts';
import type { Located } from '../hooks.ts';
import { bitsOf } from '../keyboard.ts';
import { cleared, element, hasTarget, withTarget } from '../locate.ts';
import { mention } from '../render.ts';
import type { Direction } from '../shapes.ts';
import { ignoreGone } from '../world.ts';
import type { Handlers } from './outcome.ts';

const OVERSHOOT = 2;

type Manner = Pick<PageInput<'click'>, 'button' | 'count' | 'modifiers'>;

/** Clicks the element, or throws with nothing clicked. */
export async function clickOn(
  call: Call,
  target: Located,
  summary: string,
  tries: number,
  manner: Manner = {},
): Promise<void> {
  call.activity.watch(target.frame.session);
  const guarded = [target.frame, ...(await framesAbove(target.frame)).map(([parent]) => parent)];
  const disarm = () =>
    Promise.all(guarded.map((frame) => frame.prefix && frame.ask('disarm').catch(ignoreGone)));
  try {
    const point = await aim(call, target, { need: 'click', guard: true }, tries);
    await call.commit(summary, target);
    await call.tab.mouse.click(point, { ...manner, modifiers: bitsOf(manner.modifiers) });
  } catch (error) {
    disarm().catch(() => {});
    throw error;
  }
  if (!(await disarm()).includes(true)) return;
  call.retract();
  cleared(call, target, { obstacle: 'target-covered', reason: 'moved or was covered as the pointer came' });
}

async function turnWheel(
  call: Call,
  over: Located | undefined,
  way: Direction,
  pixels?: number,
): Promise<void> {
  const { main, mouse } = call.tab;
  const { x, y, width, height } = over
    ? await boxOf(call, over)
    : { ...(await main.ask('viewport')), x: 0, y: 0 };
  const distance = pixels ?? Math.round(0.8 * (way === 'up' || way === 'down' ? height : width));
  const point = over ? await aim(call, over, { need: 'hover' }) : { x: x + width / 2, y: y + height / 2 };
  call.summary = `Turned the wheel ${way} by ${distance} pixels.`;
  await mouse.wheel(point, way, distance);
  // The compositor scrolls, and the page learns of it a frame later.
  await main.ask('awaitFrames', 2);
}

export const pointing: Handlers<'click' | 'hover' | 'check' | 'drag' | 'scroll'> = {
  click: (call, { button, count, modifiers, ...target }) =>
    withTarget(call, target, async (found, tries) => {
      if (found.fileInput)
        cleared(call, found, { obstacle: 'invalid-field', reason: 'asks for a file. Use upload' });
      await clickOn(call, found, `Clicked ${mention(found)}.`, tries, { button, count, modifiers });
    }),

  hover: (call, target) =>
    withTarget(call, target, async (found, tries) => {
      const point = await aim(call, found, { need: 'hover' }, tries);
      await call.commit(`The pointer is over ${mention(found)}.`, found);
      await call.tab.mouse.move(point);
    }),

  check: (call, { checked = true, ...target }) =>
    withTarget(call, target, async (found, tries) => {
      const word = checked ? 'checked' : 'unchecked';
      const refuse = (reason: string) => cleared(call, found, { obstacle: 'invalid-field', reason });
      if (found.checked === undefined) refuse('is no checkbox, radio button or switch. Use click');
      if (found.checked === checked) return call.commit(`The ${mention(found)} was already ${word}.`, found);
      if (!checked && found.role === 'radio') refuse("can't be unchecked. Check another of its group");
      await clickOn(call, found, `The ${mention(found)} is now ${word}.`, tries);
      const holds = async () =>
        ((await found.frame.ask('checked', found.ref).catch(ignoreGone)) ?? checked) === checked;
      // Some pages set the state only once their server agrees.
      while (!(await holds())) {
        if (!call.remainingMs) refuse(`was clicked, but is still not ${word}`);
        await call.pause(50);
      }
    }),

  async drag(call, { to, ...from }) {
    const { mouse } = call.tab;
    const end = await withTarget(call, to, async (found, tries) => {
      await aim(call, found, { need: 'hover' }, tries);
      return found;
    });
    await withTarget(call, from, async (found, tries) => {
      const start = await aim(call, found, { need: 'hover' }, tries);
      await call.commit(`Dragged ${mention(found)} to ${mention(end)}.`, found, end);
      await mouse.down(start);
      try {
        await mouse.nudge();
        // Reaching the start may have scrolled the end away. What is being dragged may now cover it.
        const point = await aim(call, end, { need: 'hover' }).catch(async (error) => {
          if (!(error instanceof ConiferError && error.slug === 'target-covered')) throw error;
          const { x, y, width, height } = await boxOf(call, end);
          return { x: x + width / 2, y: y + height / 2 };
        });
        await mouse.move(point);
        // A sortable list makes room only once the pointer is past the middle of an item.
        const past = (axis: 'x' | 'y') =>
          point[axis] + OVERSHOOT * Math.sign(Math.round(point[axis] - start[axis]));
        await mouse.move({ x: past('x'), y: past('y') }, 1);
      } catch (error) {
        await mouse.up('dragCancel');
        throw error;
      }
      await mouse.up();
    });
  },

  async scroll(call, { direction, pixels, ...target }) {
    const found = hasTarget(target) ? await element(call, target) : undefined;
    if (found && !direction) {
      await call.commit(`Scrolled to ${mention(found)}.`, found);
      return found.frame.ask('scrollTo', found.ref);
    }
    const way = direction ?? 'down';
    await call.commit(`Scrolled ${way}.`, found);
    const frame = found?.frame ?? call.tab.main;
    const scrolled = await frame.ask('scroll', found?.ref ?? null, way, pixels ?? null);
    if (!scrolled) return turnWheel(call, found, way, pixels);
    const { moved, remaining } = scrolled;
    call.summary = `Scrolled ${way} ${moved} pixels; ${remaining ? `${remaining} remain` : 'this is the end'}.`;
    // Lists load more from an intersection observer, which runs after the frame that scrolled.
    await frame.ask('awaitFrames', 1);
  },
};
