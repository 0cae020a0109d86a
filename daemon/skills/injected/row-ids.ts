// The ids that an element's row holds: in its links, its controls' values and its data attributes.
import { labelsOf } from '../../page/injected/dom/names.ts';
import { ariaRole } from '../../page/injected/dom/roles.ts';
import { piecesOf } from '../../page/injected/dom/tables.ts';
import { ancestorsOf, elementsIn } from '../../page/injected/dom/tree.ts';
import { isListed, rowOf, siblingsOf } from '../../page/injected/locator/rows.ts';
import { lookAlike, partsOf } from '../../page/injected/locator/surroundings.ts';
import { lookUp } from '../../page/injected/refs.ts';
import type { OutcomeScript, RowId } from '../outcome/script-types.ts';

const MOST_OTHERS = 20;
const LONGEST_ID = 200;
const CARD_LEVELS = 4;
/** A row's place in its list is its id only by chance. */
const PLACE = /index|position|order$|sort/;

let pressed: Element | undefined;

export function watchPresses(): void {
  for (const type of ['pointerdown', 'click']) addEventListener(type, notePress, true);
}

function notePress(event: Event): void {
  const [target] = event.composedPath();
  if (target instanceof Element) pressed = target;
}

function inAddress(address: string): RowId[] {
  const parts = address.replace(/^\w+:\/\/[^/]*/, '').split(/[/?&=#;]/);
  const decoded = (part: string) => new URLSearchParams(`=${part}`).get('') ?? '';
  return parts.flatMap((part, at) =>
    [...new Set([part.replaceAll('+', '%2B'), part].map(decoded))]
      .filter(Boolean)
      .map((value) => ({ name: parts[at - 1] ?? '', value, isWord: !/\d/.test(value) })),
  );
}

function idsOn(element: Element): RowId[] {
  return [...element.attributes].flatMap(({ name, value }) => {
    if (!/^(value|href|(form)?action|(data|hx)-.+)$/.test(name) || PLACE.test(name)) return [];
    if (name === 'value' && !element.matches('button, [type=checkbox], [type=radio], [type=hidden]'))
      return [];
    if (/^(href|(form)?action)$/.test(name) || /^(\w+:\/)?\/|\?/.test(value)) return inAddress(value);
    const isKey = name === 'value' ? element.matches('[type=checkbox]') : /-(id|key|pk)$/.test(name);
    if (/^(|on|true)$/.test(value) || value.length > LONGEST_ID) return [];
    return {
      name: name === 'value' ? (element.getAttribute('name') ?? '') : name.replace(/^\w+-/, ''),
      value,
      isWord: !isKey && !/\d/.test(value),
    };
  });
}

const idsIn = (row: Element) =>
  piecesOf(row).flatMap((piece) => [piece, ...elementsIn(piece)].flatMap(idsOn));
const textsIn = (row: Element) => piecesOf(row).flatMap((piece) => partsOf(piece).map(({ text }) => text));

/** A row's buttons may repeat in a box of their own. */
function recordRowOf(element: Element): Element | undefined {
  const row = isListed(element) ? element : rowOf(element);
  return row && !isListed(row) && idsIn(row).every(({ isWord }) => isWord) ? (rowOf(row) ?? row) : row;
}

/** A list's only card is like no other, so nothing shows where it ends. */
const cardRound = (element: Element) =>
  ancestorsOf(element)
    .slice(0, CARD_LEVELS)
    .findLast((outer) => !outer.matches('html, body, main, form')) ?? element;

export const heldRow: OutcomeScript['heldRow'] = (ref, mayBeAlone) => {
  const element = ref ? lookUp(ref) : pressed;
  const row = element && (recordRowOf(element) ?? (mayBeAlone ? cardRound(element) : undefined));
  if (!row) return undefined;
  const others = siblingsOf(row)
    .filter((other) => other !== row && lookAlike(other, row))
    .slice(0, MOST_OTHERS);
  const theirIds = others.map(idsIn).filter((ids) => ids.length);
  const theirTexts = new Set(others.flatMap(textsIn));
  const isShared = ({ name, value }: RowId) =>
    theirIds.length > 1 && theirIds.every((ids) => ids.some((id) => id.name === name && id.value === value));
  const texts = [...new Set(textsIn(row))];
  const isLabelled = labelsOf(element).some(({ textContent }) => textContent.trim());
  return {
    ids: idsIn(row).map((id) => ({ ...id, isShared: isShared(id) })),
    texts,
    keys: texts.filter((text) => !theirTexts.has(text)),
    isChoice: ariaRole(row) !== 'row' && (isLabelled || texts.length < 2),
  };
};
