// The ways in which a text on the page may equal a text in a target. A part of a text is never enough.
import { collapse } from '../dom/names.ts';

export type Comparison = (found: string, wanted: string) => boolean;

/** Without the colon or star that ends a label. */
const tidy = (text: string) =>
  collapse(text)
    .normalize()
    .replace(/(?<=.)[\s:*]+$/, '');

const loosen = (text: string) =>
  tidy(text)
    .toLowerCase()
    .replace(/(?<=.)(\s*\(\d+\)|,? \(?\d+ of \d+\)?|…|\.\.\.)$/, '')
    .replace(/[‘’]/g, "'");

export const exactly: Comparison = (found, wanted) => tidy(found) === tidy(wanted);

export const inAnyCase: Comparison = (found, wanted) => exactly(found.toLowerCase(), wanted.toLowerCase());

/** Letter case, a closing ellipsis and a count in brackets may differ. */
export const loosely: Comparison = (found, wanted) => loosen(found) === loosen(wanted);

export const renumbered: Comparison = (found, wanted) =>
  loosely(found.replace(/\d+/g, '0'), wanted.replace(/\d+/g, '0'));
