import type { Line, Outline } from '../script-types.ts';

const KEPT = new Set(['heading', 'alert', 'status', 'dialog', 'alertdialog']);
const RECORDS = new Set(['row', 'listitem', 'article']);

/** What can be acted on, with headings and alerts. Look-alikes say which row they are in. */
export function controlsOf(outline: Outline): Outline {
  const keyOf = ({ role, name }: Line) => `${role} ${name}`;
  const counts = new Map<string, number>();
  for (const line of outline.lines) counts.set(keyOf(line), (counts.get(keyOf(line)) ?? 0) + 1);

  const above: { line: Line; words: string; kept: boolean }[] = [];
  const lines = outline.lines.flatMap((line, index): Line | [] => {
    while ((above.at(-1)?.line.depth ?? -1) >= line.depth) above.pop();
    const record = above.findLast(({ line }) => RECORDS.has(line.role));
    const row = counts.get(keyOf(line)) === 1 ? undefined : record?.words || undefined;
    if (record) record.words ||= line.name;
    const depth = above.filter(({ kept }) => kept).length;
    const isMessage = above.some(({ line }) => line.role === 'alert' || line.role === 'status');
    const next = outline.lines[index + 1];
    // The words before a control without a name are often its label.
    const isLabel = line.role === 'text' && next?.ref !== undefined && !next.name && !next.url;
    const kept = line.ref !== undefined || KEPT.has(line.role) || isMessage || isLabel;
    above.push({ line, words: line.name, kept });
    return kept ? { ...line, depth, row } : [];
  });
  return { ...outline, lines };
}
