// Whether the page shows a value that was sent, and not something that the server made of it.
import { isEditor } from '../../page/injected/dom/fields.ts';
import { collapse, isInline } from '../../page/injected/dom/names.ts';
import { childrenOf, isCollapsed } from '../../page/injected/dom/tree.ts';

const BLOCK_EDGE = '\0';

/** What the page says, with a `BLOCK_EDGE` round each block. A value that still stands in its field proves nothing. */
function textOutsideFields(element: Element | null = document.body): string {
  const style = element && getComputedStyle(element);
  if (
    !element ||
    !style ||
    isCollapsed(element, style) ||
    isEditor(element) ||
    element.localName === 'textarea'
  )
    return '';
  const parts = childrenOf(element).map((node) =>
    node instanceof Element ? textOutsideFields(node) : node instanceof Text ? node.data : '',
  );
  return isInline(style) && element.localName !== 'br'
    ? parts.join('')
    : BLOCK_EDGE + parts.join('') + BLOCK_EDGE;
}

/** Markup that a page may drop from a value as it shows it. */
const plain = (text: string) => collapse(text.replace(/[*_`~#>[\]]/g, ''));
const isMarkup = (character = '') => !plain(character);

/** Many sites curl quotes and join dashes as they show a text. */
const asTyped = (text: string) =>
  text
    .replace(/[‘’‚′]/g, "'")
    .replace(/[“”„″]/g, '"')
    .replace(/-{2,3}|[–—]/g, '-')
    .replaceAll('…', '...');

function holdsWhole(text: string, value: string): boolean {
  const isWord = (character = '') => /[\p{L}\p{N}]/u.test(character) && !/\p{Ideographic}/u.test(character);
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1))
    if (!isWord(text[at - 1]) && !isWord(text[at + value.length])) return true;
  return false;
}

export function shownAmong(values: string[]): string[] {
  const blocks = values.length ? asTyped(textOutsideFields()).split(BLOCK_EDGE) : [];
  const text = collapse(blocks.join(' '));
  const plainText = plain(text);
  return values.filter((given) => {
    const value = asTyped(given);
    if (!plain(value)) return text.includes(collapse(value));
    if (holdsWhole(text, collapse(value))) return true;
    if (!holdsWhole(plainText, plain(value))) return false;
    // Markup at either end may have been replaced by words, and not dropped. Then the block goes on.
    const lines = value.split('\n').map(plain).filter(Boolean);
    const [first = '', last = ''] = [lines[0], lines.at(-1)];
    return (
      (!isMarkup(value.trim()[0]) || blocks.some((block) => plain(block).startsWith(first))) &&
      (!isMarkup(value.trim().at(-1)) || blocks.some((block) => plain(block).endsWith(last)))
    );
  });
}
