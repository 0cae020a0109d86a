// The texts that have appeared in a document. Whether one is good or bad news is not known here.
import type { PageMessage } from '../../contract/handoffs.ts';
import { collapse, isInline, textOf } from '../../page/injected/dom/names.ts';
import { isVisible } from '../../page/injected/dom/tree.ts';

const LONGEST = 20_000;
const MOST = 200;
const ALERT = '[role=alert], [role=alertdialog], [aria-live=assertive]';
const LIVE = `${ALERT}, [role=status], [aria-live=polite], output`;
const NO_MESSAGE =
  'script, style, template, noscript, title, svg, select, textarea, button, label, nav, tbody, [role=row], [role=button], [role=option], [role=menu], [contenteditable=true]';

/** When each element was added, changed or shown. */
const touched = new Map<Element, number>();
let watchedSince: number | undefined;

export function watchTexts(): void {
  if (watchedSince) return;
  watchedSince = Date.now();
  new MutationObserver((records) => {
    for (const { type, target, addedNodes, oldValue, attributeName } of records) {
      // Of a class or a style, only one that hid its element says that the element is new.
      if (
        /^(class|style)$/.test(attributeName ?? '') &&
        !/hid|none|invisible/.test(oldValue ?? '') &&
        !(target as Element).matches(LIVE)
      )
        continue;
      for (const node of type === 'childList' ? addedNodes : [target]) {
        const element = node instanceof Element ? node : node.parentElement;
        if (!element) continue;
        touched.delete(element);
        touched.set(element, Date.now());
      }
    }
    for (const oldest of touched.keys()) {
      if (touched.size <= 10 * MOST) break;
      touched.delete(oldest);
    }
  }).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeOldValue: true,
    attributeFilter: ['hidden', 'open', 'class', 'style'],
  });
}

function* blocksIn(root: Element): Generator<Element> {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    let block = text.parentElement;
    if (!block || !/\p{L}/u.test(text.nodeValue ?? '') || block.closest(NO_MESSAGE)) continue;
    const live = block.closest(LIVE);
    if (!live && block.closest('a')) continue;
    while (block !== live && block !== root && block.parentElement && isInline(getComputedStyle(block)))
      block = block.parentElement;
    yield block;
  }
}

/** In a document that is younger than `since`, every text is new. */
export function textsSince(since: number): PageMessage[] {
  const isNew = performance.timeOrigin > since;
  const roots = isNew
    ? [...document.querySelectorAll(LIVE), document.body]
    : [...touched].flatMap(([element, at]) => (at >= since ? element : []));
  const seen = new Set<Element>();
  const found: PageMessage[] = [];
  for (const root of roots.filter((element) => element?.isConnected))
    for (const block of blocksIn(root)) {
      if (seen.size >= MOST) return found;
      if (seen.has(block) || !seen.add(block) || block.textContent.length > LONGEST || !isVisible(block))
        continue;
      const text = block === document.body ? collapse(block.firstChild?.textContent ?? '') : textOf(block);
      if (text)
        found.push({ text, kind: block.closest(ALERT) ? 'alert' : block.closest(LIVE) ? 'status' : 'text' });
    }
  return found;
}
