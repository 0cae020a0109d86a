import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import WebSocket, { createWebSocketStream } from 'ws';
import { VNC_PACE } from '../../daemon/desktop/vnc-server.ts';
import { speakRfb } from '../../test/support/rfb.ts';
import { type Bench, quiet, timed } from './bench.ts';
import { plainBrowsers } from './plain-browser.ts';
import { onStage } from './stage.ts';

type Viewer = Awaited<ReturnType<typeof speakRfb>>;

const SPOT = [300, 300] as const;
const PAGE = `<h1>Keys</h1><div id="box" style="position:fixed;left:200px;top:100px;width:200px;height:260px;background:red">
  <script>onkeydown = () => { box.style.background = box.style.background === 'red' ? 'blue' : 'red' }</script>`;

async function keyToPixels(viewer: Viewer): Promise<number> {
  // A fixed pause would fall in step with Chromium's frames or the server's polling.
  await delay(60 + Math.random() * 40);
  const before = viewer.pixel(...SPOT);
  return timed(async () => {
    viewer.press('a');
    while (viewer.pixel(...SPOT) === before) await viewer.nextUpdate();
  });
}

export default (bench: Bench) =>
  onStage(async ({ computer, site }) => {
    Object.assign(site.pages, { '/keys': PAGE });
    const plain = await plainBrowsers();
    const context = await plain.launch('keys');
    const path = plain.profile('vnc.sock');
    const listen = ['-unixsock', path, '-rfbport', '0', '-rfbportv6', '0', '-noipv6', '-no6'];
    const only = ['-nopw', '-nocursor', '-nosel', '-nobell'];
    const server = spawn('x11vnc', ['-display', plain.display, ...listen, ...only, ...VNC_PACE], {
      stdio: 'ignore',
    });
    try {
      await context.pages()[0]?.goto(site.hostUrl('/keys'));
      while (!existsSync(path)) await delay(50);
      const theirs = await speakRfb(connect(path));

      const { control } = await computer.sessions.create({ url: site.url('/keys') });
      await control.take();
      const { url, token } = await control.desktopToken();
      const socket = new WebSocket(`${url}?token=${token}`);
      const stream = createWebSocketStream(socket);
      await once(socket, 'open');
      const ours = await speakRfb(stream);

      for (const viewer of [ours, theirs]) viewer.click(700, 500);
      await quiet();
      await bench.compare(
        { work: 'Key press to changed pixels', baseline: 'x11vnc on its own socket', target: 1.2 },
        200,
        { conifer: () => keyToPixels(ours), other: () => keyToPixels(theirs) },
      );
      for (const viewer of [ours, theirs]) viewer.close();
    } finally {
      server.kill();
      await context.close();
      plain.close();
    }
  });
