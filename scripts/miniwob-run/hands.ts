// The two ways to show the work once: with the page tools, or as a person through the live view.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket, { createWebSocketStream } from 'ws';
import { speakRfb } from '../../test/support/rfb.ts';

type Evaluate = (expression: string) => Promise<unknown>;
type Input = Record<'click' | 'hover', (selector: string) => Promise<unknown>> & {
  fill(selector: string, text: string): Promise<unknown>;
  select(selector: string, values: string[]): Promise<unknown>;
};
export type Hand = ReturnType<typeof withEyes>;
export type Demonstration = (hand: Hand) => Promise<unknown>;

/** A person's pace, which also lets a page finish an animation. */
const PAUSE_MS = 450;
const quote = JSON.stringify;

function withEyes(input: Input, evaluate: Evaluate) {
  let marks = 0;
  /** A selector for the element that the expression gives. */
  const mark = async (expression: string) => {
    const name = `data-shown-${++marks}`;
    if (!(await evaluate(`(${expression})?.toggleAttribute('${name}')`))) throw new Error(`No ${expression}`);
    return `[${name}]`;
  };
  return {
    ...input,
    evaluate,
    mark,
    pause: () => sleep(PAUSE_MS),
    /** The first match of `selector` that has a part, or is one, whose whole text is `text`. */
    holding: (selector: string, text: string) =>
      mark(`[...document.querySelectorAll(${quote(selector)})].find((each) =>
        [each, ...each.querySelectorAll('*')].some((part) => part.textContent.trim() === ${quote(text)}))`),
  };
}

export async function recordTools(session, evaluate: Evaluate, demonstration: Demonstration, example) {
  const { page, skills } = session;
  const input: Input = {
    click: (selector) => page.click({ selector }),
    hover: (selector) => page.run({ action: 'hover', selector }),
    fill: (selector, text) => page.fill({ selector }, text),
    select: (selector, values) => page.run({ action: 'select', selector, values }),
  };
  await skills.startRecording();
  await demonstration(withEyes(input, evaluate));
  return skills.finishRecording(example);
}

export async function teachAsPerson(session, evaluate: Evaluate, demonstration: Demonstration, example) {
  await session.control.take();
  const { url, token } = await session.control.desktopToken();
  const socket = new WebSocket(`${url}?token=${token}`);
  const stream = createWebSocketStream(socket).on('error', () => {});
  await once(socket, 'open');
  const person = await speakRfb(stream);
  const of = (selector: string, rest: string) =>
    evaluate(`document.querySelector(${quote(selector)})${rest}`);
  const reach = async (selector: string, how: 'click' | 'point') => {
    await of(selector, `.scrollIntoView({ block: 'nearest' })`);
    const box = await evaluate(
      `JSON.stringify(document.querySelector(${quote(selector)}).getClientRects()[0])`,
    );
    const { x, y, width, height } = JSON.parse(String(box));
    // A date field's first part is at its left.
    const field = (await of(selector, '.localName')) === 'input';
    person[how](Math.round(x + Math.min(width / 2, field ? 8 : width)), Math.round(y + height / 2));
    await sleep(PAUSE_MS);
  };
  const input: Input = {
    click: (selector) => reach(selector, 'click'),
    hover: (selector) => reach(selector, 'point'),
    async fill(selector, text) {
      const type = await of(selector, '.type');
      await reach(selector, 'click');
      if (type === 'date') person.type(text.replace(/(....)-(..)-(..)/, '$2$3$1'));
      else if (type === 'time') person.type(clockKeys(text));
      else {
        person.press('Control+a');
        person.type(text);
      }
      await sleep(PAUSE_MS);
    },
    async select(selector, values) {
      if (await of(selector, '.multiple')) {
        person.key('Control', true);
        for (const value of values) await input.click(await hand.holding(`${selector} option`, value));
        return person.key('Control', false);
      }
      await reach(selector, 'click');
      person.type(values[0]);
      person.press('Enter');
      await sleep(PAUSE_MS);
    },
  };
  const hand = withEyes(input, evaluate);
  try {
    await demonstration(hand);
  } finally {
    await session.control.release();
    socket.terminate();
  }
  return session.skills.teach({ goal: example.name, ...example });
}

function clockKeys(time: string): string {
  const hour = Number(time.slice(0, 2));
  return `${String(hour % 12 || 12).padStart(2, '0')}${time.slice(3)}${hour < 12 ? 'a' : 'p'}`;
}
