import { once } from 'node:events';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { onTestFinished } from 'vitest';
import WebSocket from 'ws';

/** Playwright on a session, until the test ends. `page` is the session's first tab. */
export async function playwrightOn(session) {
  const browser = await chromium.connectOverCDP(await session.cdpUrl());
  onTestFinished(() => browser.close());
  const [context] = browser.contexts();
  return { browser, context, page: context.pages()[0] };
}

/** Puppeteer on a session, until the test ends. */
export async function puppeteerOn(session) {
  const browser = await puppeteer.connect({
    browserWSEndpoint: await session.cdpUrl(),
    defaultViewport: null,
  });
  onTestFinished(() => browser.disconnect());
  return { browser, page: (await browser.pages())[0] };
}

/** A bare CDP client on a session, until the test ends. `heard` is every message that it got. */
export async function cdpOn(session) {
  const socket = new WebSocket(await session.cdpUrl());
  const heard = [];
  const pending = new Map();
  socket.on('message', (data) => {
    const message = JSON.parse(data.toString());
    heard.push(message);
    pending.get(message.id)?.(message);
  });
  await once(socket, 'open');
  const closed = new Promise((done) => socket.on('close', (...outcome) => done(outcome)));
  onTestFinished(() => socket.terminate());

  async function send(method, params = {}, sessionId = undefined) {
    const id = pending.size + 1;
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    const { result, error } = await new Promise((answered) => pending.set(id, answered));
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  /** Attaches to a tab, by default the session's first. */
  async function attach(id = undefined) {
    const targetId = id ?? (await session.tabs.list())[0].target_id;
    const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
    const inTab = (method, params = {}) => send(method, params, sessionId);
    async function evaluate(expression) {
      const options = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
      const { result, exceptionDetails } = await inTab('Runtime.evaluate', options);
      if (exceptionDetails) throw new Error(result.description ?? exceptionDetails.text);
      return result.value;
    }
    return { targetId, sessionId, send: inTab, evaluate };
  }

  const events = (method) => heard.filter((message) => message.method === method).map(({ params }) => params);
  return { socket, closed, heard, events, send, attach };
}
