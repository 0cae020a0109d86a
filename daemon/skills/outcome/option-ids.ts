// A list shows labels and sends ids. Only the page, or the JSON that it fetched, can say which belong together.
import { type Entry, requestsIn } from '../../browser/wire/entries.ts';
import { jsonIn } from '../../browser/wire/fields.ts';

const ID_KEY = /^(_?id|pk|key|value|code|uuid|slug|number)$/i;
const DEEPEST = 12;

const isScalar = (value: unknown) => typeof value === 'string' || typeof value === 'number';

function* pairedWith(label: string, json: unknown, depth = 0): Generator<string> {
  if (typeof json !== 'object' || json === null || depth > DEEPEST) return;
  const entries = Object.entries(json);
  const named = entries.find(([, value]) => typeof value === 'string' && value.trim() === label);
  if (named && Array.isArray(json))
    yield* json.length === 2 && named[0] === '1' && isScalar(json[0]) ? [String(json[0])] : [];
  else if (named) {
    const ids = entries.filter(([key, value]) => key !== named[0] && ID_KEY.test(key) && isScalar(value));
    yield* ids.length ? ids.map(([, id]) => String(id)) : /\d/.test(named[0]) ? [named[0]] : [];
  }
  for (const [, inner] of entries) yield* pairedWith(label, inner, depth + 1);
}

const parsed = new WeakMap<Entry, object | undefined>();

export function answerJson(request: Entry & { answer?: string }): object | undefined {
  if (request.answer !== undefined && !parsed.has(request)) parsed.set(request, jsonIn(request.answer));
  return parsed.get(request);
}

export const idsInAnswers = (label: string, entries: Entry[]): string[] =>
  requestsIn(entries).flatMap((request) => [...pairedWith(label.trim(), answerJson(request))]);
