// The build replaces this file with the table that it computes (scripts/build.mjs), so that the SDK and the CLI
// load neither zod nor the schemas. Every other file of the SDK imports only types from the routes.
import * as subjects from '../contract/routes/index.ts';
import type { RouteDefinition } from '../contract/routes/route.ts';

/** Each route's method and path, by its name. */
export const routeTable: Record<string, [method: string, path: string]> = Object.fromEntries(
  Object.entries(subjects).flatMap(([subject, routes]) =>
    Object.entries<RouteDefinition>(routes).map(([name, { method, path }]) => [
      `${subject}.${name}`,
      [method, path],
    ]),
  ),
);
