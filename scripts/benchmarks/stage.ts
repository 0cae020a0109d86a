import { readFileSync } from 'node:fs';
import { startDaemon } from '../../test/support/daemon.ts';
import { startSite } from '../../test/support/site.ts';

const rows = Array.from(
  { length: 100 },
  (_, n) => `<tr><td>Order ${n}<td>${n * 7} kg<td><button>Ship</button>`,
);

export type Stage = Awaited<ReturnType<typeof build>>;

/** A daemon with one Computer, and a site with one page: a table of 100 rows. */
export async function onStage(work: (stage: Stage) => Promise<void>): Promise<void> {
  const stage = await build();
  try {
    await work(stage);
  } finally {
    await stage.daemon.close();
    stage.site.close();
  }
}

async function build() {
  const site = await startSite({
    '/': `<title>Orders</title><h1>Orders</h1><table>${rows.join('')}</table>`,
  });
  const daemon = await startDaemon({ config: { log_level: 'info', network: { host_ports: [site.port] } } });
  return { site, daemon, computer: await daemon.conifer.computers.create({ name: 'bench' }) };
}

/** Closes, last first, whatever `work` has passed to `owned`. A browser that stayed would lower every figure of memory. */
export async function withOwned(
  work: (owned: <Part extends { close(): unknown }>(part: Part) => Part) => Promise<void>,
): Promise<void> {
  const parts: { close(): unknown }[] = [];
  try {
    await work((part) => {
      parts.unshift(part);
      return part;
    });
  } finally {
    for (const part of parts)
      await Promise.resolve()
        .then(() => part.close())
        .catch(console.error);
  }
}

/** A field of a /proc file that is given in kB, in MB. */
export function megabytes(pid: number, file: 'status' | 'smaps_rollup', field: string): number {
  try {
    return (
      Number(
        new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/${file}`, 'utf8'))?.[1] ?? 0,
      ) / 1024
    );
  } catch {
    return 0;
  }
}

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
