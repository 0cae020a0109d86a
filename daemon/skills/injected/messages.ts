// The messages that a page shows, and whether each is good or bad news. Few sites say that in their markup, so
// this also goes by class, colour and words.
import type { PageMessage } from '../../contract/handoffs.ts';
import { isEditor } from '../../page/injected/dom/fields.ts';
import { isInline, textOf } from '../../page/injected/dom/names.ts';
import { ancestorsOf, childrenOf, isCollapsed, isVisible } from '../../page/injected/dom/tree.ts';
import { isOutOfSight } from '../../page/injected/dom/visibility.ts';
import type { ShownMessage } from '../outcome/script-types.ts';

const LONGEST = 600;
const MOST = 30;
const byClass = (words: string) =>
  words
    .split(' ')
    .map((word) => `[class*=${word} i]`)
    .join();
const LIVE = '[role=alert], [role=alertdialog], [role=status], [aria-live]:not([aria-live=off]), output';
const ANNOUNCING = `${LIVE}, ${byClass('toast flash notif snackbar alert message notice')}`;
const CANDIDATES = `${LIVE}, ${byClass('toast flash snackbar alert notice notification error danger invalid negative success positive')}`;
const NO_MESSAGE =
  'a, button, label, input, textarea, select, html, body, [role=button], [role=menuitem], [contenteditable=true]';

const BAD_CLASS = /error|danger|invalid|negative|fail|critical/i;
const GOOD_CLASS = /success|positive/i;
const DONE =
  'saved|created|added|updated|sent|submitted|deleted|removed|published|moved|archived|restored|renamed';
const NOT_DONE = new RegExp(
  `(\\bnot|n['’]t|\\bnever|\\bnothing)( be| been| was| has been)? (${DONE})\\b`,
  'i',
);
const BAD_WORDS =
  /\b(error|invalid|failed|failure|duplicate|already|denied|forbidden|refused|rejected|unable|cannot|can.t|could ?n.?t|could not|not (be )?(valid|allowed|found)|(is|are) required|must|too (long|short|many|large)|went wrong|try again|fehler|ungültig|erreur|invalide|inválid[oa])\b|失败|错误|エラー/i;
const GOOD_WORDS = new RegExp(
  `\\b(success\\w*|${DONE}|done|thanks?|gespeichert|erfolgreich|enregistrée?|guardado)\\b|成功`,
  'i',
);

const ids = new WeakMap<Element, number>();
let lastId = 0;

function isRed(colour: string): boolean {
  const [red = 0, green = 0, blue = 0, alpha = 1] = colour.startsWith('rgb')
    ? (colour.match(/[\d.]+/g) ?? []).map(Number)
    : [];
  return alpha > 0.5 && red > 140 && green < red * 0.45 && blue < red * 0.55;
}

function kindOf(element: Element, text: string): PageMessage['kind'] {
  // The boxes round a message, and its icon, often carry the class.
  const boxes = ancestorsOf(element)
    .slice(0, 4)
    .filter((outer) => outer.textContent.length <= element.textContent.length + 40);
  const classes = [...boxes, ...(boxes.at(-1)?.querySelectorAll('svg, i, [role=img]') ?? [])]
    .map((each) => each.getAttribute('class'))
    .join(' ');
  const [bad, good] = [BAD_CLASS.test(classes), GOOD_CLASS.test(classes)];
  const words = text.replace(/\b(no|0|without) errors?\b|"[^"]*"|“[^”]*”/gi, '');
  // Some sites give every notice one class, whatever its news.
  if (NOT_DONE.test(words) || (bad && !good)) return 'error';
  if (good && !bad) return 'success';
  const { color, backgroundColor } = getComputedStyle(element);
  if (BAD_WORDS.test(words) || isRed(color) || isRed(backgroundColor) || (bad && !GOOD_WORDS.test(text)))
    return 'error';
  if (GOOD_WORDS.test(text)) return 'success';
  return element.closest('[role=alert], [role=alertdialog], [aria-live=assertive]') ? 'alert' : 'status';
}

export function shownMessages(): ShownMessage[] {
  const candidates = [...document.querySelectorAll(CANDIDATES)].filter((element) => {
    const length = element.textContent.trim().length;
    if (
      !length ||
      length > LONGEST * 4 ||
      element.closest('a, button, [contenteditable=true]') ||
      element.matches(NO_MESSAGE)
    )
      return false;
    // A status in a table's row is its data.
    if (
      !element.matches(LIVE) &&
      (element.closest('tbody tr, [role=row]')?.querySelector('input') === null ||
        element.querySelector('input, select, textarea'))
    )
      return false;
    return isVisible(element) && !isOutOfSight(element);
  });
  const innermost = candidates.filter(
    (outer) =>
      !candidates.some(
        (inner) =>
          inner !== outer && outer.contains(inner) && textOf(inner).length * 2 > textOf(outer).length,
      ),
  );
  return innermost.slice(0, MOST).flatMap((element) => {
    const text = textOf(element).slice(0, LONGEST);
    if (!/\p{L}/u.test(text)) return [];
    if (!ids.has(element)) ids.set(element, ++lastId);
    const doubtful = !ancestorsOf(element)
      .slice(0, 4)
      .some((outer) => outer.matches(ANNOUNCING));
    return { id: ids.get(element) ?? 0, text, kind: kindOf(element, text), doubtful };
  });
}

export const BLOCK_EDGE = '\0';

/** What the page says, with a `BLOCK_EDGE` round each block. A value that still stands in its field proves nothing. */
export function textOutsideFields(element: Element | null = document.body): string {
  const style = element && getComputedStyle(element);
  if (!element || !style || isCollapsed(element, style) || isEditor(element)) return '';
  const parts = childrenOf(element).map((node) =>
    node instanceof Element ? textOutsideFields(node) : node instanceof Text ? node.data : '',
  );
  return isInline(style) && element.localName !== 'br'
    ? parts.join('')
    : BLOCK_EDGE + parts.join('') + BLOCK_EDGE;
}
