import { execFile } from 'node:child_process';
import { readFile, statfs } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import type { ComputerLoad, HostLoad, Status } from '../contract/status.ts';
import type { Computer } from './computer.ts';
import type { Computers } from './computers.ts';

/** The kernel reports CPU time in hundredths of a second, whatever its own tick. */
const MS_PER_TICK = 10;
/** Walking a Computer's files is the expensive part of a reading. */
const DISK_KEPT_MS = 30_000;

interface Reading {
  at: number;
  ticks: Map<number, number>;
  disk: { at: number; bytes: number };
}

/** Measures the host and each Computer, when asked and never otherwise. */
export class LoadMeter {
  private readonly last = new WeakMap<Computer, Reading>();
  private pending?: Promise<Pick<Status, 'host' | 'computers'>>;

  constructor(
    private readonly home: string,
    private readonly computers: Computers,
  ) {}

  read(): Promise<Pick<Status, 'host' | 'computers'>> {
    this.pending ??= Promise.all([this.host(), this.eachComputer()])
      .then(([host, computers]) => ({ host, computers }))
      .finally(() => {
        this.pending = undefined;
      });
    return this.pending;
  }

  private async host(): Promise<HostLoad> {
    const { default: system } = await import('systeminformation/linux');
    const [cpu, memory, disk] = await Promise.all([system.currentLoad(), system.mem(), statfs(this.home)]);
    return {
      cores: availableParallelism(),
      cpu_percent: round(cpu?.currentLoad ?? 0),
      memory_total_bytes: memory?.total ?? 0,
      memory_available_bytes: memory?.available ?? 0,
      disk_total_bytes: disk.blocks * disk.bsize,
      disk_available_bytes: disk.bavail * disk.bsize,
    };
  }

  /** One at a time: a reading starts a process, and a daemon may have thousands of Computers. */
  private async eachComputer(): Promise<ComputerLoad[]> {
    const loads: ComputerLoad[] = [];
    for (const computer of this.computers.list()) loads.push(await this.computer(computer));
    return loads;
  }

  private async computer(computer: Computer): Promise<ComputerLoad> {
    const { id, name, state, persistent, sessions, started_at } = computer.describe();
    const at = Date.now();
    const last = this.last.get(computer);
    const fresh = last && at - last.disk.at < DISK_KEPT_MS;
    const blank = state === 'stopped' && !persistent;
    const disk = fresh ? last.disk : { at, bytes: blank ? 0 : await diskUse(computer.layout.dir) };
    const processes = await Promise.all((await computer.pids()).map(processUse));
    this.last.set(computer, { at, disk, ticks: new Map(processes.map(({ pid, ticks }) => [pid, ticks])) });

    const spent = sum(processes.map(({ pid, ticks }) => Math.max(0, ticks - (last?.ticks.get(pid) ?? 0))));
    const elapsed = at - (last?.at ?? Date.parse(started_at ?? ''));
    return {
      id,
      name,
      state,
      sessions,
      processes: processes.length,
      cpu_percent: elapsed > 0 ? round((100 * spent * MS_PER_TICK) / elapsed) : 0,
      memory_bytes: sum(processes.map(({ bytes }) => bytes)),
      disk_bytes: disk.bytes,
    };
  }
}

/** systeminformation gives resident size only, which counts Chromium's shared pages once a process. */
async function processUse(pid: number) {
  const read = (file: string) => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
  const [stat, memory] = await Promise.all([read('stat'), read('smaps_rollup')]);
  const [user = 0, kernel = 0] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12, 14).map(Number);
  return { pid, ticks: user + kernel, bytes: Number(/^Pss: +(\d+)/m.exec(memory)?.[1] ?? 0) * 1024 };
}

/** Files come and go under `du`; it then fails, and still prints its total. */
export function diskUse(dir: string): Promise<number> {
  return new Promise((resolve) => {
    execFile('du', ['-sxB1', '--', dir], { timeout: 10_000 }, (_error, total) =>
      resolve(Number.parseInt(total, 10) || 0),
    );
  });
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const round = (percent: number) => Math.round(percent * 10) / 10;
