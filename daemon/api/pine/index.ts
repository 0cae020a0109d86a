import type { Route } from '../route.ts';

export const pineRoutes: Route[] = [];
