import { diffArrays } from 'diff';
import { commonEnds } from '../common-ends.ts';
import type { Outline } from '../script-types.ts';
import { type Part, partOf } from '../text-parts.ts';
import { renderAll, type Style } from './render.ts';

/** Beyond this many changed lines, the new outline is the shorter story. */
const MOST_EDITS = 600;
const MOST_REMOVED_SHOWN = 6;

/** The ref that follows a line's role and name, and not one that the page wrote in its text. */
const refIn = (line: string) => /^ *\w+ (?:"(?:[^"\\]|\\.)*" )?\[ref=(\w+)/.exec(line)?.[1];

/** Lines marked + for new, - for gone, and ~ for a control that is as it now reads. */
function diff(before: string[], after: string[]): string[] | undefined {
  const runs = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  const refsOf = (kind: 'added' | 'removed') =>
    new Set(runs?.flatMap((run) => (run[kind] ? run.value.flatMap((line) => refIn(line) ?? []) : [])));
  const [come, left] = [refsOf('added'), refsOf('removed')];
  return runs?.flatMap(({ added, removed, value }) => {
    if (added) return value.map((line) => `${left.has(refIn(line) ?? '') ? '~' : '+'} ${line}`);
    const gone = removed
      ? value.filter((line) => !come.has(refIn(line) ?? '')).map((line) => `- ${line}`)
      : [];
    if (gone.length <= MOST_REMOVED_SHOWN) return gone;
    return [
      ...gone.slice(0, MOST_REMOVED_SHOWN - 1),
      `- and ${gone.length - MOST_REMOVED_SHOWN + 1} more lines`,
    ];
  });
}

/** Whether it is of a modal dialog alone. */
export const isCovered = ({ lines }: Outline): boolean => lines[0]?.modal === true;

export function wholeOf(outline: Outline, style: Style, part?: number): Part {
  const { lines, status = 0 } = outline;
  const refusal = status >= 400 ? `The server answered with HTTP status ${status}.\n` : '';
  const behind = isCovered(outline) ? 'A dialog covers the page, which is left out.\n' : '';
  return partOf(
    refusal + behind + (renderAll(lines, style).join('\n') || 'The page is empty.'),
    'snapshot',
    part,
  );
}

/** What differs between two outlines, or undefined if the later one had better be shown whole. */
export function changesOf(before: Outline | undefined, after: Outline, style: Style): string | undefined {
  if (before?.prefix !== after.prefix || isCovered(before) !== isCovered(after)) return undefined;
  const { head, tail } = commonEnds(before.lines, after.lines);
  const middle = ({ lines }: Outline) => renderAll(lines.slice(head, lines.length - tail), style);
  const changes = diff(middle(before), middle(after));
  if (!changes) return undefined;
  const caveat = after.partial ? ` in the first ${after.lines.length} lines of this long page` : '';
  if (!changes.length) return `Nothing has changed${caveat}.`;
  const { text, next_part } = partOf(changes.join('\n'), 'snapshot');
  return next_part ? undefined : `Changes${caveat}:\n${text}`;
}
