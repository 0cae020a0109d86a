// What the daemon calls in each frame. page/script.ts declares these for the daemon's side.
import type { Target } from '../../contract/page.ts';
import type { PageScript } from '../script.ts';
import { isObstacle } from '../shapes.ts';
import { aimAt, coveredBy, current, notReady, outOfFrame } from './aim.ts';
import { blank, shownTexts, unblank } from './blanking.ts';
import { beginFill, choose, focus, insertSecret, paste } from './editing.ts';
import { checkedOf, isFileInput, isSecret, isTextField } from './fields.ts';
import { arm, disarm } from './guard.ts';
import { proseOf } from './names.ts';
import { lineOf, outlineOf } from './outline.ts';
import { elementOf, lookUp, refOf, renew, rowKey } from './refs.ts';
import { registry } from './registry.ts';
import { ariaRole } from './roles.ts';
import { scrollFrom } from './scrolling.ts';
import { isShown, matching, takesInput } from './search.ts';
import { catchUp, loaded, nextFrame, setTimer, unfolded, wantsFrame } from './timing.ts';
import { elementAt, elementsIn, focusedElement, shadowOf } from './tree.ts';

const rootOf = (ref: string | null): Element | null => (ref ? elementOf(ref) : document.documentElement);

/** Timers that the page sets from here on are the text's doing. */
function readied<Result>(result: Result): Result {
  setTimer();
  return result;
}

function validSelector({ selector }: Target): boolean {
  try {
    document.createDocumentFragment().querySelector(selector ?? '*');
    return true;
  } catch {
    return false;
  }
}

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
    for (const node of nodes as Node[]) {
      if (!(node instanceof ShadowRoot)) registry.listening.add(node);
      else registry.closedRoots.set(node.host, node);
    }
  },

  closedRootCount: () => elementsIn().filter((element) => shadowOf(element)?.mode === 'closed').length,
  refOf: (element) => (element instanceof Element ? refOf(element) : undefined),
  elementOf,

  outline(ref, limit) {
    const [response] = ref
      ? []
      : (performance.getEntriesByType('navigation') as PerformanceNavigationTiming[]);
    const status = response?.responseStatus;
    return JSON.stringify({ title: document.title, status, ...outlineOf(rootOf(ref), limit) });
  },

  prose(ref) {
    const root = rootOf(ref);
    if (!root) return '';
    return isTextField(root) ? (lineOf(root).value ?? '') : proseOf(root);
  },

  search(target, limit) {
    if (!validSelector(target)) return 'bad-selector';
    const all = matching(target);
    const shown = all.filter(isShown);
    const live = target.name === undefined || shown.length < 2 ? shown : shown.filter(takesInput);
    const best = [live, shown].find(({ length }) => length) ?? all;
    return {
      lines: best.slice(0, limit).map((element) => ({ ...lineOf(element), row: rowKey(element) })),
      count: best.length,
      shown: shown.length > 0,
    };
  },

  inspect(ref) {
    const element = current(ref);
    if (isObstacle(element)) return element;
    return {
      line: lineOf(element),
      shown: isShown(element),
      checked: checkedOf(element, ariaRole(element)),
      fileInput: isFileInput(element) ? { multiple: element.hasAttribute('multiple') } : undefined,
    };
  },

  checked: (ref) => checkedOf(elementOf(ref), ariaRole(elementOf(ref))),

  focused() {
    const element = focusedElement();
    return readied(element && element !== document.body ? lineOf(element) : undefined);
  },

  async aim(ref, options) {
    const element = current(ref);
    if (isObstacle(element)) return element;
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
    if (reporting) await unfolded();
    const element = ref ? lookUp(ref) : undefined;
    if (!ref || !element) return undefined;
    renew(ref);
    return isTextField(element) && !isSecret(element) ? element.value : undefined;
  },

  scrollTo: (ref) =>
    elementOf(ref).scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' }),
  scroll: (ref, direction, pixels) =>
    scrollFrom(ref ? elementOf(ref) : undefined, direction, pixels ?? undefined),
  focus: (ref) => readied(focus(elementOf(ref), 'keep')),
  beginFill: (ref, text) => readied(beginFill(elementOf(ref), text)),
  choose: (ref, values) => choose(elementOf(ref) as HTMLSelectElement, values),
  insertSecret,
  paste,
  loaded,
  setTimer,
  disarm,
  shownTexts,
  blank,
  unblank,
};
