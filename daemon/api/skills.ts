import type { Route } from './route.ts';

export const skillsRoutes: Route[] = [];
