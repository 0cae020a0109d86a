import { once } from 'node:events';
import { createServer } from 'node:http';
import { CLI, startDaemon } from '../support/daemon.ts';
import { serveApplication } from './site/server.ts';

async function listen() {
  const server = createServer({ keepAliveTimeout: 60_000 });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, url: `http://host.internal:${server.address().port}` };
}

/**
 * One daemon and one Computer for many applications. Up to `sites` of them get an origin of their own, so that nothing
 * learned of one serves another; after that the origin that has been free longest is used again.
 */
export async function openStage({ bin = CLI, sites = 32 } = {}) {
  const origins = await Promise.all(Array.from({ length: sites * 2 }, listen));
  const network = { host_ports: origins.map(({ server }) => server.address().port) };
  const log_level = process.env.CONIFER_TEST_LOG ? 'debug' : 'info';
  const daemon = await startDaemon({ bin, config: { network, log_level, runs: { pictures: false } } });
  const free = [...origins];
  let count = 0;
  const close = async () => {
    await daemon.close();
    for (const { server } of origins) server.close().closeAllConnections();
  };
  const computer = await daemon.conifer.computers.create({ name: 'work' }).catch(async (error) => {
    await close();
    throw error;
  });
  return {
    daemon,
    computer,
    close,
    serve(traits, data) {
      const pair = free.splice(0, 2);
      const site = serveApplication(traits, data, ...pair);
      return {
        ...site,
        number: ++count,
        close() {
          site.close();
          free.push(...pair);
        },
      };
    },
  };
}
