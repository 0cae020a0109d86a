import { Model } from '../../agent/model.ts';
import { statusRoutes } from '../../contract/routes/status.ts';
import { implement } from '../handlers.ts';
import { formatMetrics } from '../metrics.ts';

export const statusHandlers = implement(statusRoutes, {
  get: async ({ daemon }) => ({
    version: daemon.version,
    url: daemon.url,
    public_url: daemon.config.public_url ?? null,
    runtime: daemon.runtime.name,
    pid: process.pid,
    agent: { model: Model.find(daemon.config.agent)?.label ?? null },
    ...(await daemon.load.read()),
    damage: daemon.damage.list(),
  }),
  metrics: async ({ daemon }) => formatMetrics(await daemon.load.read()),
});
