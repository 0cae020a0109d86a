import { setTimeout as delay } from 'node:timers/promises';
import { startDaemon } from '../../test/support/daemon.ts';
import { startSite } from '../../test/support/site.ts';
import { timed } from '../benchmarks/bench.ts';

// The page reports by itself: a CDP client on it could be what keeps it awake.
const COUNTING = `<style>nav { height: 0; overflow: hidden; transition: height 0.3s } .open { height: 40px }</style>
<button onclick="menu.className = 'open'">Menu</button><nav id="menu"><button>Choose</button></nav>
<script>
  let frames = 0, ticks = 0;
  (function frame() { frames++; requestAnimationFrame(frame); })();
  setInterval(() => ++ticks % 50 || fetch('/count?' + new URLSearchParams({ frames, ticks, ms: performance.now() })), 100);
</script>`;

export async function soakUnfocused(seconds: number) {
  const site = await startSite({ '/': COUNTING, '/count': '', '/other': '<button>Work</button>' });
  const daemon = await startDaemon({ config: { network: { host_ports: [site.port] } } });
  try {
    const computer = await daemon.conifer.computers.create();
    const alone = await computer.sessions.create({ url: site.url() });
    const busy = await computer.sessions.create();
    for (const end = Date.now() + seconds * 1000; Date.now() < end; await delay(1000)) {
      await busy.page.navigate(site.url('/other'));
      await busy.page.click({ name: 'Work' });
    }

    const counts = site.requests.filter(({ path }) => path === '/count').map(({ url }) => url.searchParams);
    const rate = (name: string, [from, to]: URLSearchParams[]) =>
      Math.round(
        (10_000 * (Number(to?.get(name)) - Number(from?.get(name)))) /
          (Number(to?.get('ms')) - Number(from?.get('ms'))),
      ) / 10;
    const pace = (name: string) => ({ first: rate(name, counts), last: rate(name, counts.slice(-2)) });
    const figures = {
      seconds,
      frames_a_second: pace('frames'),
      ticks_a_second: pace('ticks'),
      menu_ms: Math.round(
        await timed(() =>
          alone.page.click({ name: 'Menu' }).then(() => alone.page.click({ name: 'Choose' })),
        ),
      ),
      screenshot_ms: Math.round(await timed(() => alone.page.screenshot())),
    };
    const checks = {
      'the page stopped reporting': counts.length >= (0.9 * seconds) / 5,
      'frames slowed': figures.frames_a_second.last >= 0.8 * figures.frames_a_second.first,
      'timers slowed': figures.ticks_a_second.last >= 8,
      'the menu took over 2 s': figures.menu_ms <= 2000,
      'the screenshot took over 2 s': figures.screenshot_ms <= 2000,
    };
    return { ...figures, faults: Object.entries(checks).flatMap(([fault, held]) => (held ? [] : [fault])) };
  } finally {
    await daemon.close();
    site.close();
  }
}
