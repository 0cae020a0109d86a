import type { Route } from '../handlers.ts';
import { pineAgentHandlers } from './agent.ts';
import { pineAuthoringHandlers } from './authoring.ts';
import { pineComputerHandlers } from './computer.ts';
import { pineLifecycleHandlers } from './lifecycle.ts';
import { pinePortalHandlers } from './portal.ts';
import { unsupportedHandlers } from './unsupported.ts';

/** What Pine's clients need beyond the routes that they share with Conifer's own. */
export const pineHandlers: Route[] = [
  ...pinePortalHandlers,
  ...pineLifecycleHandlers,
  ...pineComputerHandlers,
  ...pineAgentHandlers,
  ...pineAuthoringHandlers,
  ...unsupportedHandlers,
];
