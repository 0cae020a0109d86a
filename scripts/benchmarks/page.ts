import { setTimeout as delay } from 'node:timers/promises';
import { startDaemon } from '../../test/support/daemon.ts';
import { startGitea } from '../../test/support/gitea.ts';
import { startSite } from '../../test/support/site.ts';
import { type Bench, quiet, spread, timed } from './bench.ts';
import { agentBrowser, conifer, type Driver, playwrightMcp, refIn } from './page-drivers.ts';
import { plainBrowsers } from './plain-browser.ts';
import { times, withOwned } from './stage.ts';

/** `terse` is Conifer without its report of what changed, which neither baseline puts in its answer. */
type Side = 'conifer' | 'terse' | 'agent-browser' | 'Playwright MCP';

interface Subject {
  name: string;
  place: { url(path: string): string; hostUrl(path: string): string };
  path: string;
  /** The snapshot lines of what is clicked and filled. */
  button: RegExp;
  field: RegExp;
}

const CONTROL_ROLES = ['link', 'button', 'textbox', 'searchbox', 'checkbox', 'radio', 'combobox'];

const tableOf = (
  rows: number,
) => `<title>Orders</title><h1>Orders</h1><input aria-label="Search"><p id="status"></p><table>
  ${times(rows, (n) => `<tr><td><input type="checkbox" aria-label="Select ${n}"><td><a href="/orders/${n}">Order ${n}</a><td>Customer ${n}<td>${n * 7} kg<td><button>Ship ${n}</button>`).join('')}
  </table><script>let clicks = 0; onclick = () => document.getElementById('status').textContent = ++clicks + ' shipped'</script>`;

function requiredRef(snapshot: string, line: RegExp): string {
  const ref = refIn(snapshot, line);
  if (!ref) throw new Error(`No line matches ${line} in:\n${snapshot}`);
  return ref;
}

/** A smaller snapshot counts only if it has as many controls of every role. */
function assertEveryControl(ours: string, theirs: string): void {
  for (const role of CONTROL_ROLES) {
    const count = (snapshot: string) =>
      snapshot.match(new RegExp(`^[ '-]*${role}\\b.*ref=`, 'gm'))?.length ?? 0;
    if (count(ours) < count(theirs))
      throw new Error(`The snapshot has ${count(ours)} of ${count(theirs)} of role ${role}.`);
  }
}

async function measure(
  bench: Bench,
  drivers: Record<Side, Driver>,
  { name, place, path, button, field }: Subject,
): Promise<void> {
  const sides = Object.entries(drivers) as [Side, Driver][];
  const seen = {} as Record<Side, string>;
  for (const [side, driver] of sides) {
    await driver.open(side === 'conifer' || side === 'terse' ? place.url(path) : place.hostUrl(path));
    seen[side] = await driver.snapshot();
  }

  assertEveryControl(seen.conifer, seen['Playwright MCP']);
  const kilobytes = (side: Side) => [Buffer.byteLength(seen[side]) / 1000];
  const size = { work: `Snapshot size, ${name}`, baseline: 'Playwright MCP', unit: 'kB', target: 0.5 };
  bench.add(size, kilobytes('conifer'), kilobytes('Playwright MCP'));

  let fills = 0;
  const works: Record<string, (driver: Driver, snapshot: string) => () => Promise<unknown>> = {
    Snapshot: (driver) => () => driver.snapshot(),
    Fill(driver, snapshot) {
      const ref = requiredRef(snapshot, field);
      return () => driver.fill(ref, `cedar ${++fills}`);
    },
    Click(driver, snapshot) {
      const ref = requiredRef(snapshot, button);
      return () => driver.click(ref);
    },
  };
  for (const [work, prepare] of Object.entries(works)) {
    const samplers = {} as Record<Side | 'with a snapshot', () => Promise<number>>;
    for (const [side, driver] of sides) {
      const act = prepare(driver, await driver.snapshot());
      // The pause lets the side before finish drawing.
      samplers[side] = () => delay(60).then(() => timed(act));
      if (side === 'agent-browser' && work !== 'Snapshot')
        samplers['with a snapshot'] = () => delay(60).then(() => timed(() => act().then(driver.snapshot)));
    }
    await quiet();
    const samples = await bench.interleave(30, samplers);
    const median = (side: Side) => spread(samples[side]).median;
    const baseline = median('agent-browser') < median('Playwright MCP') ? 'agent-browser' : 'Playwright MCP';
    if (work === 'Snapshot') {
      bench.add({ work: `${work}, ${name}`, baseline, target: 1 }, samples.conifer, samples[baseline]);
      continue;
    }
    bench.add(
      { work: `${work}, ${name}`, baseline: 'agent-browser, with a snapshot', target: 0.4 },
      samples.conifer,
      samples['with a snapshot'],
    );
    bench.add(
      { work: `${work} without a report, ${name}`, baseline, target: 0.9 },
      samples.terse,
      samples[baseline],
    );
  }
}

export default (bench: Bench) =>
  withOwned(async (owned) => {
    const site = owned(await startSite({ '/': tableOf(100), '/long': tableOf(1000) }));
    const gitea = owned(await startGitea());
    await gitea.api('POST', '/user/repos', { name: 'notes', auto_init: true });
    for (let n = 0; n < 20; n++)
      await gitea.api('POST', '/repos/ada/notes/issues', { title: `Plant tree ${n}` });
    const config = { log_level: 'info', network: { host_ports: [site.port, gitea.port] } };
    const daemon = owned(await startDaemon({ config }));
    const computer = await daemon.conifer.computers.create({ name: 'bench' });
    const { display, profile } = owned(await plainBrowsers());
    const drivers = {
      conifer: conifer(await computer.sessions.create(), true),
      terse: conifer(await computer.sessions.create(), false),
      'agent-browser': owned(agentBrowser(profile('agent-browser'), display)),
      'Playwright MCP': owned(await playwrightMcp(profile('playwright-mcp'), display)),
    };
    const subjects: Subject[] = [
      { name: '100-row table', place: site, path: '/', button: /button "Ship 3"/, field: /textbox "Search"/ },
      {
        name: 'Gitea repository',
        place: gitea,
        path: '/ada/notes',
        button: /button "Code"/,
        field: /box "Search code/,
      },
      {
        name: 'Gitea issue list',
        place: gitea,
        path: '/ada/notes/issues',
        button: /\bSort\b/,
        field: /box "Search/,
      },
    ];
    for (const subject of subjects) await measure(bench, drivers, subject);

    const clickOn = async (path: string) => {
      const driver = conifer(await computer.sessions.create({ url: site.url(path) }), true);
      const ref = requiredRef(await driver.snapshot(), /button "Ship 3"/);
      return () => delay(60).then(() => timed(() => driver.click(ref)));
    };
    const sides = { conifer: await clickOn('/long'), other: await clickOn('/') };
    await bench.compare({ work: 'Click, 1000-row table', baseline: 'on 100 rows', target: 2 }, 30, sides);
  });
