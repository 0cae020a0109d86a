// Reads a table, a grid or a repeated list as rows, through its scrolling and its pages.

import { Readable } from 'node:stream';
import { stringify } from 'csv-stringify/sync';
import { isAnswered, isUnderWay, type WireRequest, wasDenied } from '../../browser/wire/entries.ts';
import { asksSite } from '../../browser/wire/own-requests.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { ExtractedTable, PageInput, Target } from '../../contract/page.ts';
import { asPlainCell } from '../../util/spreadsheet.ts';
import { nameColumns } from '../column-names.ts';
import type { Drawn, ExtractScript } from '../extract-types.ts';
import { element, hasTarget, search } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import { fold } from '../same-text.ts';
import type { Frame } from '../tabs/frame.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { readFrames } from '../tabs/read-frames.ts';
import { split } from '../text-parts.ts';
import { DrawnRows } from './drawn-rows.ts';
import type { Handlers, Outcome } from './handlers.ts';
import { clickOn } from './pointer.ts';
import { settle } from './settle.ts';

const SCRIPT = 'dist/page/injected/extract.entry.js';
const DEFAULT_MAX_ROWS = 10_000;
const LOOK_EVERY_MS = 50;
const MOST_STEPS_BACK = 12;

type Cells = Record<string, string>;

const ask = <Name extends keyof ExtractScript>(
  frame: Frame,
  name: Name,
  ...values: Parameters<ExtractScript[Name]>
) => frame.call<Awaited<ReturnType<ExtractScript[Name]>>>(SCRIPT, name, ...values);

class Extraction {
  private readonly columns = new Map<string, string>();
  private rows: Cells[] = [];
  private total?: number;
  private skipped = false;
  /** A request that the page made as it was scrolled has failed, or has no answer. */
  private lacksAnswer = false;
  /** Since rows were last gained. */
  private stepsBack = 0;
  private hasPager = false;
  private frame: Frame;

  constructor(
    private readonly operation: Operation,
    private readonly input: PageInput<'extract'>,
  ) {
    this.frame = operation.tab.main;
  }

  async run(): Promise<ExtractedTable> {
    const { pages = 1, max_rows: most = DEFAULT_MAX_ROWS } = this.input;
    await this.locate();
    let reason: string | undefined;
    for (let page = 1, previous: Cells[] = [], unfoldedIn: string | undefined; ; page++) {
      const rows = await this.readPage(most);
      // "Load more" adds to the rows, whose times may tick meanwhile, where "Next" replaces them.
      const adds = unfoldedIn === this.frame.prefix;
      const grew = rows.length > previous.length && (adds || same(rows.slice(0, previous.length), previous));
      if (adds && !grew) {
        reason = `The list did not grow after page ${page - 1}.`;
        break;
      }
      if (!grew && mayHaveGrown(previous, rows)) {
        reason = `Page ${page} begins like the one before, so its rows may be those again.`;
        break;
      }
      const isForeign = page > 1 && !grew && !sharesColumns(rows, previous);
      if (grew) this.rows = this.rows.slice(0, this.rows.length - previous.length).concat(rows);
      else if (!isForeign) this.rows = this.rows.concat(rows.slice(movedDown(previous, rows)));
      previous = rows;
      const next = await this.nextControl();
      this.hasPager ||= next !== undefined;
      unfoldedIn = next?.ref && (await ask(this.frame, 'addsRows', next.ref)) ? this.frame.prefix : undefined;
      if (isForeign) reason = `Page ${page} does not show the list.`;
      else if (this.rows.length > most) reason = `There are more than the ${most} rows of max_rows.`;
      else if (next && page >= pages)
        reason = `There is a next page. Give a higher number of pages to go on.`;
      else if (next) reason = await this.turnPage(next, page);
      if (reason || !next) break;
    }
    if (this.lacksAnswer) reason ??= 'The page asked for more as it was scrolled, and did not get it.';
    if (this.skipped) reason ??= 'The page left some out as it was scrolled.';
    if (!reason && this.total && this.total > this.rows.length)
      reason = `The page says that it has ${this.total} rows.`;
    const follower = reason ? undefined : await this.follower();
    if (follower && uncounted(follower) !== uncounted(this.input.not_next ?? ''))
      reason = `${JSON.stringify(follower)} below the list may bring more. Give it as next if it does, and as not_next if not.`;
    return { ...this.named(this.rows.slice(0, most)), complete: !reason, reason, followed_by: follower };
  }

  /** Only where nothing else has told where the list ends. */
  private async follower(): Promise<string | undefined> {
    if (this.hasPager || this.input.next || this.total === this.rows.length) return undefined;
    const words = await ask(this.frame, 'follower');
    return words && this.operation.redact(words);
  }

  private async locate(): Promise<void> {
    const { operation, input } = this;
    const target = hasTarget(input) ? await element(operation, input) : undefined;
    await operation.announce({ target });
    operation.activity.begin();
    const sizes = target
      ? [[target.frame, await ask(target.frame, 'findCollection', target.ref)] as const]
      : await readFrames(operation, (frame) => ask(frame, 'findCollection', null, input.rows));
    const [frame, size = -1] = sizes.toSorted(([, a], [, b]) => b - a)[0] ?? [];
    if (!frame || size < 0)
      throw new ConiferError(
        'element-not-found',
        'There is no table, grid or repeated list there. Use read for its text.',
      );
    this.frame = frame;
    operation.extend();
  }

  /** Scrolls from the top to the end, and sideways where columns are missing. */
  private async readPage(most: number): Promise<Cells[]> {
    const { operation, frame } = this;
    const rows = new DrawnRows();
    const take = async () => {
      const drawn = await this.readAdjoining(rows);
      if (!drawn) return undefined;
      operation.extend();
      for (const [key, name] of drawn.columns) this.columns.set(key, this.columns.get(key) || name);
      const known = rows.size;
      rows.add(drawn);
      if (rows.size > known) this.stepsBack = 0;
      this.total = drawn.total ?? this.total;
      return drawn;
    };
    const first = operation.activity.made.length;
    await ask(frame, 'scrollRows', 'top');
    for (let atEnd = false, hasMoved = false; rows.size <= most; ) {
      const before = rows.size;
      const drawn = await take();
      if (drawn?.width && drawn.rows.some(({ cells }) => Object.keys(cells).length < (drawn.width ?? 0))) {
        do await take();
        while (await ask(frame, 'scrollRows', 'right'));
        if (await ask(frame, 'scrollRows', 'start')) await take();
      }
      if (atEnd && rows.size === before) {
        this.skipped ||= drawn?.blank === true;
        break;
      }
      atEnd = !(await ask(frame, 'scrollRows', 'down'));
      // Rows may come from the server as they scroll into view.
      if (atEnd || operation.activity.requests.length) await settle(operation);
      hasMoved ||= !atEnd;
      if (atEnd && hasMoved) this.lacksAnswer ||= !(await this.gotAnswers(first));
      operation.extend();
    }
    return rows.all;
  }

  /** A list that could not get its next rows looks just like one that has ended. */
  private async gotAnswers(first: number): Promise<boolean> {
    const { operation } = this;
    const { tab } = operation;
    const entries = tab.journal.of(tab.id);
    const asked = operation.activity.made
      .slice(first)
      .filter((request) => asksSite(request, tab.url, entries));
    const isOver = () => !asked.some(isUnderWay);
    if (!isOver()) {
      operation.extend();
      await operation.untilTab(isOver);
      await settle(operation);
    }
    const isLacking = (request: WireRequest) =>
      !isAnswered(request) || request.isArriving || wasDenied(request);
    // A page may ask again after an error.
    const latest = new Map(asked.map((request) => [request.url, request]));
    return ![...latest.values()].some((request) => !request.isPoll && isLacking(request));
  }

  /** A list that draws late may have been scrolled past some rows. */
  private async readAdjoining(rows: DrawnRows): Promise<Drawn | undefined> {
    for (;;) {
      const drawn = await this.read();
      if (!drawn || this.skipped || rows.adjoins(drawn)) return drawn;
      this.skipped = ++this.stepsBack > MOST_STEPS_BACK || !(await ask(this.frame, 'scrollRows', 'back'));
    }
  }

  private async read(): Promise<Drawn | undefined> {
    const json = await ask(this.frame, 'readRows', this.input.urls ?? false);
    return json === undefined ? undefined : JSON.parse(json);
  }

  private async nextControl(): Promise<Target | undefined> {
    const { next } = this.input;
    if (!next) return ask(this.frame, 'nextPage').then((ref) => (ref ? { ref } : undefined));
    const { matches, shown } = await search(this.operation, next, 1, 'act');
    const [frame, { ref = '' } = {}] = matches.at(-1) ?? [];
    return shown && frame && (await ask(frame, 'isUsable', ref)) ? { ref } : undefined;
  }

  /** Returns why, if no other rows came. */
  private async turnPage(next: Target, page: number): Promise<string | undefined> {
    const { operation } = this;
    const texts = async () => (await this.read().catch(ignoreGone))?.rows.map(({ cells }) => cells) ?? [];
    const [before, prefix] = [await texts(), this.frame.prefix];
    const first = operation.activity.made.length;
    operation.extend();
    await clickOn(operation, await element(operation, next), 'Went through the pages.', 0);
    await settle(operation);
    if (this.frame.prefix !== prefix) await this.relocate();
    // Until its answer comes, or instead of it, a list may show rows that only stand in.
    else if (!(await this.gotAnswers(first))) return `The site did not give the rows after page ${page}.`;
    for (; operation.remainingMs; await operation.sleep(LOOK_EVERY_MS)) {
      const now = await texts();
      if (now.length && !same(now, before)) return undefined;
    }
    return `The rows did not change after page ${page}.`;
  }

  /** A ref ends with its page, and the largest collection is then the best guess. */
  private async relocate(): Promise<void> {
    const { operation, input } = this;
    const target = hasTarget(input) && !input.ref ? await element(operation, input) : undefined;
    this.frame =
      target?.frame ?? (operation.tab.frames().includes(this.frame) ? this.frame : operation.tab.main);
    await ask(this.frame, 'findCollection', target?.ref ?? null, input.rows);
  }

  private named(rows: Cells[]): Pick<ExtractedTable, 'columns' | 'rows'> {
    const { redact } = this.operation;
    const used = [...this.columns].filter(([key, name]) => name || rows.some((row) => row[key]));
    if (used.every(([key]) => /^\d{4}/.test(key))) used.sort(([a], [b]) => a.localeCompare(b));
    const columns = nameColumns(used.map(([key, header]) => [key, redact(header)]));
    const recordOf = (row: Cells) =>
      Object.fromEntries(used.map(([key], index) => [columns[index], redact(row[key] ?? '')]));
    return { columns, rows: rows.map(recordOf) };
  }
}

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

const uncounted = (words: string) => fold(words.replace(/\d[\d.,]*/g, '0'));

/** An error page may have a list of its own. */
function sharesColumns(rows: Cells[], others: Cells[]): boolean {
  const [own, known] = [rows, others].map((some) => new Set(some.flatMap(Object.keys))) as [
    Set<string>,
    Set<string>,
  ];
  return (
    [...known].filter((key) => own.has(key)).length * 2 >=
    Math.min(known.size, 2 * Object.keys(others[0] ?? {}).length)
  );
}

/** The page is longer, and a column of words that told the rows before apart begins with theirs. */
function mayHaveGrown(previous: Cells[], rows: Cells[]): boolean {
  const begins = (key: string) =>
    new Set(previous.map((row) => row[key])).size === previous.length &&
    previous.every((row, index) => /\p{L}/u.test(row[key] ?? '') && row[key] === rows[index]?.[key]);
  return previous.length > 1 && rows.length > previous.length && Object.keys(previous[0] ?? {}).some(begins);
}

/** How many rows begin this page that ended the one before, as they do when rows are added above meanwhile. */
function movedDown(previous: Cells[], rows: Cells[]): number {
  const texts = previous.map((row) => JSON.stringify(row));
  const from = texts.indexOf(JSON.stringify(rows[0]));
  // In a list that has equal rows anyway, they are rows of their own.
  if (from < 0 || new Set(texts).size < texts.length) return 0;
  return same(previous.slice(from), rows.slice(0, texts.length - from)) ? texts.length - from : 0;
}

async function save(operation: Operation, file: string, { columns, rows }: ExtractedTable): Promise<string> {
  const lines = [columns, ...rows.map((row) => columns.map((name) => row[name] ?? ''))];
  const content = /\.json$/i.test(file)
    ? JSON.stringify(rows, null, 1)
    : stringify(
        lines.map((line) => line.map(asPlainCell)),
        { bom: true },
      );
  const path = await operation.tabs.browser.files.saveDownload(file, Readable.from([Buffer.from(content)]));
  operation.saved.push(path);
  return path;
}

export const extracting: Handlers<'extract', Outcome> = {
  async extract(operation, input) {
    const table = await new Extraction(operation, input).run();
    const { columns, rows, reason, followed_by } = table;
    const path = input.file && (await save(operation, input.file, table));
    const lines = [
      columns,
      ...(path ? rows.slice(0, 3) : rows).map((row) => columns.map((name) => row[name])),
    ];
    const [shown = '', rest] = split(lines.map((line) => JSON.stringify(line)).join('\n'));
    const count = `${rows.length} ${rows.length === 1 ? 'row' : 'rows'}${reason ? `, and that ${followed_by ? 'may not be' : 'is not'} all. ${reason}` : '.'}`;
    const where = path ? ` Saved as ${JSON.stringify(path)}. It begins:` : '';
    operation.summary = undefined;
    return {
      text: `${count}${where}\n${shown.trimEnd()}${rest ? '\n[Cut. Give file to save them all.]' : ''}`,
      table,
    };
  },
};
