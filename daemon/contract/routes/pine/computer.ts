import { Snapshot } from '../../pine.ts';
import { computerRoute } from '../route.ts';

export const pineComputerRoutes = {
  capture: computerRoute({
    method: 'POST',
    path: '/v1/coord/capture',
    needs: 'ct',
    summary: 'Return once every cookie set so far is on disk',
  }),
  state: computerRoute({
    method: 'GET',
    path: '/state',
    needs: 'ct',
    summary: "Describe the Computer's latest capture",
    returns: Snapshot,
  }),
  capabilities: computerRoute({
    method: 'GET',
    path: '/v1/capabilities',
    needs: 'ct',
    summary: "List the Computer's agent protocols, features and limits",
  }),
};
