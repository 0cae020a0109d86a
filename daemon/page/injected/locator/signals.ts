// Whether an element bears out what a target says of its label, its text and its place. Each signal only narrows.
import type { Target } from '../../../contract/target.ts';
import { labelOf, labelsOf, textOf } from '../dom/names.ts';
import { piecesOf } from '../dom/tables.ts';
import { ancestorsOf } from '../dom/tree.ts';
import type { Comparison } from './compare.ts';
import { hostNames, hostsOf } from './marks.ts';
import { columnNames, columnsOf, placeOf, rowOf, rowTexts } from './rows.ts';
import { partsOf, sectionTitles, textsBeside, titlesAbove } from './surroundings.ts';

export const hasWords = ({ name, label, text }: Target): boolean => (name ?? label ?? text) !== undefined;

export function labelsFor(element: Element): string[] {
  // A button that opens a list says what is chosen, and only its label lasts.
  const tied =
    labelOf(element) || (element.localName === 'button' && labelsOf(element).map(textOf).join(' '));
  const attributes = ['placeholder', 'title'].flatMap((name) => element.getAttribute(name) || []);
  return [...(tied ? [tied] : textsBeside(element)), ...attributes];
}

/** The row that was recorded. A card that is the last of its list has no siblings to show that it is one. */
export function recordedRow(element: Element, { hints, text_in }: Target): Element | undefined {
  const row = rowOf(element);
  const ancestors = ancestorsOf(element);
  const depth = text_in && hints?.row_depth;
  return depth && (!row || ancestors.indexOf(row) > depth) ? ancestors[depth] : row;
}

/**
 * Whether a text is where it was recorded, so that a name in the Owner column is not taken for the row of that
 * name. The path to the text may have changed, or its classes, but not both.
 */
function isAt(holder: Element, root: Element, places: string[]): boolean {
  const split = (place: string) => /^(.*?)((?:\.[\w-]+)*)$/s.exec(place)?.slice(1) ?? [];
  const [path, classes] = split(placeOf(holder, root));
  // A class that the cells beside it have too says nothing of its place.
  const isOwn = () => root.querySelectorAll(classes?.replace(/[\w-]+/g, CSS.escape) ?? '').length === 1;
  return places
    .map(split)
    .some((wanted) => wanted[0] === path || (classes && wanted[1] === classes && isOwn()));
}

function isInside(hosts: Element[], names: string[]): boolean {
  return (
    hosts.length === names.length && hosts.every((host, at) => hostNames(host).includes(names[at] ?? ''))
  );
}

/** Tests every signal but the name. The cheaper ones come first. */
export function fits(element: Element, target: Target, same: Comparison, recorded: boolean): boolean {
  const { label, text, row, column, near, within, shadow, text_in } = target;
  const among = (wanted: string | string[] | undefined, read: () => string[]) => {
    const found = wanted === undefined ? [] : read();
    return [wanted ?? []].flat().every((each) => found.some((text) => same(text, each)));
  };
  const [texts, rows, places] = [[text ?? []].flat(), [row ?? []].flat(), [text_in ?? []].flat()];
  // Each text has its own place: a row from Oslo to Rome is not the row from Rome to Oslo.
  const placesOf = (at: number) =>
    places.length === texts.length + rows.length ? places.slice(at, at + 1) : places;
  const holds = (root: Element | undefined, wanted: string, at: number, except?: Element) =>
    (root ? (except ? piecesOf(root) : [root]) : []).some((piece) =>
      partsOf(piece, except).some(
        (part) => same(part.text, wanted) && (!text_in || isAt(part.holder, piece, placesOf(at))),
      ),
    );
  return (
    among(label, () => labelsFor(element)) &&
    among(column, () => (recorded ? columnsOf(element) : columnNames(element))) &&
    texts.every((wanted, at) => holds(element, wanted, at)) &&
    (recorded
      ? rows.every((wanted, at) => holds(recordedRow(element, target), wanted, texts.length + at, element))
      : among(row, () => rowTexts(element))) &&
    among(near, () => textsBeside(element)) &&
    among(within, () => (recorded ? titlesAbove(element) : sectionTitles(element))) &&
    (!shadow || isInside(hostsOf(element), [shadow].flat()))
  );
}
