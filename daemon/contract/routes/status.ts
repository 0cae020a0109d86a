import { Status } from '../status.ts';
import { daemonRoute } from './route.ts';

export const statusRoutes = {
  get: daemonRoute({
    method: 'GET',
    path: '/status',
    needs: 'pk',
    summary: "The daemon's version and address, and the load of the host and each Computer",
    returns: Status,
  }),
  metrics: daemonRoute({
    method: 'GET',
    path: '/metrics',
    needs: 'pk',
    summary: 'The same load, for Prometheus',
    polled: true,
    produces: 'text/plain; version=0.0.4',
  }),
};
