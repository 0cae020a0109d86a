import { TIMERS_EVENT, type TimerKind } from '../../contract/page-events.ts';

import { registry } from './shared-state.ts';

const LOAD_GRACE_MS = 3000;
const STYLES_WAIT_MS = 1800;
/** Transitions of these decide whether content is shown at all. */
const REVEALING = /^(visibility|display|height|max-height|grid-template-rows)$/;
const LONGEST_REVEAL_MS = 600;
/** A busy machine draws late. A hidden tab, and a frame that is out of view, may not draw at all. */
const FRAME_WAIT_MS = { drawn: 1000, unsure: 100 };

/** Handles count up across worlds, so a gap between two of ours shows that the page asked for a frame. */
let lastHandle: number | undefined;

/** In a sandboxed document no timer or listener fires, not even ours. Promises still settle. */
const scriptsForbidden = () => matchMedia('(scripting: none)').matches;

async function frameByPromise(): Promise<void> {
  const animation = new Animation(new KeyframeEffect(null, null, 1));
  animation.play();
  await animation.finished;
}

export function nextFrame(): Promise<void> {
  if (scriptsForbidden()) return frameByPromise();
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, window === top && !document.hidden ? FRAME_WAIT_MS.drawn : FRAME_WAIT_MS.unsure);
  });
}

/** Whether the page has asked for an animation frame since this was last called. */
export function wantsFrame(): boolean {
  const before = lastHandle;
  lastHandle = requestAnimationFrame(() => {});
  cancelAnimationFrame(lastHandle);
  return lastHandle - 1 !== before;
}

export const hasTimer = (detail: TimerKind): boolean =>
  !dispatchEvent(new CustomEvent(TIMERS_EVENT, { cancelable: true, detail }));

/** Whether a brief timer of the page's is still to fire. Those that are due run first, since they may set the next. */
export async function hasShortTimer(kind: TimerKind = 'short'): Promise<boolean> {
  if (scriptsForbidden()) return false;
  // One that falls due during the wait has not fired yet.
  const had = hasTimer(kind);
  await new Promise((resolve) => setTimeout(resolve));
  return had || hasTimer(kind);
}

/** Lets the page do what input made it queue: its tasks, and its next frame if it has work there. */
export async function catchUp(): Promise<void> {
  if (scriptsForbidden()) return frameByPromise();
  await new Promise((resolve) => setTimeout(resolve));
  if (wantsFrame()) await nextFrame();
}

/** Until its style sheets have come, a new page is not drawn, and all that they hide passes for visible. */
export async function stylesLoaded(): Promise<void> {
  const [response] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const isPending = () =>
    document.readyState !== 'complete' &&
    performance.now() - (response?.responseStart ?? 0) < STYLES_WAIT_MS &&
    [...document.querySelectorAll<HTMLLinkElement>('link[rel=stylesheet][href]')].some(({ sheet }) => !sheet);
  while (isPending()) await nextFrame();
}

/** Waits for menus and panels that are opening or closing. */
export async function transitionsDone(): Promise<void> {
  if (scriptsForbidden()) return;
  const revealing = document
    .getAnimations()
    .filter((each) => each instanceof CSSTransition && REVEALING.test(each.transitionProperty))
    .filter(({ effect }) => Number(effect?.getComputedTiming().endTime) <= LONGEST_REVEAL_MS);
  if (!revealing.length) return;
  // One that the page pauses never ends.
  const timeUp = new Promise((resolve) => setTimeout(resolve, LONGEST_REVEAL_MS));
  await Promise.race([Promise.allSettled(revealing.map(({ finished }) => finished)), timeUp]);
  await catchUp();
}

/** Whether scripts that wire up the page's controls may still be on their way. */
export function isStarting(): boolean {
  if (document.readyState === 'complete' || registry.started === document || scriptsForbidden()) return false;
  const [timing] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return performance.now() < (timing?.domInteractive || timing?.responseStart || 0) + LOAD_GRACE_MS;
}

/** Takes the page for loaded, if its scripts have run and no control is without a size for lack of its picture. */
export function startWithoutPictures(): boolean {
  const [timing] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const hasRoom = (image: HTMLImageElement) => {
    const control = image.complete ? undefined : image.closest('a, button, [role], [onclick]');
    return !control?.checkVisibility() || control.getBoundingClientRect().width > 0;
  };
  if (timing?.domContentLoadedEventEnd && [...document.images].every(hasRoom)) registry.started = document;
  return registry.started === document;
}

export async function loaded(withPictures = false): Promise<void> {
  if (registry.started === document && !withPictures) return;
  if (scriptsForbidden()) {
    while (document.readyState === 'loading') await frameByPromise();
    return;
  }
  const change = () =>
    new Promise((resolve) => document.addEventListener('readystatechange', resolve, { once: true }));
  if (document.readyState === 'loading') await change();
  if (withPictures && performance.now() > 2 * LOAD_GRACE_MS) return;
  if (document.readyState === 'interactive')
    await Promise.race([change(), new Promise((resolve) => setTimeout(resolve, LOAD_GRACE_MS))]);
}
