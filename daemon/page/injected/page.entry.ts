// What the daemon calls in each frame. page/script-api.ts declares these for the daemon's side.

import type { PageScript } from '../script-api.ts';
import { isObstacle } from '../script-types.ts';
import { tickOf } from './dom/boxes.ts';
import { isFileInput, isTextField } from './dom/fields.ts';
import { proseOf } from './dom/names.ts';
import { elementAt, elementsIn, focusedElement, shadowOf } from './dom/tree.ts';
import { isSeen, isShown } from './dom/visibility.ts';
import { aimAt, coveredBy, current, notReady, outOfFrame } from './input/actionability.ts';
import { arm, disarm } from './input/click-guard.ts';
import { beginFill, choose, compareEntry, editorIn, focus, insertSecret, paste } from './input/editing.ts';
import { fieldValue } from './input/field-value.ts';
import { armKeys, disarmKeys } from './input/key-guard.ts';
import { scrollFrom } from './input/scrolling.ts';
import { forgetRows } from './kept-rows.ts';
import { spliceOf } from './line-changes.ts';
import { isValidSelector } from './locator/candidates.ts';
import { locate } from './locator/locate.ts';
import { lineOf, outlineOf } from './outline.ts';
import { listenForEvents, takeEvents } from './page-events.ts';
import {
  catchUp,
  hasShortTimer,
  isStarting,
  loaded,
  nextFrame,
  startWithoutPictures,
  transitionsDone,
  wantsFrame,
} from './page-timing.ts';
import { elementOf, refOf, renew, rowKey } from './refs.ts';
import { blank, shownTexts, unblank } from './screenshot-mask.ts';
import { registry } from './shared-state.ts';

const rootOf = (ref: string | null): Element | null => (ref ? elementOf(ref) : document.documentElement);

export const page: PageScript = {
  start(prefix) {
    // Connections share this world, and a frame's first document can hand its world on to the second.
    if (registry.document !== document) {
      Object.assign(registry, { document, prefix, byElement: new WeakMap() });
      registry.byRef.clear();
    }
    return { prefix: registry.prefix, origin };
  },

  learn(...nodes) {
    forgetRows();
    for (const node of nodes as Node[]) {
      if (!(node instanceof ShadowRoot)) registry.listening.add(node);
      else registry.closedRoots.set(node.host, node);
    }
  },

  closedRootCount: () => elementsIn().filter((element) => shadowOf(element)?.mode === 'closed').length,
  refOf: (element) => (element instanceof Element ? refOf(element) : undefined),
  elementOf,

  outline(ref, limit, inFront, since) {
    const [response] = ref
      ? []
      : (performance.getEntriesByType('navigation') as PerformanceNavigationTiming[]);
    const status = response?.responseStatus;
    if (since === undefined) forgetRows();
    const outline = outlineOf(rootOf(ref), limit, inFront && !ref, since !== undefined);
    const changes = since === undefined ? {} : spliceOf(outline.lines, since);
    return JSON.stringify({ title: document.title, status, ...outline, ...changes });
  },

  prose(ref) {
    const root = rootOf(ref);
    if (!root) return '';
    return isTextField(root) ? (lineOf(root).value ?? '') : proseOf(root);
  },

  search(target, limit, purpose) {
    if (!isValidSelector(target)) return 'bad-selector';
    const { elements, hidden } = locate(target, { purpose });
    const best = elements.length ? elements : hidden;
    return {
      lines: best.slice(0, limit).map((element) => ({ ...lineOf(element), row: rowKey(element) })),
      count: best.length,
      shown: elements.length > 0,
    };
  },

  inspect(ref) {
    const element = current(ref);
    if (isObstacle(element)) return element;
    return {
      line: lineOf(element),
      shown: isShown(element),
      starting: isStarting(),
      nativeList:
        element instanceof HTMLSelectElement
          ? { seen: isSeen(element) && getComputedStyle(element).opacity !== '0' }
          : undefined,
      checked: tickOf(element),
      fileInput: isFileInput(element) ? { multiple: element.hasAttribute('multiple') } : undefined,
    };
  },

  checked: (ref) => tickOf(elementOf(ref)),

  fieldValue: (ref) => fieldValue(elementOf(ref)),

  focused() {
    listenForEvents();
    const element = focusedElement();
    return element && element !== document.body ? lineOf(element) : undefined;
  },

  editorIn(ref) {
    const box = current(ref);
    const editor = isObstacle(box) ? undefined : editorIn(box);
    return editor && lineOf(editor);
  },

  async aim(ref, options) {
    const element = current(ref);
    if (isObstacle(element)) return element;
    listenForEvents();
    const aim = await aimAt(element, options);
    if (options.guard && !isObstacle(aim)) arm(element, () => current(ref) === element);
    wantsFrame();
    return aim;
  },

  passThrough(ref, inner, guard) {
    const frame = elementOf(ref);
    const point = outOfFrame(frame, inner);
    const hit = elementAt(point.x, point.y);
    if (!hit) return notReady('is in a frame that is out of view');
    if (hit !== frame) return coveredBy(hit);
    // A press that this document sees did not reach the frame.
    if (guard) arm(undefined, () => false);
    return point;
  },

  outOfFrame: (ref, point) => outOfFrame(elementOf(ref), point),

  boxOf(ref) {
    const element = elementOf(ref);
    element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x, y, width, height };
  },

  viewport: () => ({
    x: scrollX,
    y: scrollY,
    width: innerWidth,
    height: innerHeight,
    scale: devicePixelRatio,
    pageHeight: Math.max(document.scrollingElement?.scrollHeight ?? 0, innerHeight),
    title: document.title,
  }),

  async awaitFrames(count) {
    for (let frame = 0; frame < count; frame++) await nextFrame();
  },

  async settle(ref, reporting) {
    await catchUp();
    if (reporting) await transitionsDone();
    if (ref) renew(ref);
    return takeEvents();
  },

  scrollTo: (ref) =>
    elementOf(ref).scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' }),
  scroll: (ref, direction, pixels) =>
    scrollFrom(ref ? elementOf(ref) : undefined, direction, pixels ?? undefined),
  focus: (ref) => focus(elementOf(ref), 'keep'),
  beginFill: (ref, text) => beginFill(elementOf(ref), text),
  choose: (ref, values, labelsOnly) => choose(elementOf(ref) as HTMLSelectElement, values, labelsOnly),
  armKeys: (ref) => armKeys(ref ? elementOf(ref) : undefined),
  disarmKeys,
  async endFill(text, selected) {
    await catchUp();
    const entered = compareEntry(text, selected);
    return { entered, delivery: disarmKeys() };
  },
  insertSecret,
  paste,
  loaded,
  startWithoutPictures,
  hasShortTimer,
  disarm,
  shownTexts,
  blank,
  unblank,
};
