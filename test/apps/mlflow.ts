import { prepareServer } from '../support/server-process.ts';
import { fromPyPi } from './python.ts';

/** MLflow's tracking server on loopback. It has no sign-in. */
export async function startMlflow() {
  const { bin } = fromPyPi('mlflow');
  const { port, env, app, start, request } = await prepareServer('mlflow');
  Object.assign(env, {
    MLFLOW_DISABLE_TELEMETRY: 'true',
    DO_NOT_TRACK: 'true',
    MLFLOW_SERVER_ENABLE_JOB_EXECUTION: 'false',
  });
  const server = `server --backend-store-uri sqlite:///data.sqlite --host 127.0.0.1 --port ${port} --workers 1`;
  const hosts = [
    '--allowed-hosts',
    'host.internal:*,127.0.0.1:*',
    '--cors-allowed-origins',
    'http://host.internal:*',
  ];
  await start([bin('mlflow'), ...server.split(' '), ...hosts], '/health');
  /** Calls the REST API. `path` follows /api/2.0/mlflow. */
  const api = (method, path, body = undefined) => request(method, `/api/2.0/mlflow${path}`, {}, body);
  return { ...app, api };
}
