// Reads a date picker as a person does: a month's name and a year, above the numbers from 1 to that month's last day.
import { ancestorsOf, childrenOf, elementsIn, isVisible } from '../dom/tree.ts';

const TITLE_LEVELS = 6;
const TURNS = { back: /\bprev(ious)?\b|^[‹<←]$/i, on: /\bnext\b|^[›>→]$/i };
const BY_MORE_THAN_A_MONTH = /year|decade|super|double/i;

interface Month {
  /** YYYY-MM */
  name: string;
  days: Element[];
  /** It holds the title and the days. */
  sheet: Element;
}

const twoDigits = (number: number) => String(number).padStart(2, '0');
const isNumber = (element: Element) => /^\s*\d\d?\s*$/.test(element.textContent);
const precedes = (node: Node, other: Node) =>
  Boolean(node.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);

function textBefore(node: Node, end: Element): string {
  if (node === end || !precedes(node, end)) return '';
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || !isVisible(node)) return '';
  if (node instanceof HTMLSelectElement) return node.selectedOptions[0]?.label ?? '';
  if (node instanceof HTMLInputElement) return node.type === 'number' ? node.value : '';
  return childrenOf(node)
    .map((child) => textBefore(child, end))
    .join(' ');
}

/** The months that the text names, from 0, in English or in the page's language. */
function monthsIn(text: string): number[] {
  const words = new Set(text.toLowerCase().match(/\p{L}+/gu));
  const language = /^[a-z]{2,3}\b/i.exec(document.documentElement.lang)?.[0] ?? navigator.language;
  const named = (month: 'long' | 'short') => {
    const formats = ['en', language].map((locale) => new Intl.DateTimeFormat(locale, { month }));
    return [...Array(12).keys()].filter((index) =>
      formats.some((each) => words.has(each.format(new Date(2000, index)).toLowerCase().replace('.', ''))),
    );
  };
  const long = named('long');
  return long.length ? long : named('short');
}

function monthOf(days: Element[]): Month | undefined {
  const [first, last] = [days[0], days.at(-1)] as [Element, Element];
  const round = ancestorsOf(first).filter((outer) => outer.contains(last));
  for (const sheet of round.slice(0, TITLE_LEVELS)) {
    const title = textBefore(sheet, first);
    const [month, other] = monthsIn(title);
    const [year, ...years] = new Set(title.match(/\b(19|20)\d\d\b/g));
    if (month === undefined || !year) continue;
    const whole = new Date(Number(year), month + 1, 0).getDate() === days.length;
    const plain = other === undefined && !years.length;
    return whole && plain ? { name: `${year}-${twoDigits(month + 1)}`, days, sheet } : undefined;
  }
  return undefined;
}

/** The days of the neighbouring months, which fill a sheet's corners, are in no run from 1. */
function monthsShown(): Month[] {
  const runs: Element[][] = [];
  let run: Element[] = [];
  for (const element of elementsIn()) {
    if (element.childElementCount || !isNumber(element) || !isVisible(element)) continue;
    if (Number(element.textContent) !== run.length + 1) run = [];
    if (Number(element.textContent) !== run.length + 1) continue;
    if (run.push(element) === 28) runs.push(run);
  }
  return runs.flatMap((days) => monthOf(days) ?? []);
}

/** The elements that stand for a date, given as YYYY-MM-DD. */
export function daysFor(date: string): Element[] {
  return monthsShown()
    .flatMap(({ name, days }) => (date.startsWith(`${name}-`) && days[Number(date.slice(8)) - 1]) || [])
    .map((day) => day.closest('a, button') ?? day);
}

export function dateOf(element: Element): string | undefined {
  if (!/^\s*\d/.test(element.textContent)) return undefined;
  for (const { name, days } of monthsShown()) {
    const inside = days.filter((day) => element.contains(day));
    if (inside.length === 1) return `${name}-${twoDigits(Number(inside[0]?.textContent))}`;
  }
  return undefined;
}

function turnsBy(element: Element, way: RegExp): boolean {
  const said = ['aria-label', 'title', 'class'].map((name) => element.getAttribute(name) ?? '');
  const text = element.textContent.trim();
  const words = [...said, text].map((each) => each.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' '));
  return (
    // A day has a number, and so has the bar that holds both arrows and the title.
    /^\D{0,20}$/.test(text) &&
    !Object.values(TURNS).every((either) => either.test(words.join())) &&
    words.some((each) => way.test(each)) &&
    !BY_MORE_THAN_A_MONTH.test(words.join())
  );
}

/** A calendar's arrows come before its days. A form's own Next comes after them. */
function arrowOf({ sheet, days: [first] }: Month, way: RegExp): Element | undefined {
  for (const outer of ancestorsOf(sheet).slice(0, 3)) {
    const arrow = elementsIn(outer).find(
      (element) => first && precedes(element, first) && turnsBy(element, way) && isVisible(element),
    );
    if (arrow) return arrow;
  }
  return undefined;
}

/** The arrow that leads towards a date, and the month that it leads away from. */
export function arrowTowards(date: string): { arrow: Element; from: string } | undefined {
  const months = monthsShown();
  const [first, last] = [months[0], months.at(-1)];
  if (!first || !last || months.some(({ name }) => date.startsWith(name))) return undefined;
  const [month, way] = date < first.name ? [first, TURNS.back] : [last, TURNS.on];
  const arrow = arrowOf(month, way);
  return arrow && { arrow, from: month.name };
}

export function turnsMonth(element: Element): boolean {
  const near = ancestorsOf(element).slice(0, 3);
  const ways = Object.values(TURNS).filter((way) => near.some((each) => turnsBy(each, way)));
  return ways.some((way) => monthsShown().some((month) => arrowOf(month, way)?.contains(element)));
}
