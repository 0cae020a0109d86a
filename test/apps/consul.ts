import { join } from 'node:path';
import { freePort, prepareServer } from '../support/server-process.ts';
import { TOOLS } from '../support/tools.ts';

/** A lone Consul agent on loopback, which keeps its data in memory. Its page is at /ui/, and has no sign-in. */
export async function startConsul() {
  const { port, app, start, request } = await prepareServer('consul');
  const [gossip, server] = await Promise.all([freePort(), freePort()]);
  const settings = `disable_update_check = true
    ports { http = ${port} serf_lan = ${gossip} server = ${server} dns = -1 grpc = -1 serf_wan = -1 }`;
  const agent = 'agent -dev -node garden -bind 127.0.0.1 -client 127.0.0.1 -hcl'.split(' ');
  // It has certificates once it has made itself the leader.
  await start([join(TOOLS, 'consul/bin/consul'), ...agent, settings], '/v1/connect/ca/configuration');
  /** Calls the HTTP API. `path` follows /v1. */
  const api = (method, path, body = undefined) => request(method, `/v1${path}`, {}, body);
  return { ...app, api };
}
