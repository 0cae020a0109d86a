import { daemonRoute } from './route.ts';

export const openApiRoutes = {
  get: daemonRoute({
    method: 'GET',
    path: '/openapi.json',
    needs: 'none',
    summary: 'This API, as OpenAPI 3.1',
  }),
};
