// A request's or an answer's values, each under the name of its field.
import { isUtf8 } from 'node:buffer';
import type { Field } from '../../contract/field.ts';
import type { WireRequest } from './entries.ts';

export type { Field };

const MOST_FIELDS = 20_000;
const DEEPEST = 16;
const GRAPHQL_ARGUMENT = /(\w+)\s*:\s*("(?:[^"\\]|\\.)*"|-?\d[\d.]*|\w+)/g;

/** A form is sent in its page's encoding, and the request doesn't say which that is. */
const decode = (bytes: Buffer) =>
  isUtf8(bytes) ? bytes.toString() : new TextDecoder('windows-1252').decode(bytes);
const fromLatin1 = (text: string) => decode(Buffer.from(text, 'latin1'));
const fromPercents = (text: string) =>
  fromLatin1(text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))));

/** Undefined for a text that is no object or array. Long numbers keep their digits. */
export function jsonIn(text: string | undefined): object | undefined {
  // Some servers put a guard before it, and socket libraries a number.
  const start = /^(?:\)\]\}',?|for \(;;\);|\d{1,6})?\s*(?=[[{])/.exec(text ?? '');
  if (!text || !start) return undefined;
  const quoted = (token: string) => (token.startsWith('"') ? token : `"${token}"`);
  const source = text.slice(start[0].length);
  try {
    return JSON.parse(
      /\d{16}/.test(source)
        ? source.replace(/"(?:[^"\\]|\\.)*"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g, quoted)
        : source,
    );
  } catch {
    return undefined;
  }
}

export function leavesOf(value: unknown, name = '', into: Field[] = [], depth = 0): Field[] {
  if (into.length >= MOST_FIELDS || depth > DEEPEST) return into;
  if (typeof value === 'string') {
    into.push({ name, value });
    // Forms often carry JSON in one field.
    const inner = /^[[{]/.test(value) && jsonIn(value);
    if (inner) leavesOf(inner, name, into, depth + 1);
  } else if (value === null) into.push({ name, value: '', type: 'null' });
  else if (typeof value !== 'object')
    into.push({ name, value: String(value), type: typeof value as 'number' });
  else if (!Object.keys(value).length) into.push({ name, value: '', type: 'empty' });
  else
    for (const [key, inner] of Object.entries(value))
      leavesOf(inner, name ? `${name}.${key}` : key, into, depth + 1);
  return into;
}

function pairsIn(text: string, prefix = ''): Field[] {
  return text.split('&').flatMap((pair) => {
    const [, name = '', value = ''] = /^([^=]*)=?(.*)$/s.exec(pair.replaceAll('+', ' ')) ?? [];
    return pair ? leavesOf(fromPercents(value), prefix + fromPercents(name)) : [];
  });
}

/** A file's value is its name. */
function partsIn(body: Buffer, boundary: string): Field[] {
  return body
    .toString('latin1')
    .split(`--${boundary}`)
    .flatMap((part) => {
      const end = part.indexOf('\r\n\r\n');
      const header = (key: string) =>
        new RegExp(`; ${key}="([^"]*)"`).exec(part.slice(0, end))?.[1]?.replaceAll('%22', '"');
      const name = end > 0 ? header('name') : undefined;
      return name === undefined
        ? []
        : leavesOf(fromLatin1(header('filename') ?? part.slice(end + 4, -2)), fromLatin1(name));
    });
}

/** Values that are written into a GraphQL document, and not given as its variables. */
function argumentsIn({ name, value }: Field): Field[] {
  if (!/(^|\.)query$/.test(name) || !/^\s*(mutation|query|\{)/.test(value)) return [];
  return [...value.matchAll(GRAPHQL_ARGUMENT)].flatMap(([, key, literal = '']) =>
    leavesOf((jsonIn(`[${literal}]`) as unknown[] | undefined)?.[0] ?? literal, `${name}.${key}`),
  );
}

function bodyFields({ body, contentType = '' }: WireRequest): Field[] {
  if (!body?.length) return [];
  const boundary = /^multipart\/.*boundary="?([^";]+)/i.exec(contentType)?.[1];
  if (boundary) return partsIn(body, boundary);
  const text = decode(body);
  const json = jsonIn(text);
  if (json) return leavesOf(json).flatMap((field) => [field, ...argumentsIn(field)]);
  const isForm = /urlencoded/i.test(contentType) || /^[\w%.[\]-]+=\S*$/.test(text);
  return isForm ? pairsIn(body.toString('latin1')) : [{ name: 'body', value: text }];
}

/** All the values that a request carries: in its body, its query and its path. */
export function fieldsOf(request: WireRequest): Field[] {
  const { pathname = '', search = '' } = URL.parse(request.url) ?? {};
  const segments = pathname
    .split('/')
    .map((segment, index) => ({ name: `/${index}`, value: fromPercents(segment) }));
  return [...bodyFields(request), ...pairsIn(search.slice(1), '?'), ...segments.filter(({ value }) => value)];
}

/** Where one address serves many purposes, the field that says which is meant, such as `method=order.create`. */
export function operationOf(request: WireRequest, fields = fieldsOf(request)): string | undefined {
  const named = (name: string) => fields.find((field) => field.name === name)?.value;
  const graphql = /^\s*(?:(mutation|query|subscription)\b[^{]*)?\{\s*(?:\w+\s*:\s*)?(\w+)/.exec(
    named('query') ?? named('0.query') ?? '',
  );
  if (graphql) return `${graphql[1] ?? 'query'}=${graphql[2]}`;
  const isCall = fields.some(({ name }) => /^(params|jsonrpc)\b/.test(name));
  const keys = `operationName|action|op|cmd|do|call|_method${isCall ? '|method|params\\.method' : ''}${request.method === 'WS' ? '|type|event|0' : ''}`;
  // In a body these may be a record's own fields.
  const isTelling = new RegExp(`^(\\??(${keys})|\\?_?(r|route|controller|module|task|act|action|mode))$`);
  const telling = fields.filter(
    ({ name, value }) => isTelling.test(name) && /^[A-Za-z_][\w.:/-]{0,99}$/.test(value),
  );
  return telling.map(({ name, value }) => `${name}=${value}`).join('&') || undefined;
}

const operations = new WeakMap<WireRequest, string | undefined>();

export function operationIn(request: WireRequest): string | undefined {
  if (!operations.has(request)) operations.set(request, operationOf(request));
  return operations.get(request);
}
