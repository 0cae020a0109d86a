import { prepareServer } from '../support/server-process.ts';
import { fromPyPi } from './python.ts';

/** Prefect's server on loopback, without its background services. It has no sign-in. */
export async function startPrefect() {
  const { bin } = fromPyPi('prefect');
  const { port, app, start, request } = await prepareServer('prefect');
  const env = {
    PREFECT_SERVER_ANALYTICS_ENABLED: 'false',
    DO_NOT_TRACK: '1',
    PREFECT_SERVER_UI_API_URL: '/api',
    PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: 'false',
  };
  const server = `server start --host 127.0.0.1 --port ${port} --no-services`;
  await start([bin('prefect'), ...server.split(' ')], '/api/health', { env });
  /** Calls the REST API. `path` follows /api. */
  const api = (method, path, body = undefined) => request(method, `/api${path}`, {}, body);
  return { ...app, api };
}
