// A held request, as a person is shown it.
import type { WireRequest } from '../../browser/wire/entries.ts';
import { fieldsOf } from '../../browser/wire/fields.ts';
import type { Approval } from '../../contract/changes.ts';
import { maskTokens } from '../../page/mask-tokens.ts';
import { clip } from '../../page/text-parts.ts';

const MOST_FIELDS = 100;
const SENSITIVE =
  /pass(w|ph|c|$)|pwd|secret|token|[cx]srf|nonce|api.?key|credential|otp|(^|[^a-z])pin($|[^a-z])|card.?n|cv[vc]/i;

function deedOf({ method, type }: WireRequest): string {
  if (method === 'DELETE') return 'Delete something on';
  if (method === 'PUT' || method === 'PATCH') return 'Change something on';
  if (method === 'WS') return 'Send a message that may change something on';
  return type === 'Document' ? 'Send a form to' : 'Send data that may change something on';
}

/** Without `redact`, its secrets are not known, and no field is shown. */
export function describeRequest(
  request: WireRequest,
  { after, why, redact }: { after?: string; why: string; redact?(text: string): string },
): Pick<Approval, 'summary' | 'request' | 'fields'> {
  const { host, origin, pathname } = new URL(request.url);
  const shown = (text: string, length: number) => clip(maskTokens(redact?.(text) ?? text), length);
  const all = redact ? fieldsOf(request).filter(({ name }) => !name.startsWith('/')) : [];
  const fields = all.slice(0, MOST_FIELDS).map(({ name, value }) => ({
    name: shown(name, 100),
    value: value && SENSITIVE.test(name) ? '[hidden]' : shown(value, 1000),
  }));
  if (all.length > fields.length)
    fields.push({ name: 'Not shown', value: `${all.length - fields.length} more fields` });
  if (request.hasFile) fields.push({ name: 'Not shown', value: 'the content of a file' });
  return {
    summary: `${deedOf(request)} ${host}${after ? `, after ${shown(after, 200)}` : ''}. ${why}`,
    request: { method: request.method, url: shown(origin + pathname, 500) },
    fields,
  };
}
