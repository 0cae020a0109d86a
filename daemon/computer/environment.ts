import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import type { BrowserSettings } from '../browser/settings.ts';
import { proxyFilter } from '../runtime/firewall.ts';
import { ProxyRelay } from '../runtime/proxy/relay.ts';
import { Upstream } from '../runtime/proxy/upstream.ts';
import type { Mount, Network } from '../runtime/runtime.ts';
import type { Layout } from './layout.ts';
import type { Services } from './services.ts';
import type { SettingsStore } from './settings-store.ts';

const HOST_BUNDLE = '/etc/ssl/certs/ca-certificates.crt';
const CA_MOUNT = '/run/conifer-ca';
const CA_VARIABLES = [
  'SSL_CERT_FILE',
  'CURL_CA_BUNDLE',
  'REQUESTS_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'NODE_EXTRA_CA_CERTS',
];

/** What the config and a Computer's settings come to, for one run of it. */
export interface Environment {
  network: Network;
  browser: BrowserSettings;
  shell: { env: Record<string, string>; mounts: Mount[] };
  /** Whoever prepared the environment closes it. */
  relay?: ProxyRelay;
}

export async function prepareEnvironment(computer: {
  name: string;
  layout: Layout;
  services: Services;
  settings: SettingsStore;
}): Promise<Environment> {
  const { config, runtime } = computer.services;
  const settings = computer.settings.read();
  const network: Network = { ...config.network, ...config.computers[computer.name]?.network };
  const browser: BrowserSettings = { ...config.browser, ...settings };
  const shell = await trustInShells(join(computer.layout.run, 'ca'), settings.certificates);
  if (browser.time_zone) shell.env.TZ = browser.time_zone;

  // The config's proxy is the browser's alone, and needs the relay only for its password.
  const address = computer.settings.proxy() ?? (browser.proxy?.includes('@') ? browser.proxy : undefined);
  if (!address) return { network, browser, shell };
  const relay = await ProxyRelay.start({
    upstream: new Upstream(address, settings.certificates),
    allows: proxyFilter(network),
    uids: [process.getuid?.() ?? -1, runtime.owner.uid],
  });
  const proxy = `http://host.internal:${relay.port}`;
  const hostPortsOnly = settings.proxy !== undefined;
  if (hostPortsOnly) Object.assign(shell.env, proxyVariables(proxy));
  const host_ports = hostPortsOnly ? [relay.port] : [...network.host_ports, relay.port];
  return { network: { ...network, host_ports, hostPortsOnly }, browser: { ...browser, proxy }, shell, relay };
}

function proxyVariables(proxy: string): Record<string, string> {
  const values = { http_proxy: proxy, https_proxy: proxy, no_proxy: 'localhost,127.0.0.1,::1' };
  const upper = Object.entries(values).map(([name, value]) => [name.toUpperCase(), value]);
  return { ...values, ...Object.fromEntries(upper), NODE_USE_ENV_PROXY: '1' };
}

/** These variables replace a program's CAs, so their file holds the usual ones too. */
async function trustInShells(dir: string, certificates: string[] = []): Promise<Environment['shell']> {
  if (!certificates.length) return { env: {}, mounts: [] };
  const usual = existsSync(HOST_BUNDLE) ? [await readFile(HOST_BUNDLE, 'utf8')] : rootCertificates;
  await mkdir(dir, { recursive: true });
  await writeFile(join(dir, 'bundle.crt'), [...usual, ...certificates].join('\n'));
  return {
    env: Object.fromEntries(CA_VARIABLES.map((name) => [name, `${CA_MOUNT}/bundle.crt`])),
    mounts: [{ source: dir, target: CA_MOUNT, readOnly: true }],
  };
}
