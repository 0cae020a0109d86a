import { Model } from '../agent/model.ts';
import { Status } from '../contract/status.ts';
import { formatMetrics } from './metrics.ts';
import { daemonRoute } from './route.ts';

export const statusRoutes = [
  daemonRoute({
    method: 'GET',
    path: '/status',
    needs: 'pk',
    summary: "The daemon's version and address, and the load of the host and each Computer",
    returns: Status,
    handle: async ({ daemon }) => ({
      version: daemon.version,
      url: daemon.url,
      public_url: daemon.config.public_url ?? null,
      runtime: daemon.runtime.name,
      pid: process.pid,
      agent: { model: Model.find(daemon.config.agent)?.label ?? null },
      ...(await daemon.load.read()),
    }),
  }),
  daemonRoute({
    method: 'GET',
    path: '/metrics',
    needs: 'pk',
    summary: 'The same load, for Prometheus',
    polled: true,
    produces: 'text/plain; version=0.0.4',
    handle: async ({ daemon }) => formatMetrics(await daemon.load.read()),
  }),
];
