// Input by coordinates, for what has no structure.
import type { ComputerUse } from '../../contract/drive.ts';
import { ConiferError } from '../../contract/errors.ts';
import { parseChord } from '../input/key-definitions.ts';
import { pressKey } from '../input/keyboard.ts';
import { focused } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import type { Point } from '../script-types.ts';
import { retryRead } from '../tabs/read-frames.ts';
import { entryFor, typeEntry } from './text-input.ts';

const NOTCH_PIXELS = 100;

const CLICKS = {
  left_click: {},
  right_click: { button: 'right' },
  middle_click: { button: 'middle' },
  double_click: { count: 2 },
  triple_click: { count: 3 },
} as const;

async function pointAt(operation: Operation, [x = 0, y = 0]: number[]): Promise<Point> {
  const { width, height } = await retryRead(operation, () => operation.tab.main.ask('viewport'));
  if (x <= width && y <= height) return { x, y };
  throw new ConiferError(
    'invalid-field',
    `[${x}, ${y}] is outside the viewport, which is ${width}×${height}. Scroll first.`,
  );
}

/** Checks the input, and returns what sends it. */
async function prepare(operation: Operation, input: ComputerUse): Promise<() => Promise<unknown>> {
  const { mouse, main } = operation.tab;
  if (input.action === 'left_mouse_up') return () => mouse.up();
  if (input.action === 'key') {
    const { key, modifiers } = parseChord(input.text);
    return () => pressKey(operation, key, modifiers);
  }
  if (input.action === 'type') {
    const entry = await entryFor(
      operation,
      (await retryRead(operation, () => focused(operation))).frame,
      input.text,
    );
    return () => typeEntry(operation, entry);
  }
  if (!('coordinate' in input)) {
    const message = `The action ${input.action} is not carried out. Use key, mouse_move or screenshot.`;
    throw new ConiferError('action-not-implemented', message);
  }
  const point = await pointAt(operation, input.coordinate);
  switch (input.action) {
    case 'mouse_move':
      return () => mouse.move(point);
    case 'left_mouse_down':
      return () => mouse.down(point);
    case 'left_click_drag': {
      const end = await pointAt(operation, input.end_coordinate);
      return async () => {
        await mouse.down(point);
        await mouse.move(end);
        await mouse.up();
      };
    }
    case 'scroll': {
      return async () => {
        await mouse.wheel(point, input.scroll_direction, NOTCH_PIXELS * input.scroll_amount);
        // The compositor scrolls, and the page learns of it a frame later.
        await retryRead(operation, () => main.ask('awaitFrames', 2));
      };
    }
    default: {
      const manner = CLICKS[input.action];
      return () => mouse.click(point, manner);
    }
  }
}

export async function sendInput(operation: Operation, input: ComputerUse): Promise<void> {
  const { dialog, session } = operation.tab;
  const key = dialog && input.action === 'key' ? parseChord(input.text).key.key : '';
  // A client with only these actions has no other way to answer a dialog.
  if (dialog && (key === 'Enter' || key === 'Escape')) {
    await operation.beginInput(input.action);
    await session.send('Page.handleJavaScriptDialog', {
      accept: key === 'Enter',
      promptText: dialog.defaultText,
    });
    await operation.untilTab(() => operation.tab.dialog !== dialog);
    return;
  }
  await operation.ready();
  const send = await prepare(operation, input);
  await operation.beginInput(input.action);
  await send();
}
