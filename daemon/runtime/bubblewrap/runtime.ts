import type { Finding } from '../../contract/doctor.ts';
import { sandboxOwner } from '../account.ts';
import { startFailure } from '../failures.ts';
import type { Machine, MachineSpec, Runtime, RuntimeOptions } from '../runtime.ts';
import { tryMachine } from '../trial.ts';
import { Cgroups } from './cgroups.ts';
import { checkHost, checkLimits } from './checks.ts';
import { findChromium } from './chromium.ts';
import { Filesystem } from './filesystem.ts';
import { Holder } from './holder.ts';
import { runOnHost } from './host-process.ts';
import { BubblewrapMachine } from './machine.ts';
import { Network } from './network.ts';

/** Sandboxes from the host's own programs, with no engine and no image. */
export class BubblewrapRuntime implements Runtime {
  readonly name = 'bubblewrap';
  readonly owner = sandboxOwner();
  private readonly cgroups = Cgroups.claim();

  constructor(private readonly options: RuntimeOptions) {}

  async check(): Promise<Finding[]> {
    const findings = await checkHost(this.options.config);
    if (findings.some(({ status }) => status === 'fail')) return findings;
    const remedy =
      'A container or a hardened service must let the daemon make user namespaces and mount /proc in them. ' +
      'If it can\'t, try "conifer doctor --runtime docker".';
    return [...findings, await tryMachine(this, remedy), checkLimits(this.options.config)];
  }

  /** The kernel ends these sandboxes with the daemon. */
  async sweep(): Promise<void> {}

  async start(spec: MachineSpec, signal: AbortSignal): Promise<Machine> {
    const { owner, cgroups } = this;
    const { config, home, log } = this.options;
    let holder: Holder | undefined;
    let network: Network | undefined;
    try {
      const chromium = findChromium(config.bubblewrap.chromium);
      const filesystem = new Filesystem(spec, home, chromium);
      const [version] = await Promise.all([runOnHost(['bwrap', '--version']), filesystem.prepare(owner)]);
      holder = await Holder.start((staging) => filesystem.holder(staging), owner, signal);
      network = new Network(holder, owner, spec, log);
      await network.open();
      log.debug({ computer: spec.id, limits: cgroups ? 'cgroups' : 'rlimits' }, 'the sandbox is up');
      const host = { owner, config, chromium, cgroups, capsTmpfs: !/ 0\.[0-6]\./.test(version) };
      return new BubblewrapMachine({ ...host, hostname: spec.hostname, filesystem, holder, network });
    } catch (error) {
      await Promise.all([network?.close(), holder?.close()]);
      signal.throwIfAborted();
      throw startFailure(error);
    }
  }
}
