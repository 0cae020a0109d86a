import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { stringify } from 'yaml';
import { removeTree } from '../../daemon/files/remove-tree.ts';
import { connect } from '../../daemon/sdk/index.ts';

export const CLI = resolve(import.meta.dirname, '../../dist/cli.cjs');
export const RUNTIME = process.env.CONIFER_TEST_RUNTIME ?? 'bubblewrap';

// A developer's own daemon and model keys must stay out of tests.
const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(CONIFER_(?!TEST)|ANTHROPIC_|OPENAI_|GEMINI_|OLLAMA_)/.test(name),
  ),
);

/** Runs the `conifer` command. It resolves whatever the exit code. */
export function runCli(args, { input = '', env = {}, cwd = undefined } = {}) {
  return new Promise((done) => {
    const options = { env: { ...cleanEnv, ...env }, cwd, maxBuffer: 2 ** 28 };
    const child = execFile(process.execPath, [CLI, ...args], options, (_error, stdout, stderr) =>
      done({ code: child.exitCode, stdout, stderr }),
    );
    // A command that reads no input may have ended by now.
    child.stdin.on('error', () => {}).end(input);
  });
}

/**
 * Starts a real daemon on a home of its own. Set CONIFER_TEST_LOG=1 to see its log.
 * @example
 * const daemon = await startDaemon({ config: { network: { host_ports: [site.port] } } });
 * afterAll(() => daemon.close());
 * const computer = await daemon.conifer.computers.create({ name: 'work' });
 */
export async function startDaemon({
  config = {},
  env = {},
  bin = CLI,
  home = mkdtempSync(join(tmpdir(), 'conifer-test-')),
} = {}) {
  const daemon = {
    home,
    vaultKeyFile: `${home}-config/conifer/vault.key`,
    /** The SDK, over the unix socket. */
    conifer: connect({ home, token: '' }),
    url: '',
    /** A pk_ token. */
    key: '',
    /** Everything that it has logged. */
    log: '',
    process: undefined,
    exited: undefined,

    /** Starts it again after `stop`, with `changes` laid over its config. */
    async start(changes = {}) {
      const defaults = { runtime: RUNTIME, log_level: 'debug' };
      writeFileSync(join(home, 'conifer.yaml'), stringify({ ...defaults, ...config, ...changes }));
      const args = [bin, 'serve', '--home', home, '--listen', '127.0.0.1:0'];
      const child = spawn(process.execPath, args, {
        env: { ...cleanEnv, XDG_CONFIG_HOME: `${home}-config`, ...env },
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      daemon.process = child;
      daemon.exited = once(child, 'exit');
      daemon.url = await new Promise((ready, fail) => {
        child.once('close', () => fail(new Error(`The daemon did not start:\n${daemon.log}`)));
        createInterface({ input: child.stderr }).on('line', (line) => {
          daemon.log += `${line}\n`;
          if (process.env.CONIFER_TEST_LOG) process.stderr.write(`${line}\n`);
          if (line.includes('"msg":"ready"')) ready(JSON.parse(line).url);
        });
      });
    },

    /** Sends a signal and resolves with the exit code. */
    async stop(signal = 'SIGTERM') {
      daemon.process.kill(signal);
      return (await daemon.exited)[0];
    },

    async close() {
      await daemon.stop();
      await Promise.all([removeTree(home), removeTree(`${home}-config`)]);
    },

    /** One request over TCP, with the project key unless `token` is given (`null` for none). */
    async request(
      method,
      path,
      { token = daemon.key, json = undefined, body = undefined, headers = {} } = {},
    ) {
      const response = await fetch(daemon.url + path, {
        method,
        body: json === undefined ? body : JSON.stringify(json),
        headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      });
      const text = await response.text();
      const isJson = response.headers.get('content-type')?.includes('json');
      return {
        status: response.status,
        headers: response.headers,
        text,
        json: isJson ? JSON.parse(text) : undefined,
      };
    },

    cli: (args, options = {}) => runCli(['--home', home, ...args], options),
  };
  await daemon.start();
  daemon.key = (await daemon.conifer.keys.create({ name: 'tests' })).token;
  return daemon;
}
