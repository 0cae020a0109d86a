import type { Finding } from '../../contract/doctor.ts';
import { ConiferError, messageOf } from '../../contract/errors.ts';
import { sandboxOwner } from '../account.ts';
import { firewallRules } from '../firewall.ts';
import { runOnHost } from '../host-process.ts';
import type { Machine, MachineSpec, Runtime, RuntimeOptions } from '../runtime.ts';
import { findChromium } from './chromium.ts';
import { Filesystem } from './filesystem.ts';
import { Holder } from './holder.ts';
import { BubblewrapMachine } from './machine.ts';
import { startSlirp, UPLINK } from './network.ts';

/** Sandboxes from the host's own programs, with no engine and no image. */
export class BubblewrapRuntime implements Runtime {
  readonly name = 'bubblewrap';
  readonly owner = sandboxOwner();

  constructor(private readonly options: RuntimeOptions) {}

  async check(): Promise<Finding[]> {
    return [];
  }

  async sweep(): Promise<void> {}

  async start(spec: MachineSpec, signal: AbortSignal): Promise<Machine> {
    const { owner } = this;
    const chromium = findChromium(this.options.config.bubblewrap.chromium);
    const filesystem = new Filesystem(spec, this.options.home, chromium);
    await filesystem.prepare(owner);
    let holder: Holder | undefined;
    try {
      holder = await Holder.start(filesystem.holder(), owner, signal);
      await runOnHost([...holder.enter, 'nft', '-f', '-'], firewallRules(spec.network, UPLINK));
      const slirp = await startSlirp(holder, owner);
      return new BubblewrapMachine({ hostname: spec.hostname, owner, chromium, filesystem, holder, slirp });
    } catch (error) {
      await holder?.close();
      signal.throwIfAborted();
      throw new ConiferError(
        'runtime-unavailable',
        `The Computer's sandbox did not start (${messageOf(error)}). Run "conifer doctor" for the remedy.`,
      );
    }
  }
}
