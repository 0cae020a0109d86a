import { ConiferError, hasSlug } from '../../contract/errors.ts';
import type { PageInput } from '../../contract/page.ts';
import type { Located } from '../hooks.ts';
import { aim, boxOf, framesAbove } from '../input/hit-point.ts';
import { bitsOf } from '../input/keyboard.ts';
import { element, hasTarget, unwrap, withTarget } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import type { Direction } from '../script-types.ts';
import { mention } from '../snapshot/render.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import type { Handlers } from './handlers.ts';
import { awaitTypedText } from './text-input.ts';

const OVERSHOOT = 2;

type ClickOptions = Pick<PageInput<'click'>, 'button' | 'count' | 'modifiers'>;

/** Clicks the element, or throws with nothing clicked. */
export async function clickOn(
  operation: Operation,
  target: Located,
  summary: string,
  tries: number,
  manner: ClickOptions = {},
): Promise<void> {
  const guarded = [target.frame, ...(await framesAbove(target.frame)).map(([parent]) => parent)];
  const disarm = () =>
    Promise.all(guarded.map((frame) => frame.prefix && frame.ask('disarm').catch(ignoreGone)));
  try {
    const point = await aim(operation, target, { need: 'click', guard: true }, tries);
    await operation.beginInput(summary, target);
    await operation.tab.mouse.click(point, { ...manner, modifiers: bitsOf(manner.modifiers) });
  } catch (error) {
    disarm().catch(() => {});
    throw error;
  }
  const deliveries = await disarm();
  if (deliveries[0] === 'none' && !deliveries.includes('blocked')) {
    const message = `The click never reached the ${mention(target)}: something of the browser's own may lie over the page. Press Escape or reload, and look at the page before you repeat it.`;
    throw new ConiferError('input-not-received', message);
  }
  if (!deliveries.includes('blocked')) return;
  operation.markInputBlocked();
  unwrap(operation, target, {
    obstacle: 'target-covered',
    reason: 'moved or was covered as the pointer came',
  });
}

async function turnWheel(
  operation: Operation,
  over: Located | undefined,
  way: Direction,
  pixels?: number,
): Promise<void> {
  const { main, mouse } = operation.tab;
  const { x, y, width, height } = over
    ? await boxOf(operation, over)
    : { ...(await main.ask('viewport')), x: 0, y: 0 };
  const distance = pixels ?? Math.round(0.8 * (way === 'up' || way === 'down' ? height : width));
  const point = over
    ? await aim(operation, over, { need: 'hover' })
    : { x: x + width / 2, y: y + height / 2 };
  operation.summary = `Turned the wheel ${way} by ${distance} pixels.`;
  await mouse.wheel(point, way, distance);
  // The compositor scrolls, and the page learns of it a frame later.
  await main.ask('awaitFrames', 2);
}

export const pointerActions: Handlers<'click' | 'hover' | 'check' | 'drag' | 'scroll'> = {
  async click(operation, { button, count, modifiers, ...target }) {
    await awaitTypedText(operation);
    await withTarget(operation, target, async (found, tries) => {
      if (found.fileInput)
        unwrap(operation, found, { obstacle: 'invalid-field', reason: 'asks for a file. Use upload' });
      await clickOn(operation, found, `Clicked ${mention(found)}.`, tries, { button, count, modifiers });
    });
  },

  hover: (operation, target) =>
    withTarget(operation, target, async (found, tries) => {
      const point = await aim(operation, found, { need: 'hover' }, tries);
      await operation.beginInput(`The pointer is over ${mention(found)}.`, found);
      await operation.tab.mouse.move(point);
    }),

  check: (operation, { checked = true, ...target }) =>
    withTarget(operation, target, async (found, tries) => {
      const word = checked ? 'checked' : 'unchecked';
      const refuse = (reason: string) => unwrap(operation, found, { obstacle: 'invalid-field', reason });
      if (found.checked === undefined) refuse('is no checkbox, radio button or switch. Use click');
      if (found.checked === checked)
        return operation.describe(`The ${mention(found)} was already ${word}.`, found);
      if (!checked && found.role === 'radio') refuse("can't be unchecked. Check another of its group");
      await clickOn(operation, found, `Clicked ${mention(found)}.`, tries);
      const state = () => found.frame.ask('checked', found.ref).catch(ignoreGone);
      // Some pages set the state only once their server agrees.
      const untilItHolds = async () => {
        while (((await state()) ?? checked) !== checked) {
          if (!operation.remainingMs) refuse(`was clicked, but is still not ${word}`);
          await operation.sleep(50);
        }
      };
      await untilItHolds();
      // Others show it at once, and take it back when their server refuses.
      operation.afterSettling = async () => {
        const now = await state();
        if (now === undefined) operation.summary += ' The page has since replaced or removed it.';
        else if (now === checked) operation.summary = `The ${mention(found)} is now ${word}.`;
        else
          throw new ConiferError(
            'value-not-accepted',
            `The ${mention(found)} was ${word} for a moment, but the page has undone that.`,
          );
      };
    }),

  async drag(operation, { to, ...from }) {
    const { mouse } = operation.tab;
    const end = await withTarget(operation, to, async (found, tries) => {
      await aim(operation, found, { need: 'hover' }, tries);
      return found;
    });
    await withTarget(operation, from, async (found, tries) => {
      const start = await aim(operation, found, { need: 'hover' }, tries);
      await operation.beginInput(`Dragged ${mention(found)} to ${mention(end)}.`, found, end);
      await mouse.down(start);
      try {
        await mouse.nudge();
        // Reaching the start may have scrolled the end away. What is being dragged may now cover it, or
        // the list may have taken its items from the pointer.
        const point = await aim(operation, end, { need: 'hover' }).catch(async (error) => {
          if (!hasSlug(error, 'target-covered', 'target-not-ready')) throw error;
          const { x, y, width, height } = await boxOf(operation, end);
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

  async scroll(operation, { direction, pixels, ...target }) {
    const found = hasTarget(target) ? await element(operation, target) : undefined;
    if (found && !direction) {
      await operation.beginInput(`Scrolled to ${mention(found)}.`, found);
      return found.frame.ask('scrollTo', found.ref);
    }
    const way = direction ?? 'down';
    await operation.beginInput(`Scrolled ${way}.`, found);
    const frame = found?.frame ?? operation.tab.main;
    const scrolled = await frame.ask('scroll', found?.ref ?? null, way, pixels ?? null);
    if (!scrolled) return turnWheel(operation, found, way, pixels);
    const { moved, remaining } = scrolled;
    operation.summary = `Scrolled ${way} ${moved} pixels; ${remaining ? `${remaining} remain` : 'this is the end'}.`;
    // Lists load more from an intersection observer, which runs after the frame that scrolled.
    await frame.ask('awaitFrames', 1);
  },
};
