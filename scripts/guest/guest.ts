import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';

/** An emulated machine is some twenty times slower than its host. */
const PATIENCE_MS = 600_000;

/** Even an emulated kernel says something by then. */
const SILENCE_MS = 90_000;

export async function eventually<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await delay(2000)) {
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      if (Date.now() > deadline) throw error;
    }
  }
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export interface GuestOptions {
  dir: string;
  disk: string;
  /** A raw file that the guest sees as /dev/vdb. */
  extra: string;
  kvm: boolean;
}

/** A QEMU machine that can reach nothing. The only way in is ssh, from the host's loopback. */
export class Guest {
  private qemu?: ChildProcess;
  private exited: Promise<unknown> = Promise.resolve();
  private port = 0;

  constructor(private readonly options: GuestOptions) {
    process.once('exit', () => this.qemu?.kill('SIGKILL'));
  }

  async boot(): Promise<void> {
    const { dir, disk, extra, kvm } = this.options;
    const inRoot = (link: string) => join(dir, 'root', readlinkSync(join(dir, 'root', link)));
    this.port = await freePort();
    const log = join(dir, 'console.log');
    writeFileSync(log, '');
    const args = [
      ...(kvm ? ['-accel', 'kvm'] : []),
      ...['-accel', 'tcg,thread=multi', '-cpu', 'max', '-smp', '2', '-m', '4096'],
      ...['-display', 'none', '-serial', `file:${log}`, '-no-reboot'],
      ...['-kernel', inRoot('vmlinuz'), '-initrd', inRoot('initrd.img')],
      ...['-append', 'root=/dev/vda console=ttyS0 mitigations=off panic=-1'],
      ...['-drive', `file=${disk},if=virtio`, '-drive', `file=${extra},if=virtio,format=raw,snapshot=on`],
      ...['-nic', `user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:${this.port}-:22`],
    ];
    const qemu = spawn('qemu-system-x86_64', args, { stdio: ['ignore', 2, 'pipe'] });
    this.qemu = qemu;
    this.exited = once(qemu, 'exit');
    const failed = new AbortController();
    const advice = kvm ? ' /dev/kvm is there, but may not work: try --no-kvm.' : '';
    const fail = (what: string) =>
      failed.abort(new Error(`The guest did not boot: ${what}. See ${log}.${advice}`));
    // After such a message QEMU pauses the guest, and stays.
    qemu.stderr?.on('data', (data) => {
      process.stderr.write(data);
      const [line] = /(KVM:? (entry failed|internal error)|kvm run failed).*/.exec(String(data)) ?? [];
      if (line) fail(`QEMU said "${line}"`);
    });
    this.exited.then(
      () => fail('QEMU ended'),
      ({ message }) => fail(message),
    );
    const silence = setTimeout(
      () => readFileSync(log).length || fail('its kernel printed nothing'),
      SILENCE_MS,
    );
    const isUp = () => this.sh('systemctl is-system-running --wait | grep -E "running|degraded"');
    await eventually(isUp, failed.signal).finally(() => clearTimeout(silence));
  }

  /** Runs a script as root, and resolves with its output. It rejects if the script fails. */
  async sh(script: string): Promise<string> {
    const running = promisify(execFile)('ssh', [...this.sshArguments(), 'bash -euo pipefail 2>&1'], {
      maxBuffer: 2 ** 26,
    });
    running.child.stdin?.end(`{\n${script}\n} </dev/null`);
    const { stdout } = await running.catch(({ stdout, stderr }) => {
      throw new Error(`In the guest, this failed:\n${script}\n${stdout}${stderr}`);
    });
    return stdout.trim();
  }

  /** Until the guest goes down, gives it the host's `sitePort`. Resolves with the host's port for the daemon. */
  async tunnel(sitePort: number): Promise<number> {
    const port = await freePort();
    const forwards = ['-L', `127.0.0.1:${port}:127.0.0.1:7420`, '-R', `${sitePort}:127.0.0.1:${sitePort}`];
    const ssh = spawn('ssh', [...forwards, ...this.sshArguments(), 'echo; cat'], { stdio: 'pipe' });
    await once(ssh.stdout, 'data');
    return port;
  }

  async shutDown(): Promise<void> {
    // The connection may close before the command answers.
    await this.sh('systemctl poweroff').catch(() => {});
    await this.exited;
  }

  /** Whatever the guest's kernel had not written is lost. */
  async cutPower(): Promise<void> {
    this.qemu?.kill('SIGKILL');
    await this.exited;
  }

  private sshArguments(): string[] {
    const settings = ['StrictHostKeyChecking=no', 'UserKnownHostsFile=/dev/null', 'LogLevel=ERROR'];
    const options = [...settings, 'BatchMode=yes', 'ConnectTimeout=20'].flatMap((each) => ['-o', each]);
    const key = join(this.options.dir, 'key');
    return ['-F', 'none', '-i', key, '-p', String(this.port), ...options, 'root@127.0.0.1'];
  }
}
