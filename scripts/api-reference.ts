// Prints docs/api.md from the OpenAPI document: npx tsx scripts/api-reference.ts > docs/api.md
import type { z } from 'zod';
import { openApiDocument } from '../daemon/api/openapi.ts';
import { routeGroups } from '../daemon/api/routes/index.ts';
import { errorTypes } from '../daemon/contract/errors.ts';

type Schema = z.core.JSONSchema.BaseSchema;

const introduction = `# API reference

Made from the OpenAPI document that the daemon serves at \`/openapi.json\`, which also has every field's type and
description.

\`…\` stands for \`/computers/{computer}\`, a Computer's name or id. The token column gives the lowest
[rank](concepts.md#tokens) that may call; \`ticket\` means a short-lived token of that route's own. \`?\` marks an
optional field. Later releases may add fields to a reply.

\`\`\`sh
curl --unix-socket ~/.conifer/conifer.sock -d '{"name": "work"}' http://conifer/computers
curl -H "Authorization: Bearer $CONIFER_TOKEN" -d '{"name": "research"}' http://127.0.0.1:7420/computers/work/sessions
\`\`\``;

function fieldsOf(schema: Schema | undefined): string {
  const choices = schema?.oneOf ?? schema?.anyOf;
  if (choices) return `one of ${choices.length} shapes`;
  const names = Object.keys(schema?.properties ?? {});
  return names.map((name) => `\`${name}${schema?.required?.includes(name) ? '' : '?'}\``).join(' ');
}

function contentOf(content: Record<string, { schema?: Schema }> = {}): string {
  const kinds = Object.entries(content).map(([type, { schema }]) =>
    type === 'application/json' ? fieldsOf(schema) : type.split(';')[0],
  );
  return kinds.filter(Boolean).join(', or ');
}

const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => '---'), ...rows].map(row).join('\n');

const { tags, paths } = openApiDocument(routeGroups, '');
const calls = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, call]) => ({ path, method, ...call })),
);

/** A long list of fields is given once, with the first route that has it. */
const firstWith = new Map<string, string>();
function once(fields: string, route: string): string {
  if (fields.split(' ').length < 6) return fields;
  if (firstWith.has(fields)) return `as ${firstWith.get(fields)}`;
  firstWith.set(fields, route);
  return fields;
}

const sections = tags.map(({ name }) => {
  const rows = calls
    .filter((call) => call.tags.includes(name))
    .map((call) => {
      const query = call.parameters.filter((parameter) => parameter.in === 'query');
      const [success] = Object.values(call.responses);
      const takes = [
        query.length
          ? `query ${query.map(({ name, required }) => `\`${name}${required ? '' : '?'}\``).join(' ')}`
          : '',
        contentOf(call.requestBody?.content),
      ];
      const route = `\`${call.method.toUpperCase()} ${call.path.replace(/^\/computers\/{computer}(?=\/)/, '…')}\``;
      return [
        route,
        call['x-needs'],
        call.summary,
        once(takes.filter(Boolean).join('; '), route),
        101 in call.responses ? 'WebSocket' : once(contentOf(success?.content), route),
      ];
    });
  return `## ${name}\n\n${table(['Route', 'Token', 'Does', 'Takes', 'Gives'], rows)}`;
});

const byStatus = new Map<number, string[]>();
for (const [slug, [status, retryable]] of Object.entries<readonly [number, boolean?]>(errorTypes)) {
  byStatus.set(status, [...(byStatus.get(status) ?? []), `\`${slug}\`${retryable ? ' R' : ''}`]);
}
const errors = `## Errors

An error is \`application/problem+json\` with \`type\` (\`/errors/<slug>\`), \`title\`, \`status\`, \`detail\`, \`retryable\` and
\`request_id\`. \`detail\` says what to do next. R marks what is retryable.

${table(
  ['Status', 'Slugs'],
  [...byStatus].sort(([a], [b]) => a - b).map(([status, slugs]) => [String(status), slugs.join(', ')]),
)}`;

console.log([introduction, ...sections, errors].join('\n\n'));
