import { join } from 'node:path';

/** Where a Computer keeps what. Only the leaves that sandboxes write belong to their user. */
export function layoutOf(home: string, id: string) {
  const dir = join(home, 'computers', id);
  return {
    dir,
    profile: join(dir, 'profile'),
    identity: join(dir, 'identity'),
    vault: join(dir, 'vault'),
    settings: join(dir, 'settings.json'),
    skills: join(dir, 'skills'),
    stepPictures: join(dir, 'step-pictures'),
    artifacts: join(dir, 'artifacts'),
    runs: join(dir, 'runs'),
    sessions: join(dir, 'sessions'),
    sessionLimits: join(dir, 'session-limits'),
    run: join(dir, 'run'),
  };
}

export type Layout = ReturnType<typeof layoutOf>;
