import type { Route } from '../route.ts';
import { agentRoutesV1 } from './agent.ts';
import { authoringRoutesV1 } from './authoring.ts';
import { computerRoutes } from './computer.ts';
import { lifecycleRoutes } from './lifecycle.ts';
import { portalRoutes } from './portal.ts';
import { unsupportedRoutes } from './unsupported.ts';

/** What Pine's clients need beyond the routes that they share with Conifer's own. */
export const pineRoutes: Route[] = [
  ...portalRoutes,
  ...lifecycleRoutes,
  ...computerRoutes,
  ...agentRoutesV1,
  ...authoringRoutesV1,
  ...unsupportedRoutes,
];
