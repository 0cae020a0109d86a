// Makes a job's calls as a person does: with pointer and keys in the live view. CDP only lends the eyes.
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import WebSocket, { createWebSocketStream } from 'ws';
import { speakRfb } from '../support/rfb.ts';

/** A person's pace: between keys, and between one action and the next. */
const [KEY_MS, ACTION_MS] = [30, 900];
const [WHEEL_UP, WHEEL_DOWN] = [8, 16];

async function eyesOn(session) {
  const socket = new WebSocket(await session.cdpUrl());
  const pending = new Map();
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    pending.get(message.id)?.(message.result);
  });
  await once(socket, 'open');
  function send(method, params, sessionId = undefined) {
    const id = pending.size + 1;
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    return new Promise((answered) => pending.set(id, answered));
  }
  const [{ target_id: targetId }] = await session.tabs.list();
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  const see = async (expression) =>
    (await send('Runtime.evaluate', { expression, returnByValue: true }, sessionId))?.result.value;
  return { see, close: () => socket.terminate() };
}

/** Where the first shown element is that fits `selector`, says `has`, and is in a row with the text `row`. */
const placeOf = ({ selector, has, row }) => `(([selector, has, row]) => {
  const says = (each, text) => each.innerText?.trim() === text;
  const element = [...document.querySelectorAll(selector)].find((each) =>
    each.getBoundingClientRect().width && (!has || says(each, has)) &&
    (!row || [...(each.closest('tr, li, [role=row]')?.querySelectorAll('*') ?? [])].some((part) => says(part, row))));
  if (!element || document.readyState !== 'complete') return;
  const { x, y, width, height } = element.getBoundingClientRect();
  const place = { x: Math.round(x + Math.min(width / 2, 60)), y: Math.round(y + Math.min(height / 2, 30)) };
  return { ...place, checked: element.checked, filled: Boolean(element.value ?? element.innerText) };
})(${JSON.stringify([selector, has, row])})`;

/** Takes control. `call` then does one of a job's calls, whose targets are all selectors. */
export async function takeControl(session) {
  const eyes = await eyesOn(session);
  await session.control.take();
  const { url, token } = await session.control.desktopToken({});
  const socket = new WebSocket(`${url}?token=${token}`);
  const stream = createWebSocketStream(socket).on('error', () => {});
  await once(socket, 'open');
  const hands = await speakRfb(stream);

  async function find(target) {
    let last;
    for (const end = Date.now() + 20_000; Date.now() < end; await delay(150)) {
      const place = await eyes.see(placeOf(target));
      const wheel = place && ((place.y < 0 && WHEEL_UP) || (place.y > hands.height - 10 && WHEEL_DOWN));
      if (wheel) hands.click(place.x, hands.height / 2, wheel);
      else if (place && place.x === last?.x && place.y === last.y) return place;
      last = place;
    }
    throw new Error(`Nothing in the window is ${JSON.stringify(target)}.`);
  }
  async function hover(target) {
    const { x, y } = await find(target);
    hands.point(x + 1, y);
  }
  async function click(target) {
    await hover(target);
    const place = await find(target);
    for (let count = target.count ?? 1; count > 0; count--) hands.click(place.x, place.y);
    await delay(300);
    return place;
  }
  async function type({ text, submit }) {
    for (const character of text) {
      hands.type(character);
      await delay(KEY_MS);
    }
    if (submit) hands.press('Enter');
  }
  const actions = {
    hover,
    click,
    type,
    press: ({ key }) => hands.press(key),
    async fill(input) {
      if ((await click(input)).filled) hands.press('Control+a');
      await type(input);
    },
    async select(input) {
      await click(input);
      await delay(ACTION_MS);
      await type({ text: input.values[0], submit: true });
    },
    check: async (input) => (await find(input)).checked === input.checked || click(input),
    async point({ selector, has, row, ...meaning }) {
      const { x, y } = await find({ selector, has, row });
      const { problem } = await session.handoffs.point({ x, y, ...meaning, record: true });
      if (problem) throw new Error(problem);
    },
    snapshot: () => eyes.see('document.body.innerText'),
  };
  return {
    async call(tool, input) {
      const answer = await actions[tool](input);
      await delay(ACTION_MS);
      return answer ?? '';
    },
    async release() {
      await session.control.release();
      socket.terminate();
      eyes.close();
    },
  };
}
