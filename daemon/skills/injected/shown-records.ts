// A page as records: each value under a name that says where it stands, and that another record's page has too.
import type { Field } from '../../contract/field.ts';
import { isEditor } from '../../page/injected/dom/fields.ts';
import { collapse, isInline, labelOf, textOf } from '../../page/injected/dom/names.ts';
import { ancestorsOf, childrenOf, elementsIn, isCollapsed } from '../../page/injected/dom/tree.ts';
import { fieldValue } from '../../page/injected/input/field-value.ts';
import { type ShownRecord, VIEWS } from '../outcome/script-types.ts';

const MOST_FIELDS = 20_000;
const CONTROLS =
  'input:not([type=hidden], [type=password], [type=submit], [type=button], [type=search], [type=file]), select, textarea, [role=combobox], [role=switch], [role=checkbox], [contenteditable=true]';
const PROSE = /^(p|ul|ol|li|pre|blockquote|h\d|br)$/;
const NO_VALUE = /^(script|style|template|noscript|select|textarea|button|svg)$/;

function isRow(element: Element): boolean {
  if (element.matches('tr'))
    return (
      element.querySelectorAll(':scope > td').length >
      (element.closest('table')?.querySelector('tr > th + th') ? 0 : 1)
    );
  if (element.matches('li, article, [role=row], [role=listitem]')) return true;
  const [kind] = element.classList;
  const isLike = (other: Element | null) =>
    other?.localName === element.localName && other.classList[0] === kind;
  return (
    kind !== undefined &&
    element.childElementCount > 0 &&
    (isLike(element.previousElementSibling) || isLike(element.nextElementSibling))
  );
}

/** A column's header, or the term or label just before the element. */
function captionOf(element: Element): string | undefined {
  const before = element.previousElementSibling;
  if (
    element instanceof HTMLTableCellElement &&
    !(before?.localName === 'th' && !element.nextElementSibling)
  ) {
    const header = element.closest('table')?.querySelector('tr:has(> th + th)')?.children[element.cellIndex];
    return (
      (header && textOf(header)) ||
      (element.cellIndex === 1 && before?.textContent.trim().endsWith(':')
        ? textOf(before)
        : `column ${element.cellIndex + 1}`)
    );
  }
  if (!before || before.textContent.length > 60) return undefined;
  return before.matches('dt, th, label, [class*=label i]') || before.textContent.trim().endsWith(':')
    ? textOf(before)
    : undefined;
}

function formFields(): Field[] {
  const counts = new Map<string, number>();
  return elementsIn().flatMap((control) => {
    const value = control.matches(CONTROLS) && fieldValue(control);
    if (!value || value.secret || value.partial) return [];
    const given = control.getAttribute('name') ?? '';
    const shared = `field ${given && !/\d{3}|:r\w+:/.test(given) ? given : labelOf(control)}`;
    if (control.matches('[type=radio]'))
      return value.checked ? { name: shared, value: labelOf(control) } : [];
    if (value.member && labelOf(control))
      return { name: `field ${labelOf(control)}`, value: String(value.checked), type: 'boolean' };
    // A form within the form may use a name again. The boxes of one list are not told apart by their order.
    const count = control.matches('[type=checkbox][value]') ? 1 : (counts.get(shared) ?? 0) + 1;
    counts.set(shared, count);
    const name = count > 1 ? `${shared} (${count})` : shared;
    if (value.checked !== undefined) return { name, value: String(value.checked), type: 'boolean' };
    return (value.chosen?.length ? value.chosen : [value.text ?? '']).map((text) => ({ name, value: text }));
  });
}

const linksIn = (root: ParentNode, selector: string): ShownRecord['links'] =>
  [...root.querySelectorAll<HTMLAnchorElement>(selector)].map((link) => [
    collapse(link.textContent),
    link.href,
  ]);

/** A list may come in groups, so its rows share their place in the markup and not always their parent. */
const listOf = (row: Element) =>
  row.closest('nav, [role=navigation]')
    ? undefined
    : ancestorsOf(row)
        .map(({ localName }) => localName)
        .join();

export function shownRecords(): ShownRecord[] {
  const links = linksIn(document, VIEWS.map((word) => `a[href*=${word}]`).join());
  const page: ShownRecord = { fields: formFields(), isRow: false, depth: 0, links };
  const rows: ShownRecord[] = [];

  /** Gives the element's text, and notes it in the page and in each row round it. */
  function read(element: Element, within: ShownRecord[], caption: string, path: string[]): string {
    const style = getComputedStyle(element);
    if (
      NO_VALUE.test(element.localName) ||
      isCollapsed(element, style) ||
      isEditor(element) ||
      page.fields.length > MOST_FIELDS
    )
      return '';
    const row = isRow(element)
      ? {
          fields: [],
          isRow: true,
          depth: within.length,
          list: listOf(element),
          links: linksIn(element, 'a[href]'),
        }
      : undefined;
    if (row) rows.push(row);
    const holders = row ? [...within, row] : within;
    const own = captionOf(element);
    // A class of a row or of a cell may tell its state, such as `odd` or `closed`.
    const [kind = ''] =
      row || own || element.classList.length > 1 || /\d/.test(element.className) ? [] : element.classList;
    const place = own ? [] : [...path, element.localName + (kind && `.${kind}`)].slice(-2);
    const children = childrenOf(element);
    const text = children
      .map((node) =>
        node instanceof Element
          ? read(node, holders, own ?? caption, place)
          : node instanceof Text
            ? node.data
            : '',
      )
      .join('');
    const isValue =
      own !== undefined ||
      children.some((node) => node instanceof Text && node.data.trim()) ||
      children.every((node) => !(node instanceof Element) || PROSE.test(node.localName));
    if (isValue && (own || text.trim()))
      for (const { fields } of holders)
        fields.push({ name: [own ?? caption, ...place].filter(Boolean).join(' '), value: collapse(text) });
    return isInline(style) && element.localName !== 'br' ? text : ` ${text} `;
  }

  if (document.body) read(document.body, [page], '', []);
  return [page, ...rows];
}
