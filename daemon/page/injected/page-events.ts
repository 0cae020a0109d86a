import { PAGE_EVENT } from '../../contract/page-events.ts';

const KEPT = 20;
const LONGEST = 1_000_000;

let heard: string[] = [];

function hear(event: Event): void {
  const { detail } = event as CustomEvent;
  if (
    typeof detail === 'string' &&
    detail.length <= LONGEST &&
    heard.length < KEPT &&
    !heard.includes(detail)
  )
    heard.push(detail);
}

/** Forgets what came before an action. `document.open()` removes listeners, so this adds ours again. */
export function listenForEvents(): void {
  heard = [];
  addEventListener(PAGE_EVENT, hear);
}

/** Each is the JSON of a `PageEvent`, unless the page has forged it. */
export function takeEvents(): string[] {
  return heard.splice(0);
}
