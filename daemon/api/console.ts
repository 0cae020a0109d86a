import { consoleLinkRoutes } from './console/links.ts';
import { overviewRoutes } from './console/overview.ts';
import { pageRoutes } from './console/pages.ts';
import { passRoutes } from './console/passes.ts';
import { signInRoutes } from './console/sign-ins.ts';

export const consoleRoutes = [
  ...signInRoutes,
  ...passRoutes,
  ...consoleLinkRoutes,
  ...overviewRoutes,
  ...pageRoutes,
];
