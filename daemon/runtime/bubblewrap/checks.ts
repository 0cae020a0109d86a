import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../contract/config/index.ts';
import type { Finding } from '../../contract/doctor.ts';
import { daemonIsRoot } from '../account.ts';
import { describeAllowances } from '../allowance.ts';
import { hasCgroups } from './cgroups.ts';
import { findChromium } from './chromium.ts';
import { runOnHost, SYSTEM_PATH } from './host-process.ts';

/** Programs, each with the Debian package that holds it. */
type Programs = Record<string, string>;

const SANDBOX: Programs = {
  bwrap: 'bubblewrap',
  slirp4netns: 'slirp4netns',
  nft: 'nftables',
  nsenter: 'util-linux',
  unshare: 'util-linux',
  setpriv: 'util-linux',
};
const DESKTOP: Programs = { Xvfb: 'xvfb', x11vnc: 'x11vnc' };
const SHELL: Programs = { curl: 'curl', jq: 'jq', git: 'git', python3: 'python3' };

/** Kernel settings that keep user namespaces from ordinary users: the value that does, and one that doesn't. */
const NAMESPACE_SWITCHES = [
  ['user.max_user_namespaces', '0', '15000', 'user namespaces are off'],
  ['kernel.unprivileged_userns_clone', '0', '1', 'user namespaces are off for ordinary users'],
  ['kernel.apparmor_restrict_unprivileged_userns', '1', '0', 'AppArmor restricts user namespaces'],
] as const;

const TUN = '/dev/net/tun';

function checkPrograms(check: string, programs: Programs, status: Finding['status']): Finding {
  const names = Object.keys(programs);
  const missing = names.filter((name) => !SYSTEM_PATH.split(':').some((dir) => existsSync(join(dir, name))));
  if (!missing.length) return { check, status: 'ok', detail: names.join(', ') };
  const packages = [...new Set(missing.map((name) => programs[name]))];
  return {
    check,
    status,
    detail: `not installed: ${missing.join(', ')}`,
    remedy: `On Debian and Ubuntu: sudo apt-get install ${packages.join(' ')}`,
  };
}

function checkNamespaces(): Finding {
  const check = 'user namespaces';
  for (const [name, closed, open, detail] of NAMESPACE_SWITCHES) {
    const file = `/proc/sys/${name.replace('.', '/')}`;
    if (!existsSync(file) || readFileSync(file, 'utf8').trim() !== closed) continue;
    const remedy = `echo ${name}=${open} | sudo tee -a /etc/sysctl.d/60-conifer.conf && sudo sysctl --system`;
    return { check, status: 'fail', detail: `${detail} (${name} is ${closed})`, remedy };
  }
  return { check, status: 'ok', detail: 'allowed' };
}

/** Ubuntu 25.04 and later load this profile, whatever the kernel's settings say. */
async function checkAppArmor(): Promise<Finding[]> {
  const label = await runOnHost(['bwrap', '--ro-bind', '/', '/', 'cat', '/proc/self/attr/current']).catch(
    () => '',
  );
  if (!label.includes('unpriv_bwrap (enforce)')) return [];
  const file = '/etc/apparmor.d/bwrap-userns-restrict';
  return [
    {
      check: 'apparmor',
      status: 'fail',
      detail:
        "the profile bwrap-userns-restrict denies capabilities to what bubblewrap runs, and a Computer's network needs them",
      remedy: `Use the docker runtime, or turn the profile off: sudo apparmor_parser --remove ${file} && sudo mkdir -p /etc/apparmor.d/disable && sudo ln -sf ${file} /etc/apparmor.d/disable/`,
    },
  ];
}

function checkTun(): Finding {
  const check = 'network device';
  if (!existsSync(TUN)) {
    const remedy = `sudo modprobe tun; a container needs --device ${TUN}`;
    return { check, status: 'fail', detail: `there is no ${TUN}`, remedy };
  }
  try {
    if (!daemonIsRoot()) accessSync(TUN, constants.R_OK | constants.W_OK);
    return { check, status: 'ok', detail: TUN };
  } catch {
    const remedy = `Give it its usual mode: sudo chmod 666 ${TUN}`;
    return { check, status: 'fail', detail: `this user may not open ${TUN}`, remedy };
  }
}

function checkChromium(configured: string | undefined): Finding {
  const check = 'chromium';
  const path = findChromium(configured);
  if (path) return { check, status: 'ok', detail: path };
  if (configured && !existsSync(configured)) {
    const remedy = 'Correct bubblewrap.chromium in the config, or remove it.';
    return { check, status: 'fail', detail: `there is no ${configured}`, remedy };
  }
  const snap = existsSync('/snap/bin/chromium');
  const chrome = "install Google Chrome's own package from https://www.google.com/chrome/";
  return {
    check,
    status: 'fail',
    detail: snap ? "Chromium is a snap, which can't run inside another sandbox" : 'not installed',
    remedy: snap
      ? `Use the docker runtime, or ${chrome}`
      : `On Debian: sudo apt-get install chromium. Where Chromium is a snap, ${chrome}`,
  };
}

/** What the host must have, as far as that shows without starting a machine. */
export async function checkHost(config: Config): Promise<Finding[]> {
  return [
    checkPrograms('sandbox', SANDBOX, 'fail'),
    checkNamespaces(),
    ...(await checkAppArmor()),
    checkTun(),
    checkPrograms('desktop', DESKTOP, 'fail'),
    checkChromium(config.bubblewrap.chromium),
    checkPrograms('shell tools', SHELL, 'warn'),
  ];
}

export function checkLimits(config: Config): Finding {
  const floor = "only a shell's process count and the memory of each of its processes are limited";
  if (hasCgroups()) {
    const detail = `${describeAllowances(config)}. Cgroups enforce that for a daemon that has one to itself, as after "conifer service install". Otherwise ${floor}`;
    return { check: 'limits', status: 'ok', detail };
  }
  return {
    check: 'limits',
    status: 'warn',
    detail: `${describeAllowances(config)}. Without cgroups version 2, ${floor}`,
    remedy: 'For the rest, boot with systemd.unified_cgroup_hierarchy=1 and run "conifer service install".',
  };
}
