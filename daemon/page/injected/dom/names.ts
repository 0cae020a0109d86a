import { isSecret } from './fields.ts';
import { ariaRole, CELLS } from './roles.ts';
import { childrenOf, isCollapsed } from './tree.ts';

const NOT_NAMED_BY_CONTENT = new Set(['textbox', 'searchbox', 'combobox', 'listbox', 'slider', 'spinbutton']);
const NAMED_BY_ANY_CONTENT = new Set(['button', 'link', 'heading', 'option', 'tab', 'menuitem']);
const SUGGESTIONS = '[role=listbox], [role=menu], input ~ ul, input ~ * ul';
const LONGEST_CONTENT_NAME = 300;
const CAPTIONS: Record<string, string> = { fieldset: 'legend', table: 'caption', svg: 'title' };
const DEFAULT_CAPTIONS: Record<string, string> = { submit: 'Submit', reset: 'Reset' };

export function collapse(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function isInline({ display }: { display: string }): boolean {
  return display === 'inline' || display === 'contents';
}

/** Gives a part's text in place of its own. `before` is the text so far. */
type Retell = (part: Element, before: string) => string | undefined;

/** Shown text, with a line break at each block. For a name, images and labelled parts speak too. */
function gather(
  element: Element,
  style: CSSStyleDeclaration,
  forName: boolean,
  retell?: Retell,
  lead = '',
): string {
  if (isSecret(element)) return '';
  let text = '';
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      if (style.visibility !== 'visible') continue;
      const kept = !forName && style.whiteSpace.startsWith('pre');
      // Kept spaces travel as NUL, which the HTML parser never leaves in text.
      text += kept ? child.data.replaceAll(' ', '\0') : child.data.replace(/\s+/g, ' ');
    } else if (child instanceof Element) {
      if (forName && child.getAttribute('aria-hidden') === 'true') continue;
      const inner = getComputedStyle(child);
      if (isCollapsed(child, inner)) continue;
      const label = forName && (child.getAttribute('aria-label') || captionOf(child));
      const part = label
        ? ` ${label} `
        : (retell?.(child, lead + text) ?? gather(child, inner, forName, retell, retell && lead + text));
      if (child.localName === 'br') text += '\n';
      else if (isInline(inner)) text += part;
      else if (CELLS.has(ariaRole(child))) text += `${part.trim()}\t`;
      else text += inner.display.startsWith('inline') ? ` ${part} ` : `\n${part}\n`;
    }
  }
  return text;
}

/** The element's visible text, laid out in lines. */
export function proseOf(element: Element, retell?: Retell): string {
  const lines = gather(element, getComputedStyle(element), false, retell).split('\n');
  const tidy = lines.map((line) => line.replace(/ +/g, ' ').replace(/^ /, '').trimEnd());
  return tidy.filter(Boolean).join('\n').replaceAll('\0', ' ');
}

/** The element's visible text on one line. */
export function textOf(element: Element): string {
  return collapse(proseOf(element));
}

function spoken(element: Element): string {
  return collapse(gather(element, getComputedStyle(element), true));
}

/** A label round a field may also hold its open suggestions, or only a button that stands beside it. */
function wordsOfLabel(label: Element, field: Element): string {
  if (!label.contains(field)) return spoken(label);
  const without = (parts: string) =>
    collapse(
      gather(label, getComputedStyle(label), true, (part) =>
        part !== field && part.matches(parts) ? '' : undefined,
      ),
    );
  return without(`${SUGGESTIONS}, button`) && without(SUGGESTIONS);
}

function captionOf(element: Element): string {
  const tag = element.localName;
  if (tag === 'img') return element.getAttribute('alt') ?? '';
  if (!Object.hasOwn(CAPTIONS, tag)) return '';
  return element.querySelector(`:scope > ${CAPTIONS[tag]}`)?.textContent ?? '';
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  // On a form, any property may be shadowed by a field of that name.
  return element.localName === 'form' ? [] : [...((element as HTMLInputElement).labels ?? [])];
}

/** The name that markup gives the element, apart from its content. */
export function labelOf(element: Element): string {
  const ids = element.getAttribute('aria-labelledby');
  if (ids) {
    const root = element.getRootNode() as Document | ShadowRoot;
    const sources = ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
    const said = (source: Element) =>
      source.getAttribute('aria-label') ?? (source.checkVisibility() ? spoken(source) : source.textContent);
    const name = collapse(sources.map(said).join(' '));
    if (name) return name;
  }
  const given = collapse(element.getAttribute('aria-label') ?? '');
  if (given) return given;
  if (element instanceof HTMLInputElement && element.type !== 'file' && ariaRole(element) === 'button')
    return collapse(element.alt || element.value || (DEFAULT_CAPTIONS[element.type] ?? ''));
  // `labels` searches the whole document, which a table full of buttons would feel.
  const labels =
    element.localName === 'button' && element.firstChild && !element.hasAttribute('role')
      ? []
      : labelsOf(element);
  return collapse(labels.map((label) => wordsOfLabel(label, element)).join(' ') || captionOf(element));
}

/** Some drawn lists give the part that shows their choice as their label. */
export function isNamedByChoice(element: Element): boolean {
  const sources = ariaRole(element) === 'combobox' ? (element.ariaLabelledByElements ?? []) : [];
  return sources.length > 0 && sources.every((source) => source !== element && element.contains(source));
}

/** The accessible name. An element without a role is named by its text, if that is short. */
export function nameOf(element: Element, role = ariaRole(element)): string {
  const fromContent = () => {
    if (NOT_NAMED_BY_CONTENT.has(role)) return '';
    const fits =
      NAMED_BY_ANY_CONTENT.has(role) || collapse(element.textContent).length <= LONGEST_CONTENT_NAME;
    return fits ? spoken(element) : '';
  };
  const attribute = (name: string) => collapse(element.getAttribute(name) ?? '');
  return (
    labelOf(element) ||
    fromContent() ||
    // Some pages name the access key in it, until the pointer comes.
    attribute('title').replace(element.hasAttribute('accesskey') ? /\s*\[[^\]]{1,16}\]$/ : /^$/, '') ||
    attribute('placeholder') ||
    attribute('aria-placeholder')
  );
}
