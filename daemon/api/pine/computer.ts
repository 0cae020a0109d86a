import type { Computer } from '../../computer/computer.ts';
import type { Config } from '../../contract/config/index.ts';
import { MIB } from '../../contract/config/limits.ts';
import { ConiferError } from '../../contract/errors.ts';
import { pineComputerRoutes } from '../../contract/routes/pine/computer.ts';
import { implement } from '../handlers.ts';
import { pineOf } from './adapter.ts';

function persistent(computer: Computer): Computer {
  if (computer.describe().persistent) return computer;
  throw new ConiferError('capture-not-enabled', 'An ephemeral Computer saves nothing. Use a persistent one.');
}

function capabilitiesOf({ limits, desktop }: Config) {
  const limit = (id: string, description: string, value: number, unit: string, scope: string) => ({
    id,
    description,
    value,
    unit,
    scope,
    kind: 'hard',
  });
  return {
    protocols: { agent: [1, 2] },
    features: [
      {
        id: 'shell',
        title: 'Shell',
        description: 'Each session has a shell that keeps its directory and exports.',
      },
      {
        id: 'artifacts',
        title: 'Artifacts',
        description: 'Files that the Computer keeps beyond its sessions.',
      },
      { id: 'skills', title: 'Skills', description: 'Tasks that are learned once and run again.' },
      {
        id: 'desktop',
        title: 'Live view',
        description: "A person can watch and take over a session's window.",
      },
    ],
    limits: [
      limit('sessions.concurrent', 'Sessions of any kind', limits.sessions, 'sessions', 'computer'),
      limit('sessions.windows', 'Sessions with a window', desktop.windows, 'sessions', 'computer'),
      limit('artifacts.size', 'One artifact', limits.artifact_mb * MIB, 'bytes', 'artifact'),
    ],
  };
}

export const pineComputerHandlers = implement(pineComputerRoutes, {
  async capture({ daemon, computer }) {
    await (await persistent(computer).supervisor.browser()).saveCookies();
    const { snapshot_id } = await pineOf(daemon).claims.noteSaved(computer);
    return { snapshot_id, skipped: false };
  },
  state: ({ daemon, computer }) => pineOf(daemon).claims.snapshot(persistent(computer)),
  capabilities: ({ daemon }) => capabilitiesOf(daemon.config),
});
