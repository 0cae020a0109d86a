import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import type { Route } from './handlers.ts';

type Groups = Record<string, Route[]>;

const problem = {
  type: 'object',
  description: 'RFC 9457. `detail` says what to do next.',
  required: ['type', 'title', 'status', 'detail', 'retryable', 'request_id'],
  properties: {
    type: { type: 'string', examples: ['/errors/session-not-found'] },
    title: { type: 'string' },
    status: { type: 'integer' },
    detail: { type: 'string' },
    retryable: { type: 'boolean' },
    request_id: { type: 'string' },
  },
};

const jsonRpcError = {
  'application/json': { schema: { type: 'object', required: ['jsonrpc', 'error'] } },
};

/** Generators leave out a route whose bytes have no schema. */
const bytes = { schema: { type: 'string', format: 'binary' } };

export function openApiDocument(groups: Groups, version: string) {
  const paths: Record<string, Record<string, ReturnType<typeof operation>>> = {};
  for (const [tag, routes] of Object.entries(groups)) {
    for (const route of routes) {
      const path = route.path.replace(/:(\w+)/g, '{$1}').replace('*', '{path}');
      paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(route, path, tag) };
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Conifer', version },
    tags: Object.keys(groups).map((name) => ({ name })),
    paths,
    components: {
      schemas: { Problem: problem },
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'A pk_, ct_ or ps_ token' } },
    },
  };
}

function operation(route: Route, path: string, tag: string) {
  const query = route.query && jsonSchema(route.query, 'input');
  const returns = route.returns && { 'application/json': { schema: jsonSchema(route.returns, 'output') } };
  const produces = route.events ? 'text/event-stream' : route.produces;
  const content = produces
    ? { ...returns, [produces]: produces.startsWith('text/') ? { schema: { type: 'string' } } : bytes }
    : returns;
  const body = route.body && { 'application/json': { schema: jsonSchema(route.body, 'input') } };
  const accepted = route.upload ? { 'application/octet-stream': bytes } : body;
  const named = path.replace(/\/$/, '/index');
  const status = route.websocket ? 101 : (route.status ?? (content ? 200 : '2XX'));
  return {
    operationId: `${route.method.toLowerCase()}${named.replace(/\W+(\w?)/g, (_, first) => first.toUpperCase())}`,
    tags: [tag],
    summary: route.summary,
    'x-needs': route.needs,
    security: route.needs === 'none' ? [] : [{ token: [] }],
    parameters: [
      ...[...path.matchAll(/{(\w+)}/g)].map(([, name]) => ({
        name,
        in: 'path',
        required: true,
        schema: { type: 'string' },
      })),
      ...Object.entries(query?.properties ?? {}).map(([name, schema]) => ({
        name,
        in: 'query',
        required: query?.required?.includes(name) ?? false,
        schema,
      })),
    ],
    requestBody: accepted && { content: accepted },
    responses: {
      [status]: { description: STATUS_CODES[status] ?? 'Success', content },
      default: {
        description: 'An error',
        content: {
          'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } },
          ...(route.jsonRpc && jsonRpcError),
        },
      },
    },
  };
}

function jsonSchema(schema: z.ZodType, io: 'input' | 'output') {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ jsonSchema: part }) {
      // Replies may gain fields, and every integer has these bounds.
      if (io === 'output' && part.additionalProperties === false) delete part.additionalProperties;
      if (part.minimum === Number.MIN_SAFE_INTEGER) delete part.minimum;
      if (part.maximum === Number.MAX_SAFE_INTEGER) delete part.maximum;
    },
  });
  return rest as z.core.JSONSchema.BaseSchema;
}
