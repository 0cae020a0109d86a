// The ids that a page's markup pairs with a label: an option's value, a row's key, a link's last segment.
import { collapse, labelOf } from '../../page/injected/dom/names.ts';

const MOST_PRESSED = 100;
const ITEM =
  'option, tr, li, label, a, [role=option], [role=row], [role=radio], [role=menuitem], [data-value], [data-id]';

/** A list that is drawn only while it is open has gone by the time that anyone asks. */
const pressed: [label: string, ids: string[]][] = [];
let isWatching = false;

function ownIds(element: Element): string[] {
  const attributes = [...element.attributes].filter(({ name }) =>
    /^(value|data-(.+-)?(id|value|key|pk))$/.test(name),
  );
  const address = element instanceof HTMLAnchorElement ? element.href.replace(/^\w+:\/\/[^/]*/, '') : '';
  return [
    ...attributes.map(({ value }) => value),
    ...address.split(/[/?&=#]/).filter((part) => /\d/.test(part)),
  ];
}

function idsRound(element: Element): string[] {
  const item = element.closest(ITEM) ?? element;
  const row = item.localName === 'option' ? null : item.closest('tr, [role=row]');
  const inside = [...(row ?? item).querySelectorAll('a[href], input[type=radio], input[type=checkbox]')];
  return [element, item, row ?? [], inside].flat().flatMap(ownIds);
}

export function watchChoices(): void {
  if (isWatching) return;
  isWatching = true;
  const note = (event: Event) => {
    const [target] = event.composedPath();
    if (!(target instanceof Element)) return;
    const label = collapse((target.closest(ITEM) ?? target).textContent);
    if (pressed.push([label, idsRound(target)]) > MOST_PRESSED) pressed.shift();
  };
  addEventListener('pointerdown', note, true);
}

export function idsOf(labels: string[]): string[][] {
  watchChoices();
  const found = new Map(labels.map((label): [string, Set<string>] => [collapse(label), new Set()]));
  const add = (label: string, ids: () => string[]) => {
    for (const id of found.has(label) ? ids() : []) found.get(label)?.add(id);
  };
  for (const [label, ids] of pressed) add(label, () => ids);
  for (const box of document.querySelectorAll('input[type=radio], input[type=checkbox]'))
    add(collapse(labelOf(box)), () => ownIds(box));
  const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    const { parentElement: holder, nodeValue } = text;
    if (holder && nodeValue && nodeValue.length < 500) add(collapse(nodeValue), () => idsRound(holder));
  }
  return labels.map((label) => [...(found.get(collapse(label)) ?? [])].filter(Boolean));
}
