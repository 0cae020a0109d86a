import { totalmem } from 'node:os';
import type { Config } from '../contract/config/index.ts';
import { MIB } from '../contract/config/limits.ts';
import type { Allowance } from '../contract/config/runtime.ts';

/** When the host runs out of memory, a shell's processes go before Chromium's (300) and the daemon (0). */
export const SHELL_OOM_SCORE = 500;

export type ShellAllowance = Allowance & { memory_mb: number };

export function shellAllowance({ resources: { shell } }: Config): ShellAllowance {
  return { ...shell, memory_mb: shell.memory_mb ?? Math.floor(totalmem() / MIB / 2) };
}

/** The size of each of a shell's directories that live in memory, where no process can be killed for it. */
export function scratchBytes({ memory_mb }: ShellAllowance): number {
  return (memory_mb * MIB) / 2;
}

export function describeAllowances(config: Config): string {
  const describe = ({ memory_mb, cpus, processes }: Allowance) =>
    [memory_mb && `${memory_mb} MB`, cpus && `${cpus} CPUs`, `${processes} processes`]
      .filter(Boolean)
      .join(', ');
  return `a shell gets ${describe(shellAllowance(config))}; a desktop ${describe(config.resources.desktop)}`;
}
