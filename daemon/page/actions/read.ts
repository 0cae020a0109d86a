import { ConiferError } from '../../contract/errors.ts';
import type { PageInput } from '../../contract/page.ts';
import { element, frameOf, hasTarget, search } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import type { Line, Outline } from '../script-types.ts';
import { controlsOf } from '../snapshot/controls.ts';
import { changesOf, isCovered, wholeOf } from '../snapshot/diff.ts';
import { LINES_A_PART, outlineOf } from '../snapshot/outline.ts';
import { elementOf, render } from '../snapshot/render.ts';
import { capture } from '../snapshot/screenshot.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { readTexts } from '../tabs/read-frames.ts';
import { clip, partOf } from '../text-parts.ts';
import type { Handlers, Outcome } from './handlers.ts';

const MOST_MATCHES = 2000;
const WHOLE_PAGE = Number.MAX_SAFE_INTEGER;
const RECORDS = new Set(['row', 'listitem', 'article']);

/** Where a list is made of plain boxes: the words before a control, or the controls after some words. */
function neighbours(lines: Line[], hit: number): number[] {
  const beside = (index: number) => lines[index]?.depth === lines[hit]?.depth;
  if (lines[hit]?.ref) return beside(hit - 1) && !lines[hit - 1]?.ref ? [hit - 1] : [];
  const after = [hit + 1, hit + 2, hit + 3];
  const end = after.findIndex((index) => !(beside(index) && lines[index]?.ref));
  return end < 0 ? after : after.slice(0, end);
}

/** Indexes of the lines that match, each with its row and that row's controls, which tell look-alikes apart. */
function withContext(lines: Line[], hits: number[]): number[] {
  const shown = new Set<number>();
  for (const hit of hits) {
    let start = hit;
    let depth = lines[hit]?.depth ?? 0;
    for (
      let index = hit - 1;
      index >= Math.max(0, hit - 20) && !RECORDS.has(lines[start]?.role ?? '');
      index--
    ) {
      const line = lines[index];
      if (!line || line.depth >= depth) continue;
      depth = line.depth;
      if (RECORDS.has(line.role)) start = index;
    }
    shown.add(start).add(hit);
    if (!RECORDS.has(lines[start]?.role ?? '')) for (const index of neighbours(lines, hit)) shown.add(index);
    const top = lines[start]?.depth ?? 0;
    for (let index = start + 1; index <= start + 12 && (lines[index]?.depth ?? -1) > top; index++)
      shown.add(index);
  }
  return [...shown].sort((a, b) => a - b);
}

async function matchingLines(operation: Operation, { text, role, selector }: PageInput<'find'>) {
  if (selector !== undefined && text === undefined) {
    const { matches, count, shown } = await search(operation, { selector, role }, MOST_MATCHES);
    const hits = matches.map(([, line]) => (shown ? line : { ...line, state: 'hidden' }));
    return { hits, count, shown: hits };
  }
  if (selector !== undefined || (text === undefined && role === undefined))
    throw new ConiferError('invalid-field', 'Give either text or selector, or role alone.');
  const { lines } = await outlineOf(operation, { limit: WHOLE_PAGE, inFront: false });
  const wanted = text?.replace(/\s+/g, ' ').trim().toLowerCase() ?? '';
  // Redacted first, or guesses could spell a secret out.
  const holds = (words: string) => words !== '' && operation.redact(words).toLowerCase().includes(wanted);
  const says = ({ name, value = '', hint = '', options = [] }: Line) =>
    [name, value, hint, ...options].some(holds);
  const all = lines.flatMap((line, index) =>
    (!role || line.role === role.toLowerCase()) && (!wanted || says(line)) ? index : [],
  );
  const first = all.slice(0, MOST_MATCHES);
  const pick = (indexes: number[]) => indexes.flatMap((index) => lines[index] ?? []);
  // Only the start of a long list is shown.
  const matchesFirst = ({ options, ...line }: Line): Line => ({
    ...line,
    options: options && [...options.filter(holds), ...options.filter((option) => !holds(option))],
  });
  return { hits: pick(first), count: all.length, shown: pick(withContext(lines, first)).map(matchesFirst) };
}

export const pageReaders: Handlers<'snapshot' | 'find' | 'read' | 'screenshot', Outcome> = {
  async snapshot(operation, { diff, part = 1, urls, controls, ...target }) {
    const { tab } = operation;
    const style = { ...operation.style, urls };
    const limit = controls ? WHOLE_PAGE : part * LINES_A_PART;
    const shown = controls ? controlsOf : (outline: Outline) => outline;
    if (diff && controls)
      throw new ConiferError('invalid-field', 'A diff is of the whole page. Leave out controls.');
    if (hasTarget(target)) {
      if (diff)
        throw new ConiferError('invalid-field', 'A diff is of the whole page. Leave out ref and selector.');
      return wholeOf(
        shown(await outlineOf(operation, { limit }, await element(operation, target))),
        { ...style, everyOption: true },
        part,
      );
    }
    // Later reports compare with as many lines as they read themselves.
    const outline = await outlineOf(operation, { limit: part * LINES_A_PART });
    const changes = diff && part === 1 ? changesOf(tab.snapshot, outline, style) : undefined;
    if (part === 1) tab.snapshot = tab.reported = outline;
    if (part === 1 && !isCovered(outline)) tab.uncovered = outline;
    const whole = controls && outline.partial ? await outlineOf(operation, { limit }) : outline;
    return { title: outline.title, ...(changes ? { text: changes } : wholeOf(shown(whole), style, part)) };
  },

  async find(operation, input) {
    const { hits, count, shown } = await matchingLines(operation, input);
    if (!count) return { text: 'Nothing matches.', matches: [] };
    const style = { ...operation.style, urls: true };
    const top = shown.reduce((least, { depth }) => Math.min(least, depth), Number.POSITIVE_INFINITY);
    const lines = shown.map((line) => ' '.repeat(line.depth - top) + clip(render(line, style), 2500));
    const found = partOf(lines.join('\n'), 'find', input.part);
    const inPart = new Set(found.text.match(/(?<=\[ref=)\w+/g));
    const heading = `${count} ${count === 1 ? 'match' : 'matches'}${count > hits.length ? `, of which the first ${hits.length}` : ''}:`;
    const matches = hits.filter(({ ref }) => ref && inPart.has(ref)).map((line) => elementOf(line, style));
    return { ...found, text: `${heading}\n${found.text}`, matches };
  },

  async read(operation, { part, ...target }) {
    if (!hasTarget(target)) {
      const texts = await readTexts(operation);
      return partOf(operation.redact(texts.filter(Boolean).join('\n\n')), 'read', part);
    }
    const found = await element(operation, target);
    await operation.settings.announce?.({ target: found });
    const inner = found.role === 'iframe' ? await frameOf(found.frame, found.ref) : undefined;
    const frame = inner ?? found.frame;
    await frame.discover();
    operation.target = found;
    return partOf(operation.redact(await frame.ask('prose', inner ? null : found.ref)), 'read', part);
  },

  async screenshot(operation, { full_page, format = 'png', ...target }) {
    await operation.tab.main.ask('loaded', true).catch(ignoreGone);
    operation.target = hasTarget(target) ? await element(operation, target) : undefined;
    const { data, size, cut } = await capture(
      operation,
      format,
      operation.target ?? (full_page ? 'page' : 'viewport'),
    );
    const text = `A screenshot of ${size.width}×${size.height} pixels${cut ? ', of the top of a taller page' : ''}.`;
    return { text, screenshot: data, media_type: `image/${format}`, screenshot_size: size };
  },
};
