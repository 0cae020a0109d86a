import type { Route } from './route.ts';

export const handoffsRoutes: Route[] = [];
