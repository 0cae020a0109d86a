// The page can change between aiming and pressing. The guard checks each press as it arrives.

import type { Delivery } from '../../script-types.ts';
import { elementAt, shadowOf } from '../dom/tree.ts';
import { pathTo } from './actionability.ts';

const EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
/** If the daemon never asks, a person's clicks must not stay blocked. */
const LIFETIME_MS = 5000;

let guard: { missed?: boolean; sees: boolean; end: AbortController } | undefined;

/** Swallows the coming click unless `stillValid` holds and the click begins on the target. */
export function arm(target: Element | undefined, stillValid: () => boolean): void {
  disarm();
  const armed: NonNullable<typeof guard> = {
    sees: !!target && seesEventsOn(target),
    end: new AbortController(),
  };
  guard = armed;
  const check = (event: Event) => {
    if (!event.isTrusted) return;
    const { clientX, clientY } = event as MouseEvent;
    // The pointer's arrival can change the layout, so the event's own word counts, except in a shadow tree.
    const [origin] = event.composedPath();
    const hit = origin instanceof Element && !shadowOf(origin) ? origin : elementAt(clientX, clientY);
    armed.missed ??= !(target && pathTo(target, hit) && stillValid());
    if (!armed.missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of EVENTS) addEventListener(type, check, { capture: true, signal: armed.end.signal });
  const expiry = setTimeout(() => armed.end.abort(), LIFETIME_MS);
  armed.end.signal.addEventListener('abort', () => clearTimeout(expiry));
}

/** What an embedded document gets never comes here, and neither does anything where scripts are forbidden. */
function seesEventsOn(target: Element): boolean {
  const EMBEDDED = 'iframe, frame, object, embed, video, audio';
  return (
    !target.matches(EMBEDDED) && !target.querySelector(EMBEDDED) && !matchMedia('(scripting: none)').matches
  );
}

export function disarm(): Delivery {
  const { missed, sees, end } = guard ?? {};
  const watched = sees && !end?.signal.aborted;
  end?.abort();
  guard = undefined;
  if (missed !== undefined) return missed ? 'blocked' : 'delivered';
  return watched ? 'none' : 'unknown';
}
