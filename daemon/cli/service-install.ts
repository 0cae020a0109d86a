import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../contract/config/index.ts';
import {
  SERVICE_CONFIG as CONFIG,
  SERVICE_HOME,
  SERVICE_VAULT_KEY,
  SERVICE_USER as USER,
} from '../contract/home.ts';
import type { Cli } from './cli.ts';
import { installProfile } from './service-apparmor.ts';

const UNIT = '/etc/systemd/system/conifer.service';

type RuntimeName = Config['runtime'];

export interface InstallFlags {
  runtime?: RuntimeName;
  print?: boolean;
  start: boolean;
}

const script = () => realpathSync(process.argv[1] ?? '');
const shipped = (name: string) => join(dirname(script()), '../config', name);
const run = (command: string, ...args: string[]) => execFileSync(command, args, { stdio: ['ignore', 2, 2] });
const succeeds = (command: string, ...args: string[]) =>
  spawnSync(command, args, { stdio: 'ignore' }).status === 0;

export async function installService(cli: Cli, { runtime, print, start }: InstallFlags): Promise<void> {
  if (print) {
    const text = unit(runtime);
    return cli.print({ unit: text }, text);
  }
  if (process.getuid?.() !== 0) throw new Error('This needs root. Run: sudo conifer service install');
  if (start && !existsSync('/run/systemd/system')) {
    throw new Error("systemd doesn't run here. Have your init run `conifer serve`, or add --no-start.");
  }
  const chosen = await install(cli, runtime);
  if (start) {
    run('systemctl', 'daemon-reload');
    run('systemctl', 'enable', 'conifer');
    run('systemctl', 'restart', 'conifer');
  }
  const next = start ? 'sudo conifer console' : 'systemctl enable --now conifer';
  cli.print(
    { unit: UNIT, config: CONFIG, home: SERVICE_HOME, runtime: chosen, started: start },
    `Installed, on the ${chosen} runtime. Its config is ${CONFIG}.\nNext: ${next}`,
  );
}

async function install(cli: Cli, wanted: RuntimeName | undefined): Promise<RuntimeName> {
  const hidden = [process.execPath, script()].find((path) => /^\/(root|home|tmp|var\/tmp)\//.test(path));
  if (hidden) {
    throw new Error(
      `The service sees no homes and no /tmp, so it can't read ${hidden}. Install Node.js and Conifer system-wide.`,
    );
  }
  if (!succeeds('id', USER)) {
    run(
      'useradd',
      '--system',
      '--user-group',
      '--home-dir',
      SERVICE_HOME,
      '--shell',
      '/usr/sbin/nologin',
      USER,
    );
  }
  run('install', '-d', '-m', '0700', '-o', USER, '-g', USER, SERVICE_HOME);

  // The service must be able to read these, whatever root's umask.
  process.umask(0o022);
  mkdirSync(dirname(CONFIG), { recursive: true });
  run('install', '-m', '0644', shipped('conifer.example.yaml'), `${CONFIG}.example`);

  if (!existsSync(SERVICE_VAULT_KEY)) {
    writeFileSync(SERVICE_VAULT_KEY, `${randomBytes(32).toString('hex')}\n`, { mode: 0o640, flush: true });
    run('chgrp', USER, SERVICE_VAULT_KEY);
    run('sync', dirname(SERVICE_VAULT_KEY));
    cli.note(
      `Made ${SERVICE_VAULT_KEY}, which opens the vaults and passkeys. Back it up apart from the home.`,
    );
  }

  // An upgrade keeps the config, and with it the runtime.
  const configured = existsSync(CONFIG) ? await configuredRuntime() : undefined;
  if (configured && wanted && wanted !== configured)
    throw new Error(`Set "runtime: ${wanted}" in ${CONFIG} first.`);
  const decided = configured ?? wanted;
  const config = configured ? ['--config', CONFIG] : [];
  if (decided && !prepare(cli, decided, config)) throw cannotRun(decided);
  const runtime = decided ?? chooseRuntime(cli);
  if (!configured) {
    writeFileSync(CONFIG, `# Every key is described in ${CONFIG}.example\nruntime: ${runtime}\n`, {
      mode: 0o640,
    });
    run('chgrp', USER, CONFIG);
  }
  writeFileSync(UNIT, unit(runtime));
  return runtime;
}

/** Any mistake in the file is for `doctor` to name. */
async function configuredRuntime(): Promise<RuntimeName> {
  const { parseDocument } = await import('yaml');
  return parseDocument(readFileSync(CONFIG, 'utf8')).get('runtime') === 'docker' ? 'docker' : 'bubblewrap';
}

const hasDockerGroup = () => succeeds('getent', 'group', 'docker');

const cannotRun = (runtime: RuntimeName) =>
  new Error(`The ${runtime} runtime can't run yet. Fix what is named above, then repeat.`);

function chooseRuntime(cli: Cli): RuntimeName {
  if (hasDockerGroup()) {
    cli.note('Trying Docker. The first time, this builds the image, which takes some minutes.');
    if (prepare(cli, 'docker')) return 'docker';
    cli.note("Docker doesn't work here, so the service gets bubblewrap.");
  }
  if (!prepare(cli, 'bubblewrap')) throw cannotRun('bubblewrap');
  return 'bubblewrap';
}

/** Gives a runtime what it needs, and tells whether a trial sandbox then runs as the service's user. */
function prepare(cli: Cli, runtime: RuntimeName, config: string[] = []): boolean {
  if (runtime === 'docker') {
    installProfile(cli, shipped('conifer-desktop.apparmor'));
    // Without an image, `doctor` tries no container and only warns.
    if (!asService(runtime, ['image', 'build', '--if-missing', ...config])) return false;
  }
  return asService(runtime, ['doctor', '--runtime', runtime, ...config]);
}

function asService(runtime: RuntimeName, args: string[]): boolean {
  const groups = runtime === 'docker' && hasDockerGroup() ? ['-g', USER, '-G', 'docker'] : [];
  const command = ['-u', USER, ...groups, '--', process.execPath, script(), '--home', SERVICE_HOME, ...args];
  return spawnSync('runuser', command, { cwd: '/', stdio: ['ignore', 2, 2] }).status === 0;
}

function unit(runtime: RuntimeName | undefined): string {
  // systemd reads C-style quotes, and expands % and $.
  const command = [process.execPath, script()]
    .map((path) => JSON.stringify(path).replace(/[%$]/g, '$&$&'))
    .join(' ');
  const groups = runtime === 'docker' && hasDockerGroup() ? 'SupplementaryGroups=docker\n' : '';
  return readFileSync(shipped('conifer.service'), 'utf8')
    .replace(/^#.*\n/, '')
    .replace('/usr/bin/env conifer', () => command)
    .replace(/^User=.*\n/m, `$&${groups}`);
}
