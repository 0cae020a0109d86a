import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ConiferError, messageOf } from '../../daemon/contract/errors.ts';
import { isAlive, processesBelow, programs, running } from '../../test/support/computer-processes.ts';
import { startDaemon } from '../../test/support/daemon.ts';
import { DAMAGES } from '../../test/support/damage.ts';
import { openLedger } from './ledger.ts';

const VICTIMS = ['daemon', 'daemon', 'chromium', 'chromium', 'X', 'network', 'shell'] as const;
const PATIENCE_MS = 90_000;
/** Files whose content is held elsewhere too, so that damage to one may cost nothing. `…` is the Computer's directory. */
const REDUNDANT_FILES = ['home.json', '…/conifer.json', '…/skills/index.json'];
const WAYS = ['empty', 'cut short', 'zero-filled', 'garbage'] as const;

function seeded(seed: string): (below: number) => number {
  let drawn = 0;
  return (below) => createHash('sha256').update(`${seed}:${drawn++}`).digest().readUInt32BE() % below;
}

/** Repeats `attempt` while the product mends itself. */
async function eventually<T>(attempt: () => Promise<T>): Promise<T> {
  for (const end = Date.now() + PATIENCE_MS; ; await delay(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export async function soakWithKills({ kills, seed }: { kills: number; seed: number }) {
  const [fate, random] = [seeded(`kills ${seed}`), seeded(`work ${seed}`)];
  const ledger = await openLedger(random);
  const daemon = await startDaemon({
    config: { log_level: 'info', network: { host_ports: [ledger.site.port] } },
  });
  const computer = await daemon.conifer.computers.create();
  const session = computer.session('soak');
  const faults: string[] = [];
  const killed: Record<string, number> = {};
  const descriptors: number[] = [];
  const beside = { busy_neighbours: 0, damaged_files: 0 };

  const reopen = async () => {
    await computer.start();
    for (const { name } of await computer.sessions.list())
      await computer.session(name).destroy({ clean: true });
    await computer.sessions.create({ name: 'soak' });
    await session.shell.exec('sleep 600 &');
  };
  const chores = [
    () => ledger.addArtifact(session),
    () => ledger.addSkill(computer, session),
    () => session.shell.exec('head -c 100000 /dev/urandom > noise; sleep 600 &'),
    async () => (await computer.sessions.create({ browser: random(2) === 0 })).destroy({ clean: true }),
  ];

  try {
    await reopen();
    for (let round = 1; round <= kills; round++) {
      const victim = VICTIMS[fate(VICTIMS.length)] ?? 'daemon';
      const fault = (what: string) => faults.push(`kill ${round} (${victim}): ${what}`);
      let working = true;
      const work = async (step: () => unknown) => {
        for (; working; await delay(random(150))) {
          await Promise.resolve(step()).catch((error) => {
            if (error instanceof ConiferError && error.slug === 'internal')
              fault(`a 500, ${error.extensions.request_id}`);
          });
        }
      };
      if (fate(4) === 0) {
        await computer.sessions.create({ url: ledger.stormUrl() });
        beside.busy_neighbours++;
      }
      const workers = [
        work(() => (random(3) ? ledger.changeSignIn(session) : ledger.rotateToken(session))),
        work(() => chores[random(chores.length)]?.()),
      ];
      await delay(fate(4000));
      // Now and then the kill falls into a stop.
      const stopping = fate(8) === 0 && computer.stop().catch(() => {});
      if (stopping) await delay(fate(300));

      const before = processesBelow(daemon.process.pid);
      const target = victim === 'daemon' ? daemon.process : running(daemon, programs[victim]).at(-1);
      working = false;
      ledger.mark();
      try {
        process.kill(target.pid, 'SIGKILL');
        killed[victim] = (killed[victim] ?? 0) + 1;
      } catch {
        // The stop had already ended it, so this round is no kill.
        round--;
      }
      if (victim === 'daemon') await daemon.exited;
      await Promise.all([...workers, stopping]);
      if (victim === 'daemon') {
        const name = REDUNDANT_FILES[fate(2 * REDUNDANT_FILES.length)];
        const file = name && join(daemon.home, name.replace('…', `computers/${computer.info.id}`));
        if (file && existsSync(file)) {
          DAMAGES[WAYS[fate(WAYS.length)] ?? 'empty'](file, { seed: round });
          beside.damaged_files++;
        }
        await daemon.start();
      }

      await eventually(async () => {
        await reopen();
        (await ledger.losses(computer, session)).forEach(fault);
      });
      await eventually(async () => {
        const owned = new Set(processesBelow(daemon.process.pid).map(({ pid }) => pid));
        const orphan = before.find(({ pid }) => isAlive(pid) && !owned.has(pid));
        if (orphan) throw new Error(`"${orphan.command}" was orphaned`);
        for (const pattern of [programs.chromium, programs.X, programs.network, /^sleep 600/]) {
          const { length } = running(daemon, pattern);
          if (length !== 1) throw new Error(`${length} processes match ${pattern}`);
        }
      }).catch((error) => fault(messageOf(error)));
      descriptors.push(readdirSync(`/proc/${daemon.process.pid}/fd`).length);
      process.stderr.write(`${round}/${kills} ${victim}: ${faults.length} faults\n`);
    }
    const left = processesBelow(daemon.process.pid);
    await daemon.stop();
    faults.push(
      ...left.filter(({ pid }) => isAlive(pid)).map(({ command }) => `"${command}" outlived the daemon`),
    );
  } catch (error) {
    faults.push(`it did not recover: ${messageOf(error)}`);
  } finally {
    if (faults.length) process.stderr.write(daemon.log);
    await daemon.close();
    ledger.site.close();
  }
  const range = { least: Math.min(...descriptors), most: Math.max(...descriptors) };
  return { seed, killed, ...beside, acknowledged: ledger.acknowledged, descriptors: range, faults };
}
