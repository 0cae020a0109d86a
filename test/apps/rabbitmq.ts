import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { unpacked } from './unpacked.ts';

/** RabbitMQ's management page on loopback, with one administrator. It takes no AMQP. */
export async function startRabbitMq({ user = 'ada', password = 'correct-Horse-battery-7' } = {}) {
  const { dir, port, app, start, request } = await prepareServer('rabbitmq');
  const [names, nodes] = [await prepareServer('epmd'), await prepareServer('erlang')];
  await Promise.all([names.app.close(), nodes.app.close()]);
  const { inside } = unpacked('rabbitmq', dir);
  const settings = [
    'listeners.tcp = none',
    'management.tcp.ip = 127.0.0.1',
    `management.tcp.port = ${port}`,
    `default_user = ${user}`,
    `default_pass = ${password}`,
  ];
  writeFileSync(join(dir, 'rabbitmq.conf'), `${settings.join('\n')}\n`);
  writeFileSync(join(dir, 'plugins'), '[rabbitmq_management].');
  const env = {
    RABBITMQ_CONFIG_FILE: join(dir, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(dir, 'plugins'),
    RABBITMQ_MNESIA_BASE: join(dir, 'data'),
    RABBITMQ_LOG_BASE: dir,
    RABBITMQ_NODENAME: 'rabbit@localhost',
    RABBITMQ_DIST_PORT: `${nodes.port}`,
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '+S 1 +sbwt none -kernel inet_dist_use_interface {127,0,0,1}',
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: `${names.port}`,
  };
  // Erlang would leave an epmd of its own behind.
  const script = 'epmd & sleep 0.5; exec /usr/lib/rabbitmq/bin/rabbitmq-server';
  await start(inside('sh', '-c', script), '/', { env });
  const authorization = `Basic ${btoa(`${user}:${password}`)}`;
  /** Calls the HTTP API. `path` follows /api. */
  const api = (method, path, body = undefined) => request(method, `/api${path}`, { authorization }, body);
  return { ...app, user, password, api };
}
