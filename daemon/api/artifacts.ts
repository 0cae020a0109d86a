import type { Route } from './route.ts';

export const artifactsRoutes: Route[] = [];
