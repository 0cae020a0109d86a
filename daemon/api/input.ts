import { z } from 'zod';
import { ConiferError, messageOf } from '../contract/errors.ts';
import { describeIssues } from '../contract/issues.ts';

/** Far more than any body needs, and far less than overflows the stack of whatever walks it. */
const MAX_DEPTH = 64;

export function parseJson(body: Buffer): unknown {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(body);
    const value = text.trim() ? JSON.parse(text) : undefined;
    if (isDeeper(value, MAX_DEPTH)) throw new Error(`it nests more than ${MAX_DEPTH} levels`);
    return value;
  } catch (error) {
    throw new ConiferError(
      'malformed-json',
      `The body can't be read as JSON (${messageOf(error)}). Send a JSON object.`,
    );
  }
}

export function checkInput(schema: z.ZodType | undefined, value: unknown, part: 'query' | 'body'): unknown {
  if (!schema) return undefined;
  const refuse = (mistake: string) =>
    new ConiferError('invalid-field', `${mistake}. Correct the request's ${part}.`);
  const misspelt = schema instanceof z.ZodObject && isObject(value) && misspelling(schema.shape, value);
  if (misspelt) throw refuse(misspelt);
  const result = schema.safeParse(value);
  if (!result.success) throw refuse(describeIssues(result.error));
  return result.data;
}

/**
 * Unknown fields are ignored, since newer clients send some. But to ignore `allowedSites` or `Blind`
 * would leave out a restriction that the caller relies on.
 */
function misspelling(shape: object, value: object): string | undefined {
  const plain = (name: string) => name.toLowerCase().replace(/[_-]/g, '');
  const unknown = Object.keys(value).filter((name) => !Object.hasOwn(shape, name));
  if (!unknown.length) return undefined;
  const fields = new Map(Object.keys(shape).map((field) => [plain(field), field]));
  const near = unknown.find((name) => fields.has(plain(name)));
  return near && `${near}: the field is written ${fields.get(plain(near))}`;
}

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

function isDeeper(value: unknown, levels: number): boolean {
  return isObject(value) && (levels === 0 || Object.values(value).some((part) => isDeeper(part, levels - 1)));
}
