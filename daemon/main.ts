import { execFile } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { type Logger, pino } from 'pino';
import manifest from '../package.json' with { type: 'json' };
import { type AuditEntry, AuditLog } from './access/audit-log.ts';
import { Tokens } from './access/tokens.ts';
import { listen } from './api/listeners.ts';
import { withLink } from './api/routes/sign-in-links.ts';
import { createServer } from './api/server.ts';
import { Computers } from './computer/computers.ts';
import { LoadMeter } from './computer/load-meter.ts';
import { type Config, ListenAddress } from './contract/config/index.ts';
import { socketPath } from './contract/home.ts';
import { Runs } from './runs/runs.ts';
import { createRuntime } from './runtime/index.ts';
import { loadConfig } from './store/config-file.ts';
import { DamageLog } from './store/damage.ts';
import { openHome } from './store/open-home.ts';
import { KeyFile } from './vault/key-file.ts';

export interface ServeOptions {
  home: string;
  config?: string;
  listen?: string;
  runtime?: Config['runtime'];
}

/** SIGHUP comes when the terminal of `conifer serve &` closes. */
const ENDING_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'];

/** Runs the daemon until a signal ends it. */
export async function serve(options: ServeOptions): Promise<void> {
  const { home } = options;
  // Listeners grow with sessions, viewers and rows. Node.js would take the eleventh for a leak.
  setMaxListeners(1000);
  const config = configure(options);
  const log = createLog(config);
  const told = Promise.race(ENDING_SIGNALS.map((signal) => once(process, signal)));

  process.umask(0o077);
  const damage = new DamageLog(home, log);
  const { store, unlock } = await openHome(home, damage);
  // A copy of a home may have lost its modes.
  chmodSync(join(home, 'computers'), 0o700);
  const auditLog = new AuditLog(home, log);
  // `computers` now guards all below it, where sandboxes must be able to read what is mounted.
  process.umask(0o022);
  const runtime = await createRuntime({ home, installationId: store.installationId, config, log });
  await runtime.sweep();

  const services = {
    home,
    config,
    log,
    store,
    damage,
    vaultKey: new KeyFile(home, config.vault_key_file),
    runtime,
    tokens: new Tokens(store.tokens),
    audit: (entry: AuditEntry) => auditLog.write(entry),
    version: manifest.version,
    url: '',
    publicUrl: '',
  };
  const computers = new Computers(services);
  const runs = new Runs(computers, (computer, signIn) => withLink(services, computer, signIn));
  const app = await createServer(
    Object.assign(services, { computers, runs, load: new LoadMeter(home, computers) }),
  );
  await computers.restore();
  runs.resume();
  try {
    const { connections } = config.limits;
    const listeners = await listen(app, {
      address: config.listen,
      socketPath: socketPath(home),
      connections,
    });
    services.url = listeners.url;
    services.publicUrl = config.public_url ?? listeners.url;
    log.info({ url: listeners.url, home, runtime: runtime.name, version: manifest.version }, 'ready');
    if (process.env.NOTIFY_SOCKET) tellSystemd(log);

    await told;
    log.info('shutting down');
    // A second signal must not cut the saving short.
    for (const signal of ENDING_SIGNALS) process.on(signal, () => log.info('still saving'));
    await runs.drain();
    await computers.shutDown();
    await listeners.close();
  } finally {
    await computers.shutDown();
    runs.close();
    auditLog.close();
    store.close();
    unlock();
  }
  log.info('stopped');
  process.exit(0);
}

function configure({ home, config: file, listen: address, runtime }: ServeOptions): Config {
  const config = loadConfig(home, file);
  const checked = ListenAddress.safeParse(address ?? config.listen);
  if (!checked.success) throw new Error(`--listen: ${checked.error.issues[0]?.message}`);
  return { ...config, listen: checked.data, runtime: runtime ?? config.runtime };
}

/** Node has no datagram unix sockets, so systemd's own tool carries the notice. */
function tellSystemd(log: Logger): void {
  execFile('systemd-notify', ['--ready'], (err) => err && log.error({ err }, 'systemd could not be told'));
}

function createLog({ log_level: level }: Config): Logger {
  const destination = pino.destination({ dest: 2, sync: true });
  // A log on a full disk must not end the daemon.
  destination.on('error', () => {});
  const log = pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
    },
    destination,
  );
  // One session's stray failure is no reason to end everyone's.
  process.on('unhandledRejection', (err) => log.error({ err }, 'a failure went unhandled'));
  return log;
}
