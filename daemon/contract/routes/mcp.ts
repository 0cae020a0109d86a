import { sessionRoute } from './route.ts';

const path = '/v1/sessions/:session/mcp';

export const mcpRoutes = {
  post: sessionRoute({
    method: 'POST',
    path,
    needs: 'ps',
    jsonRpc: true,
    summary: "MCP over Streamable HTTP, with the session's tools; creates the session if need be",
  }),
  get: sessionRoute({
    method: 'GET',
    path,
    needs: 'ps',
    jsonRpc: true,
    summary: 'Answers 405: MCP here pushes nothing',
  }),
  delete: sessionRoute({
    method: 'DELETE',
    path,
    needs: 'ps',
    jsonRpc: true,
    summary: 'Answers 405: MCP here keeps no state',
  }),
};
