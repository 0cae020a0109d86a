// Runs applications until it is interrupted. scripts/apps has installed them.
import { APPS } from './index.ts';

const running = [];
const stop = (status) => Promise.all(running.map((app) => app.close())).then(() => process.exit(status));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop(0));

try {
  for (const name of process.argv.slice(2)) {
    const app = await APPS[name]();
    running.push(app);
    const { user, password, token, files } = app;
    const url = app.names?.map(app.url) ?? app.url();
    console.log(JSON.stringify({ name, port: app.port, url, user, password, token, files }));
  }
  const ports = running.map(({ port }) => port).join(', ');
  console.error(
    `Give Conifer "network: { host_ports: [${ports}] }". Ctrl-C stops them and deletes their data.`,
  );
} catch (error) {
  console.error(error.message);
  await stop(1);
}
