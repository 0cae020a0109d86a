import { diffArrays } from 'diff';
import type { Outline } from './outline.ts';
import { type Part, partOf } from './parts.ts';
import { renderAll, type Style } from './render.ts';

/** Beyond this many changed lines, the new outline is the shorter story. */
const MOST_EDITS = 600;
const MOST_REMOVED_SHOWN = 6;

function diff(before: string[], after: string[]): string[] | undefined {
  return diffArrays(before, after, { maxEditLength: MOST_EDITS })?.flatMap(({ added, removed, value }) => {
    if (added) return value.map((line) => `+ ${line}`);
    if (!removed) return [];
    const gone = value.map((line) => `- ${line}`);
    if (gone.length <= MOST_REMOVED_SHOWN) return gone;
    return [
      ...gone.slice(0, MOST_REMOVED_SHOWN - 1),
      `- and ${gone.length - MOST_REMOVED_SHOWN + 1} more lines`,
    ];
  });
}

export function wholeOf(outline: Outline, style: Style, part?: number): Part {
  return partOf(renderAll(outline.lines, style).join('\n') || 'The page is empty.', 'snapshot', part);
}

/** What differs between two outlines, or undefined if the later one had better be shown whole. */
export function changesOf(before: Outline | undefined, after: Outline, style: Style): string | undefined {
  if (before?.prefix !== after.prefix) return undefined;
  const changes = diff(renderAll(before.lines, style), renderAll(after.lines, style));
  if (!changes) return undefined;
  const caveat = after.partial ? ` in the first ${after.lines.length} lines of this long page` : '';
  if (!changes.length) return `Nothing has changed${caveat}.`;
  const { text, next_part } = partOf(changes.join('\n'), 'snapshot');
  return next_part ? undefined : `Changes${caveat}:\n${text}`;
}
