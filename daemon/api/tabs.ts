import type { Route } from './route.ts';

export const tabsRoutes: Route[] = [];
