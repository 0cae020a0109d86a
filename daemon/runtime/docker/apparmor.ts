import type { ContainerCreateOptions } from 'dockerode';
import type { Finding } from '../../contract/doctor.ts';
import { messageOf } from '../../contract/errors.ts';
import { runToEnd } from './container.ts';
import type { Engine } from './engine.ts';

/** The desktop's AppArmor profile: Conifer's own, the engine's default, or none. */
export type DesktopProfile = 'conifer-desktop' | 'default' | 'unconfined';

const STRICTEST_FIRST: DesktopProfile[] = ['conifer-desktop', 'default', 'unconfined'];

/**
 * Finds the strictest profile under which Chromium can make its namespaces. Only root may list the loaded
 * profiles, and what the engine's default allows differs by host, so each is tried in a container.
 * Resolves with nothing if none works, in which case AppArmor is not the obstacle.
 */
export async function chooseProfile(
  engine: Engine,
  probe: (profile: DesktopProfile) => ContainerCreateOptions,
): Promise<DesktopProfile | undefined> {
  for (const profile of STRICTEST_FIRST) {
    try {
      const { code, stderr } = await runToEnd(engine, probe(profile));
      if (code === 0) return profile;
      // A failure that isn't a denial must not cost the desktop its profile.
      if (!/^unshare: .*(Permission denied|not permitted)/m.test(stderr)) return undefined;
    } catch (error) {
      const notLoaded = profile === 'conifer-desktop' && /apparmor/i.test(messageOf(error));
      if (!notLoaded) throw error;
    }
  }
  return undefined;
}

export function describeProfile(profile: DesktopProfile): Finding {
  const check = 'apparmor';
  if (profile === 'unconfined') {
    return {
      check,
      status: 'warn',
      detail:
        "desktops run with no AppArmor profile: conifer-desktop is not loaded, and the engine's default denies the user namespaces of Chromium's sandbox. Shells keep the default",
      remedy:
        '"sudo conifer service install" loads it. Without the service, see "AppArmor" in docs/runtimes.md.',
    };
  }
  const detail =
    profile === 'default'
      ? "the engine's default profile confines desktops and shells"
      : `${profile} confines desktops, and the engine's default profile confines shells`;
  return { check, status: 'ok', detail };
}
