// Acts on what a page did that its DOM doesn't show, and says so.
import { z } from 'zod';
import { hasFailed, type WireRequest } from '../../browser/wire/entries.ts';
import type { PageEvent } from '../../contract/page-events.ts';
import { parseJson } from '../../store/damage.ts';
import { maskTokens } from '../mask-tokens.ts';
import type { Operation } from '../operation.ts';
import { clip } from '../text-parts.ts';
import { savePdf } from './pdf.ts';

const MOST_OF_A_KIND = 3;
const PASSKEY_WAIT_MS = 2000;

const Event: z.ZodType<PageEvent> = z.object({
  kind: z.enum(['print', 'print-frame', 'copy', 'error', 'refused', 'passkey']),
  text: z.string(),
});

export function parseEvents(written: string[] = []): PageEvent[] {
  return written.flatMap((json) => Event.safeParse(parseJson(json)).data ?? []);
}

export function describeRequest(
  operation: Operation,
  { method, url, status, failure, done }: WireRequest,
): string {
  const { origin } = operation.style;
  const address = clip(
    maskTokens(operation.redact(url.startsWith(`${origin}/`) ? url.slice(origin.length) : url)),
    300,
  );
  return `${method} ${JSON.stringify(address)} ${status ?? failure ?? (done ? '' : 'is still open')}`.trim();
}

export async function handleEvents(operation: Operation): Promise<void> {
  const { events, notes, tabs } = operation;
  const textsOf = (kind: PageEvent['kind']) => [
    ...new Set(events.flatMap((event) => (event.kind === kind ? event.text : []))),
  ];
  const quote = (text: string, length = 300) => JSON.stringify(clip(operation.redact(text), length));

  const copied = textsOf('copy').findLast(Boolean);
  if (copied) {
    tabs.browser.copy(copied);
    notes.push(`The page copied ${quote(copied, 2000)}. Control+v pastes it in this session.`);
  }
  if (textsOf('print').length)
    notes.push(`The page asked to print, so it was saved as ${quote(await savePdf(operation))}.`);
  if (textsOf('print-frame').length)
    notes.push(
      'A frame of the page asked to print, and nothing was printed. The pdf tool saves a whole page.',
    );
  for (const what of textsOf('refused').slice(0, MOST_OF_A_KIND))
    notes.push(`The page asked for a permission, and was refused: ${quote(what)}.`);
  const { notices } = tabs.browser;
  if (textsOf('passkey').length)
    await operation.until(() => notices.any, [[notices, 'posted']], PASSKEY_WAIT_MS);
}

export function scriptErrors({ events, redact }: Operation): string[] {
  const errors = new Set(events.flatMap(({ kind, text }) => (kind === 'error' ? text : [])));
  return [...errors]
    .slice(0, MOST_OF_A_KIND)
    .map((error) => `The page's script failed: ${JSON.stringify(clip(redact(maskTokens(error)), 300))}`);
}

/** Those that the page's scripts made. A picture that is missing is no news, and a page's own status is in its outline. */
export function failedRequests(operation: Operation): string[] {
  const failed = operation.activity.made.filter(
    (request) => /^(Fetch|XHR)$/.test(request.type) && hasFailed(request),
  );
  return [
    ...new Set(failed.map((request) => `A request failed: ${describeRequest(operation, request)}`)),
  ].slice(0, MOST_OF_A_KIND);
}
