// Finds a point at which the pointer reaches an element, or says why there is none.

import type { Aim, AimOptions, Obstacle, Point } from '../../script-types.ts';
import { isCodeInput, isSliver, surfaceOf } from '../dom/code-editors.ts';
import { isDisabled, isEditor, isTextField } from '../dom/fields.ts';
import { topModal } from '../dom/modal.ts';
import { labelsOf } from '../dom/names.ts';
import { ariaRole, CONTROLS, roleOf } from '../dom/roles.ts';
import { ancestorsOf, boxesOf, elementAt, focusedElement, isVisible } from '../dom/tree.ts';
import { lineOf } from '../outline.ts';
import { nextFrame } from '../page-timing.ts';
import { identityOf, lookUp } from '../refs.ts';
import { registry } from '../shared-state.ts';
import { scrollFrom } from './scrolling.ts';
import { widgetOf } from './widget.ts';

/** Where to try in a box, as fractions of it. */
const SPOTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.25, 0.75, 0.04, 0.96].map((x) => ({ x, y })));

/** How far from the middle of the viewport to try an element, as fractions of its height. */
const SHIFTS = [0.08, 0.16, 0.24, 0.32, 0.4].flatMap((shift) => [shift, -shift]);

const SIDEWAYS_NUDGES = 12;
const FOLLOW_MS = 500;

export const notReady = (reason: string): Obstacle => ({ obstacle: 'target-not-ready', reason });
export const invalidTarget = (reason: string): Obstacle => ({ obstacle: 'invalid-field', reason });

/** The element, if the ref still means what it meant when it was shown. */
export function current(ref: string): Element | Obstacle {
  const element = lookUp(ref);
  if (!element) return { obstacle: 'stale-ref', reason: 'is no longer on the page' };
  if (!isVisible(element) || registry.byRef.get(ref)?.identity === identityOf(element)) return element;
  return { obstacle: 'stale-ref', reason: 'or its row has changed. It is now', other: lineOf(element) };
}

/** A list that can't be searched keeps only a sliver of an input, for the keys. The pointer works the box round it. */
const drawnBoxOf = (element: Element) =>
  ariaRole(element) === 'combobox' && isTextField(element) && isSliver(element)
    ? widgetOf(element)
    : undefined;

/** The elements from the hit up to the target or its label, or undefined if the hit is elsewhere. */
export function pathTo(target: Element, hit: Element | undefined): Element[] | undefined {
  const ancestors = hit ? ancestorsOf(hit) : [];
  const surface = surfaceOf(target) ?? drawnBoxOf(target) ?? target;
  const end = ancestors.findIndex(
    (element) => element === surface || (element instanceof HTMLLabelElement && element.control === target),
  );
  return end < 0 ? undefined : ancestors.slice(0, end);
}

function pointsOn(element: Element): Point[] {
  return boxesOf(element).flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    return width > 0 && height > 0
      ? SPOTS.map(({ x, y }) => ({ x: left + width * x, y: top + height * y }))
      : [];
  });
}

/** Prefers a point that no inner control takes: the middle of a row may be its Delete button. */
function reach(target: Element, surfaces: Element[]): Point | undefined {
  let shared: Point | undefined;
  for (const point of surfaces.flatMap(pointsOn)) {
    const path = pathTo(target, elementAt(point.x, point.y));
    if (!path) continue;
    const control = path.find(
      (element) => CONTROLS.has(ariaRole(element)) || roleOf(element) === 'clickable',
    );
    if (!control) return point;
    shared ??= point;
  }
  return shared;
}

export function coveredBy(hit: Element): Obstacle {
  const ancestors = ancestorsOf(hit);
  const cover = ancestors.find((element) => /dialog/.test(ariaRole(element))) ?? hit;
  const other = lineOf(cover);
  if (other.role === 'text') other.role = cover.localName;
  return { obstacle: 'target-covered', reason: 'is covered by', other };
}

function isAnimated(element: Element): boolean {
  const running = document.getAnimations().filter(({ playState }) => playState === 'running');
  const ancestors = running.length ? ancestorsOf(element) : [];
  // An endless animation, such as a pulsing button's, is not worth waiting for.
  return running.some(
    ({ effect }) =>
      effect instanceof KeyframeEffect &&
      ancestors.includes(effect.target as Element) &&
      effect.getComputedTiming().endTime !== Number.POSITIVE_INFINITY,
  );
}

/** It answers once the element has come to rest, so that the next try need not guess when. */
async function wasMoving(element: Element): Promise<boolean> {
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const end = performance.now() + FOLLOW_MS;
  let hasMoved = false;
  while (isAnimated(element) && performance.now() < end) {
    const before = place();
    await nextFrame();
    await nextFrame();
    if (place() === before) break;
    hasMoved = true;
  }
  return hasMoved;
}

function checkCapability(element: Element, need: AimOptions['need']): Obstacle | undefined {
  if (need === 'text' && element instanceof HTMLSelectElement) return invalidTarget('is a list. Use select');
  if (need === 'text' && !isTextField(element) && !isEditor(element) && !isCodeInput(element))
    return invalidTarget('takes no text. Name a text field, or click this and then use type');

  if (need === 'click' && element.matches('select option') && !isVisible(element))
    return invalidTarget('is in a native list. Use select on the list');
  if (need !== 'hover' && isDisabled(element)) return notReady('is disabled');
  if (need === 'text' && isTextField(element) && element.readOnly) return notReady('is read-only');
  return undefined;
}

/** Editors and styled lists keep the real field under their own drawing, and so does a drawn placeholder. */
function isUnderOwnOverlay(field: Element, cover: Element): boolean {
  const { width, height } = field.getBoundingClientRect();
  return (
    isCodeInput(field) ||
    (field.matches('[type=range]') && cover.contains(field)) ||
    width < 3 ||
    height < 3 ||
    getComputedStyle(field).opacity === '0' ||
    getComputedStyle(cover).cursor === 'text'
  );
}

export async function aimAt(element: Element, { need, centre }: AimOptions): Promise<Aim | Obstacle> {
  const unable = checkCapability(element, need);
  if (unable) return unable;
  const surfaces = isVisible(element) ? [element] : [];
  if (element.localName === 'input' && need !== 'text') surfaces.push(...labelsOf(element).filter(isVisible));
  const box = need === 'click' || need === 'hover' ? drawnBoxOf(element) : undefined;
  if (box) surfaces.unshift(box);
  const [surface] = surfaces;
  if (!surface) return notReady('is not visible');
  if (await wasMoving(surface)) return notReady('is still moving');

  const direct = centre ? undefined : reach(element, surfaces);
  if (direct) return { ...direct, scrolled: false };
  // A sticky bar may cover it in one place and not in another.
  for (const block of ['center', 'end', 'start'] as const) {
    surfaces.at(-1)?.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    const point = reach(element, surfaces);
    if (point) return { ...point, scrolled: true };
  }
  // Frozen columns may cover the middle of a table that scrolls sideways.
  for (const inline of ['end', 'start'] as const) {
    surface.scrollIntoView({ block: 'center', inline, behavior: 'instant' });
    for (let nudge = 0; nudge < SIDEWAYS_NUDGES; nudge++) {
      const point = reach(element, surfaces);
      if (point) return { ...point, scrolled: true };
      if (!scrollFrom(surface, inline === 'end' ? 'right' : 'left', 60)?.moved) break;
    }
  }
  // Bars at the top and the bottom may leave only a strip between them.
  for (const shift of SHIFTS) {
    surface.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    if (!scrollFrom(surface, shift < 0 ? 'up' : 'down', Math.abs(shift) * innerHeight)) break;
    const point = reach(element, surfaces);
    if (point) return { ...point, scrolled: true };
  }
  surface.scrollIntoView({ block: 'center', behavior: 'instant' });
  const [point] = surfaces.flatMap(pointsOn);
  const hit = point && elementAt(point.x, point.y);
  if (!hit) return notReady('is outside the viewport, and scrolling does not bring it in');
  if (need !== 'hover' && need !== 'click' && isUnderOwnOverlay(element, hit))
    return { ...point, scrolled: true };
  if (getComputedStyle(surface).pointerEvents === 'none') return notReady('ignores the pointer');
  // The picker or the suggestions of the field that was last filled close when it is left.
  const filled = registry.lastFilled?.deref();
  if (
    filled &&
    filled !== element &&
    filled === focusedElement() &&
    !ancestorsOf(hit).includes(topModal() as Element)
  )
    filled.blur();
  return coveredBy(hit);
}

/** Where a point of a frame's document lies in the document round it. */
export function outOfFrame(frame: Element, { x, y }: Point): Point {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = box.width / ((frame as HTMLElement).offsetWidth || 1);
  return {
    x: box.left + (frame.clientLeft + Number.parseFloat(paddingLeft) + x) * scale,
    y: box.top + (frame.clientTop + Number.parseFloat(paddingTop) + y) * scale,
  };
}
