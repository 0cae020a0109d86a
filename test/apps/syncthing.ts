import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { unpacked } from './unpacked.ts';

const OFF =
  'globalAnnounceEnabled localAnnounceEnabled relaysEnabled natEnabled startBrowser crashReportingEnabled';

/** Syncthing's page on loopback. It listens for no device, and looks for none. */
export async function startSyncthing({ token = randomUUID() } = {}) {
  const { dir, port, app, start, request } = await prepareServer('syncthing');
  const { root } = unpacked('syncthing', dir);
  writeFileSync(
    join(dir, 'config.xml'),
    `<configuration version="36">
      <gui enabled="true"><address>127.0.0.1:${port}</address><apikey>${token}</apikey>
        <insecureSkipHostcheck>true</insecureSkipHostcheck></gui>
      <options>${OFF.split(' ')
        .map((key) => `<${key}>false</${key}>`)
        .join('')}
        <listenAddress></listenAddress><urAccepted>-1</urAccepted><autoUpgradeIntervalH>0</autoUpgradeIntervalH>
        <stunKeepaliveStartS>0</stunKeepaliveStartS></options>
    </configuration>`,
  );
  // Its monitor would start it in another process group, which outlives a kill.
  const env = { STMONITORED: '1' };
  await start([join(root, 'usr/bin/syncthing'), 'serve', '--home', dir, '--no-upgrade'], '/', { env });
  /** Calls the REST API. `path` follows /rest. */
  const api = (method, path, body = undefined) =>
    request(method, `/rest${path}`, { 'x-api-key': token }, body);
  return { ...app, token, api };
}
