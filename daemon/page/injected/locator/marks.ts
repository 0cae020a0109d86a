// What markup says of an element, apart from its text. Any of it may change from one release of a site to the next.
import type { Hints } from '../../../contract/target.ts';
import { isEditor, isTextField } from '../dom/fields.ts';
import { collapse } from '../dom/names.ts';
import { ancestorsOf, elementsIn, isVisible } from '../dom/tree.ts';

const STATE =
  /(^|[-_])(active|selected|checked|clicked|current|open|opened|closed|expanded|collapsed|visible|hidden|hide|show|hover|focus|focused|disabled|loading|dirty|touched|pristine|valid|invalid|error|odd|even|first|last|unread|state)($|[-_])/i;
const ICON_CLASS = /^(fa|bi|mdi|octicon|glyphicon|lucide|ti|ri|ph|icon|ui-icon)-(?!solid|regular|fw$)|-icon$/;
const TEST_IDS = ['data-testid', 'data-test-id', 'data-test', 'data-qa', 'data-cy'];

/** Without those that tell of a passing state. */
export function classesOf(element: Element): string[] {
  return [...element.classList].filter((name) => /^[\w-]+$/.test(name) && !STATE.test(name)).slice(0, 6);
}

/** An id with a number in it was most likely counted out, and may be another element's next time. */
const lasting = (id: string | null | undefined) => (id && !/\d|^[:«_]/.test(id) ? id : undefined);

function pictureOf(element: Element): string | undefined {
  const style = getComputedStyle(element);
  const drawn = /url\("([^"]+)"\)/.exec(`${style.content} ${style.backgroundImage} ${style.maskImage}`)?.[1];
  const url =
    element.matches('img, use, input') && (element.getAttribute('src') ?? element.getAttribute('href'));
  const source = url || drawn;
  if (!source || /^(data|blob):/.test(source)) return undefined;
  return source.replace(/\?.*/, '').split(/[/#]/).at(-1);
}

function iconOf(element: Element): string | undefined {
  const inner = element.childElementCount <= 3 ? elementsIn(element).slice(0, 6) : [];
  for (const part of [element, ...inner]) {
    const icon = [...part.classList].find((name) => ICON_CLASS.test(name)) ?? pictureOf(part);
    if (icon) return icon;
  }
  // A drawing without a name is known by how its outline begins.
  const outline = inner.find((part) => part.localName === 'path')?.getAttribute('d');
  return outline ? `path ${collapse(outline).slice(0, 32)}` : undefined;
}

export const MARKS = ['test_id', 'id', 'field', 'icon', 'href', 'class'] as const;

export function marksOf(element: Element): Hints {
  const href = element.getAttribute('href');
  return {
    tag: element.localName,
    type: element instanceof HTMLInputElement && element.type !== 'text' ? element.type : undefined,
    id: lasting(element.getAttribute('id')),
    test_id: TEST_IDS.map((name) => element.getAttribute(name)).find(Boolean) ?? undefined,
    field: element.getAttribute('name') || undefined,
    class: classesOf(element).join(' ') || undefined,
    icon: iconOf(element),
    href: href && !/^(#?$|javascript:)/.test(href) ? href.replace(/\?.*/, '').slice(0, 200) : undefined,
  };
}

/** Those that may say which of its kind it is, as a swatch's data-colour does. A field's may repeat its text. */
export function attributesOf(element: Element): { name: string; value: string }[] {
  if (isTextField(element) || isEditor(element)) return [];
  return [...element.attributes]
    .filter(({ name, value }) => /^(id|value|data-[\w-]+)$/.test(name) && value && value.length <= 40)
    .slice(0, 8)
    .map(({ name, value }) => ({ name, value }));
}

/** A selector for the elements that are built like this one, in a like place. */
export function selectorOf(element: Element): string {
  const part = (each: Element) => [each.localName, ...classesOf(each)].map(CSS.escape).join('.');
  return ancestorsOf(element).slice(0, 3).reverse().map(part).join(' > ');
}

/** The shadow hosts round the element, outermost first. */
export function hostsOf(element: Element): Element[] {
  const root = element.getRootNode();
  return root instanceof ShadowRoot ? [...hostsOf(root.host), root.host] : [];
}

/** From the plainest to the most particular. */
export function hostNames(host: Element): string[] {
  const tag = host.localName;
  const id = host.getAttribute('id');
  return [tag, ...classesOf(host).map((name) => `${tag}.${name}`), ...(id ? [`${tag}#${id}`] : [])];
}

export function frameNames(frame: Element): string[] {
  const frames = elementsIn().filter(
    (other) => other === frame || (other.matches('iframe, frame') && isVisible(other)),
  );
  const namesOf = (element: Element) => {
    const id = lasting(element.id);
    const { src } = element as HTMLIFrameElement;
    const given = [element.getAttribute('title'), lasting(element.getAttribute('name'))];
    const path = /^https?:/.test(src) && new URL(src).pathname;
    const place = `${frames.indexOf(element) + 1} of ${frames.length}`;
    return [...given, path, id && `#${id}`, place].filter((name): name is string => Boolean(name));
  };
  const taken = frames.flatMap((other) => (other === frame ? [] : namesOf(other)));
  return namesOf(frame).toSorted((a, b) => Number(taken.includes(a)) - Number(taken.includes(b)));
}
