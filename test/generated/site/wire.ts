// Requests as calls, and outcomes as answers, in each transport's own form.
import { parse } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import { mainOperation, wordsOf } from './model.ts';

const fromLatin1 = (text) => unescape(text.replaceAll('+', ' '));

export async function bodyOf(t, request) {
  const bytes = await buffer(request);
  const type = request.headers['content-type'] ?? '';
  if (type.includes('urlencoded'))
    return parse(
      bytes.toString(),
      '&',
      '=',
      t.transport === 'latin1' ? { decodeURIComponent: fromLatin1 } : {},
    );
  if (!type.includes('multipart')) return bytes.length ? JSON.parse(bytes.toString()) : {};
  const parts = await new Response(bytes, { headers: { 'content-type': type } }).formData();
  const values = [...parts].map(([name, value]) => [name, value.name ?? value]);
  return { ...Object.fromEntries(values), ids: parts.getAll('ids') };
}

/** `{ operation, id, values }`, from a request that is no GET, or from a frame. */
export function callOf(t, path, body) {
  if (path === '/graphql') {
    const { id, input } = body.variables;
    return { operation: body.operationName.replace(/[A-Z].*/, ''), id, values: input };
  }
  if (path === '/rpc')
    return { operation: body.method.split('.')[1], id: body.params[0], values: body.params[1] };
  if (path === '/socket') return { operation: body.type, id: body.record, values: body.data };
  const [, id, word] = /^(?:\/v2)?(?:\/api)?\/\w+(?:\/(\d+))?(?:\/(\w+))?$/.exec(path);
  return { operation: !word || word === t.path ? mainOperation(t) : word, id, values: body };
}

/** How an outcome is told: `saved`, `failed`, or the application's kind of refusal. */
export function toldAs(t, { refused, fault }) {
  if (['errorBefore', 'errorAfter'].includes(fault) || (refused && t.refusal === 'error')) return 'failed';
  return refused && t.refusal !== 'silence' ? t.refusal : 'saved';
}

/** A result or an error in the envelope of the path's protocol. */
export function enveloped(path, body, result, message = undefined) {
  if (path === '/graphql')
    return { data: { [body.operationName]: result ?? null }, ...(message && { errors: [{ message }] }) };
  if (path === '/rpc')
    return { jsonrpc: '2.0', id: body.id, ...(message ? { error: { code: -32000, message } } : { result }) };
  return { ...(path === '/socket' && { ref: body.ref }), ...(message ? { ok: false, message } : result) };
}

/** The status and the JSON that a script gets for a write. */
export function jsonAnswer(t, path, body, outcome) {
  const told = toldAs(t, outcome);
  const words = wordsOf(t);
  const answer = (status, ...rest) => ({ status, json: enveloped(path, body, ...rest) });
  if (told === 'failed') return answer(500, undefined, 'Internal Server Error');
  if (told === 'words') return answer(200, { id: null, message: words.refused });
  if (told !== 'saved') return answer(told === 'status' ? 422 : 200, undefined, words.refused);
  if (t.refusal === 'silence') return answer(200, { ok: true });
  const sign = t.refusal === 'words' ? { message: words.saved } : { ok: true };
  return answer(200, { id: outcome.id ?? 0, ...sign, ...(t.echo && { record: outcome.record }) });
}
