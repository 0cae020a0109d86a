// Input by coordinates, for what has no structure.
import type { ComputerUse } from '../contract/drive.ts';
import { ConiferError } from '../contract/errors.ts';
import { entryFor, typeEntry } from './actions/typing.ts';
import type { Call } from './call.ts';
import { pressKey } from './keyboard.ts';
import { parseChord } from './keys.ts';
import { focused } from './locate.ts';
import { reread } from './outline.ts';
import type { Point } from './shapes.ts';

const NOTCH_PIXELS = 100;

const CLICKS = {
  left_click: {},
  right_click: { button: 'right' },
  middle_click: { button: 'middle' },
  double_click: { count: 2 },
  triple_click: { count: 3 },
} as const;

async function pointAt(call: Call, [x = 0, y = 0]: number[]): Promise<Point> {
  const { width, height } = await reread(call, () => call.tab.main.ask('viewport'));
  if (x <= width && y <= height) return { x, y };
  throw new ConiferError(
    'invalid-field',
    `[${x}, ${y}] is outside the viewport, which is ${width}×${height}. Scroll first.`,
  );
}

/** Checks the input, and returns what sends it. */
async function prepare(call: Call, input: ComputerUse): Promise<() => Promise<unknown>> {
  const { mouse, main } = call.tab;
  if (input.action === 'left_mouse_up') return () => mouse.up();
  if (input.action === 'key') {
    const { key, modifiers } = parseChord(input.text);
    return () => pressKey(call, key, modifiers);
  }
  if (input.action === 'type') {
    const entry = await entryFor(call, (await reread(call, () => focused(call))).frame, input.text);
    return () => typeEntry(call, entry);
  }
  if (!('coordinate' in input)) {
    const message = `The action ${input.action} is not carried out. Use key, mouse_move or screenshot.`;
    throw new ConiferError('action-not-implemented', message);
  }
  const point = await pointAt(call, input.coordinate);
  switch (input.action) {
    case 'mouse_move':
      return () => mouse.move(point);
    case 'left_mouse_down':
      return () => mouse.down(point);
    case 'left_click_drag': {
      const end = await pointAt(call, input.end_coordinate);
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
        await reread(call, () => main.ask('awaitFrames', 2));
      };
    }
    default: {
      const manner = CLICKS[input.action];
      return () => mouse.click(point, manner);
    }
  }
}

export async function sendInput(call: Call, input: ComputerUse): Promise<void> {
  const { dialog, session } = call.tab;
  const key = dialog && input.action === 'key' ? parseChord(input.text).key.key : '';
  // A client with only these actions has no other way to answer a dialog.
  if (dialog && (key === 'Enter' || key === 'Escape')) {
    await call.commit(input.action);
    await session.send('Page.handleJavaScriptDialog', {
      accept: key === 'Enter',
      promptText: dialog.defaultText,
    });
    await call.until(() => call.tab.dialog !== dialog);
    return;
  }
  await call.ready();
  const send = await prepare(call, input);
  await call.commit(input.action);
  await send();
}
