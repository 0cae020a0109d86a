import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import WebSocket, { createWebSocketStream } from 'ws';
import { findChromium } from '../../daemon/runtime/bubblewrap/chromium.ts';
import { speakRfb } from './rfb.ts';
import { startSite } from './site.ts';

/** The live view's WebSocket, until the test ends. It rejects with the HTTP status of a refusal. */
export async function liveSocket(address) {
  const socket = new WebSocket(address);
  const stream = createWebSocketStream(socket).on('error', () => {});
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  return { socket, stream };
}

/**
 * A person with a plain VNC client, until the test ends. The window has no toolbar, so its
 * coordinates are the page's own. Input counts only after `session.control.take()`.
 * @example
 * await session.control.take();
 * const person = await vncOn(session);
 * person.click(100, 20);
 * person.type('hello');
 * person.press('Enter');
 */
export async function vncOn(session, terms = {}) {
  const { url, token } = await session.control.desktopToken(terms);
  const { socket, stream } = await liveSocket(`${url}?token=${token}`);
  /** Resolves once the daemon has all that was sent. */
  const delivered = async () => {
    await new Promise((written) => stream.write(Buffer.alloc(0), written));
    socket.ping();
    await once(socket, 'pong');
  };
  return Object.assign(await speakRfb(stream), { socket, delivered });
}

// This replaces Playwright's list, so it repeats the entries that the tests need.
const DISABLED_FEATURES = [
  // Hidden pages that cost more than the page under test.
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup',
  // Input would be dropped just after a navigation.
  'PaintHolding',
  'HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,DestroyProfileOnBrowserClose',
  // Background traffic.
  'AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch',
];

/** A person's own browser, outside any Computer. */
export function launchOwnBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    args: [`--disable-features=${DISABLED_FEATURES}`],
  });
}

/**
 * Somebody's web application that embeds `<conifer-desktop>`, and a browser to open it with.
 * Give its `origin` to the daemon's `allowed_origins`.
 */
export async function startEmbedder() {
  const site = await startSite({
    '/': `<body style="margin:0"><script type="module" src="/desktop.js"></script>
      <conifer-desktop mode="drive" style="width:100vw;height:100vh"></conifer-desktop>`,
    '/desktop.js': (_request, response) => {
      response.setHeader('content-type', 'text/javascript');
      return readFileSync(resolve(import.meta.dirname, '../../dist/web/desktop.js'), 'utf8');
    },
  });
  const browser = await launchOwnBrowser();
  return {
    origin: site.hostUrl(''),

    /** Shows a session, until the test ends. `options` are those of a Playwright context. */
    async open(session, { connected = true, ...options } = {}) {
      const permissions = ['clipboard-read', 'clipboard-write'];
      const context = await browser.newContext({
        viewport: { width: 1280, height: 876 },
        permissions,
        ...options,
      });
      onTestFinished(() => context.close());
      const page = await context.newPage();
      const events = [];
      await page.exposeFunction('getToken', () => session.control.desktopToken());
      await page.exposeFunction('report', (event) => events.push(event));
      await page.goto(site.hostUrl());
      const element = page.locator('conifer-desktop');
      await element.evaluate((desktop) => {
        for (const type of ['statechange', 'controlchange', 'remotecopy'])
          desktop.addEventListener(type, ({ detail }) => report({ type, ...detail }));
        desktop.getToken = getToken;
      });
      const canvas = element.locator('canvas');
      const viewer = {
        page,
        element,
        events,
        keyboard: page.keyboard,
        get: (property) => element.evaluate((desktop, name) => desktop[name], property),
        /** Where a point of the remote window is in this page. */
        async at(x, y) {
          const box = await canvas.boundingBox();
          const scale = box.width / (await canvas.evaluate(({ width }) => width));
          return [box.x + x * scale, box.y + y * scale];
        },
        click: async (x, y, options = {}) => page.mouse.click(...(await viewer.at(x, y)), options),
        /** As 0xRRGGBB. */
        pixel: (x, y) =>
          canvas.evaluate(
            (drawn, point) => {
              const [red, green, blue] = drawn.getContext('2d').getImageData(...point, 1, 1).data;
              return (red << 16) | (green << 8) | blue;
            },
            [x, y],
          ),
        /** How many pixels have a colour, give or take what JPEG does to it. */
        count: (color) =>
          canvas.evaluate((drawn, wanted) => {
            const { data } = drawn.getContext('2d').getImageData(0, 0, drawn.width, drawn.height);
            const near = (at, shift) => Math.abs(data[at] - ((wanted >> shift) & 255)) < 8;
            let found = 0;
            for (let at = 0; at < data.length; at += 4)
              if (near(at, 16) && near(at + 1, 8) && near(at + 2, 0)) found++;
            return found;
          }, color),
        /** Takes control, and waits until the element knows. */
        async take() {
          await session.control.take();
          await expect.poll(() => viewer.get('drivable')).toBe(true);
        },
      };
      if (connected) await expect.poll(() => viewer.get('state')).toBe('connected');
      return viewer;
    },

    async close() {
      await browser.close();
      site.close();
    },
  };
}
