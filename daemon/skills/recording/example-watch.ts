import { setTimeout as delay, setImmediate as yieldTurn } from 'node:timers/promises';
import { type Entry, isAnswered, lastDocumentIn, mayWrite, requestsIn } from '../../browser/wire/entries.ts';
import { fieldsOf } from '../../browser/wire/fields.ts';
import type { Gate } from '../../browser/wire/gate.ts';
import type { ElementDescriptor, PageMessage, RecordedAction } from '../../contract/handoffs.ts';
import { UNDO_MS } from '../../contract/page-events.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { Progress } from '../../util/progress.ts';
import { catchUp } from '../outcome/catch-up.ts';
import { type ExampleValue, picksInAddress, valuesOf } from '../outcome/find-fields.ts';
import { idsInAnswers } from '../outcome/option-ids.ts';
import { askPage, canAnswer, type Held, stateOf } from '../outcome/outcome-script.ts';
import { carries, isTelling } from '../outcome/same-value.ts';
import type { HeldRow, PageState } from '../outcome/script-types.ts';
import { pairedIds } from '../outcome/worked-rows.ts';
import { requestsOf } from './effects.ts';
import type { ExampleRow } from './row-fields.ts';

const LOOK_EVERY_MS = 200;
/** How long after an action or a write a passing message is looked out for. */
const LOOK_FOR_MS = 3000;
const MOST_ENTRIES = 3000;
const MOST_VALUES = 80;
const MOST_MESSAGES = 40;
const LONGEST_MESSAGE = 300;
const LONGEST_CAPTION = 40;

interface Standing {
  url: string;
  texts: string[];
}

/** An action's place in the journal, and what the page showed after it. */
export interface Mark {
  /** Absent if it failed. A fill and its Enter are two. */
  actions: RecordedAction[];
  at: number;
  tab: Tab;
  element?: Held;
  messages: Map<string, PageMessage>;
  seen?: PageState;
  stood?: Standing;
  row?: HeldRow;
}

/** The texts by which an action chooses or picks something. */
export const labelsOf = (element: ElementDescriptor | undefined, chosen: string[]): string[] => {
  const { own = [], row = [] } = element?.around ?? {};
  return [
    ...chosen,
    element?.target.label ?? element?.target.name ?? [],
    ...[...own, ...row].map(({ text }) => text),
  ].flat();
};

/** Watches what a demonstration's actions lead to. Each has the span from its own time to the next one's. */
export class ExampleWatch {
  private entries: Entry[] = [];
  private readonly marks: Mark[] = [];
  private readonly ids = new Map<string, string[]>();
  private readonly asking = new Set<Promise<unknown>>();
  private readonly timer = setInterval(() => void this.lookIfLively(), LOOK_EVERY_MS).unref();
  private readonly opened: Promise<() => void>;
  private readonly isOpen: (text: string) => boolean;
  private readonly sharedWorkers = new Set<string | undefined>();
  private readonly standing = new WeakMap<Tab, Standing>();
  private isLooking = false;
  private isClosed = false;

  /** `isOpen` says whether a text that was entered may be kept. It is given for a person, whose pages are left as they are. */
  constructor(
    private readonly gate: Gate,
    isOpen?: (text: string) => boolean,
  ) {
    gate.journal.on('entry', this.keep);
    this.isOpen = isOpen ?? (() => true);
    this.opened = isOpen ? gate.watch() : gate.judge(() => 'pass');
  }

  get last(): Mark | undefined {
    return this.marks.at(-1);
  }

  async ready(): Promise<void> {
    await this.opened;
  }

  mark(tab: Tab, at = Date.now(), element?: Held): Mark {
    const mark = { actions: [], at, tab, element, messages: new Map(), stood: this.standing.get(tab) };
    this.marks.push(mark);
    this.noteSharedWorkers();
    return mark;
  }

  /** Notes what the page says before the next action. From its first look on, it also notes what it comes to show. */
  async glance(tab: Tab, element?: Held): Promise<void> {
    const { url } = tab;
    const { messages = [] } = (await stateOf(tab, 0, [], element).catch(() => undefined)) ?? {};
    this.standing.set(tab, {
      url,
      texts: messages.map(({ text }) => (text.length > LONGEST_CAPTION ? '' : text)),
    });
  }

  /** What happened from then on was a replay's doing. */
  passOver(since = Infinity): void {
    this.entries = this.entries.filter(({ at }) => at < since);
  }

  /** Notes what the page pairs with the labels that an action chooses or picks. */
  askIds({ frame }: Pick<Held, 'frame'>, labels: string[]): Promise<unknown> {
    const asked: Promise<unknown> = askPage(frame, 'idsOf', labels)
      .then((found) =>
        found?.map((ids, index) =>
          this.ids.set(labels[index] ?? '', [...(this.ids.get(labels[index] ?? '') ?? []), ...ids]),
        ),
      )
      .catch(() => {})
      .finally(() => this.asking.delete(asked));
    this.asking.add(asked);
    return asked;
  }

  rowOf({ frame, ref }: Held): Promise<HeldRow | undefined> {
    return askPage(frame, 'heldRow', ref, false).catch(() => undefined);
  }

  /** Notes the row of a person's action, which has been done already. */
  askRow(mark: Mark, { frame }: Pick<Held, 'frame'>, { around }: ElementDescriptor): void {
    const asked: Promise<unknown> = askPage(frame, 'heldRow', null, false)
      .then((row) => {
        // They may have pressed another since.
        if (around.row.some(({ text }) => row?.keys.includes(text))) mark.row = row;
      })
      .catch(() => {})
      .finally(() => this.asking.delete(asked));
    this.asking.add(asked);
  }

  /** Waits for the last action's writes, and for the page to show their answers. */
  async settle({ isEnd = false } = {}): Promise<void> {
    const { last } = this;
    if (!last) return;
    const writes = () =>
      requestsIn(this.since(last)).filter((request) => mayWrite(request) && request.method !== 'WS');
    const isOpen = () =>
      writes().some(
        (request) =>
          !isAnswered(request) && (request.hasFile || request.type === 'Document' || this.hasValue(request)),
      );
    const { tab } = last;
    if (writes().length || isEnd)
      await Progress.run({ timeoutMs: UNDO_MS, graceMs: LOOK_FOR_MS }, async (progress) => {
        await progress.until(
          () => !isOpen() || !canWait(tab),
          [
            [tab, 'change'],
            [tab.journal, 'change'],
          ],
        );
        await catchUp(tab, () => this.since(last), progress);
      }).catch(() => {});
    await this.look(last);
  }

  /** A page may save only once its Undo period is over. Whoever acts next ends the wait. */
  async listenOn(): Promise<void> {
    const { last } = this;
    let isTouched = false;
    const touch = () => {
      isTouched = true;
      this.gate.journal.off('entry', this.keep);
    };
    this.gate.once('touched', touch);
    await this.settle({ isEnd: true });
    const hasSaved = () => {
      const writes = last ? requestsIn(this.since(last)).filter(mayWrite) : [];
      return this.typed.length
        ? writes.some((request) => this.hasValue(request))
        : writes.some(({ type }) => type !== 'Ping');
    };
    const mayBeComing = async () =>
      last &&
      !isTouched &&
      !hasSaved() &&
      canAnswer(last.tab) &&
      askPage(last.tab.main, 'isCountingDown').catch(() => false);
    let waited = false;
    for (const until = Date.now() + UNDO_MS; Date.now() < until && (await mayBeComing()); waited = true)
      await delay(LOOK_EVERY_MS / 4);
    if (waited && !isTouched) await delay(LOOK_EVERY_MS / 4).then(() => this.settle());
    this.gate.off('touched', touch);
    if (isTouched && !this.isClosed) this.gate.journal.on('entry', this.keep);
  }

  /** Gives each action its effects, as they stand. */
  async describe(): Promise<void> {
    this.noteSharedWorkers();
    await Promise.all(this.asking);
    const { entries: all } = this;
    let values: ExampleValue[] = [];
    const known = new Map<string, string[]>();
    const idsOf = (label: string) => {
      if (!known.has(label)) known.set(label, [...(this.ids.get(label) ?? []), ...idsInAnswers(label, all)]);
      return known.get(label) ?? [];
    };
    const rows: ExampleRow[] = [];
    const marks = this.marks.filter(({ actions }) => actions.length);
    for (const [index, mark] of marks.entries()) {
      const action = mark.actions.at(-1) as RecordedAction;
      const own = mark.actions
        .flatMap(valuesOf)
        .filter(({ kind, text }) => kind !== 'text' || this.isOpen(text));
      const added = [...picksInAddress(action.page_url), ...own];
      const isReplaced = (old: ExampleValue) =>
        added.some((value) =>
          old.kind === 'pick'
            ? value.kind === 'pick' && value.text === old.text
            : old.kind === value.kind &&
              (old.name ?? old.label) !== undefined &&
              old.name === value.name &&
              old.label === value.label,
        );
      values = [...values.filter((old) => !isReplaced(old)), ...added];
      while (values.length > MOST_VALUES)
        values.splice(
          Math.max(
            0,
            values.findIndex(({ kind }) => kind === 'pick'),
          ),
          1,
        );
      const { row } = mark;
      if (row) rows.push({ action, row, paired: pairedIds(row, (text) => idsInAnswers(text, all)) });
      const span = all.filter(({ at }) => at >= mark.at && at < (marks[index + 1]?.at ?? Infinity));
      const setting = {
        values,
        own,
        rows,
        idsOf,
        all,
        pageUrl: action.page_url,
        isLoad: action.type === 'navigate',
      };
      const early = index
        ? []
        : requestsOf(
            all.filter(({ at }) => at < mark.at),
            { ...setting, values: [], own: [], isLoad: true },
          ).filter(({ isRead }) => isRead);
      const { seen, element, messages, stood } = mark;
      const landing = span.findLast((entry) => entry.kind === 'navigation' && entry.tab === mark.tab.id);
      const isNewPage = span.some((entry) => entry.kind === 'navigation' && entry.loaderId);
      action.effects = {
        requests: [...early, ...requestsOf(span, setting)],
        messages: [...messages.values()],
        stood: action.type !== 'fill' && stood?.url === action.page_url ? stood.texts : undefined,
        shown: seen?.shown.filter(this.isOpen) ?? [],
        closed: (element && seen && !seen.stillThere && !seen.holdsValues) || undefined,
        cameBack: seen?.invalid.length ? 'invalid' : isNewPage && seen?.holdsValues ? 'filled' : undefined,
        landing_url: landing && 'url' in landing ? landing.url : undefined,
        isAnswerPage: lastDocumentIn(span)?.method === 'POST' || undefined,
        hasSharedWorker: this.sharedWorkers.has(URL.parse(action.page_url)?.origin) || undefined,
        downloaded: span.some(({ kind }) => kind === 'download') || undefined,
      };
      await yieldTurn();
    }
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.timer);
    this.gate.journal.off('entry', this.keep);
    this.entries = [];
    void this.opened.then((release) => release());
  }

  private readonly keep = (entry: Entry): void => {
    const isAsset =
      entry.kind === 'request' && !/^(Fetch|XHR|Document|Ping|Other|WebSocket)$/.test(entry.type);
    if (
      isAsset ||
      (entry.kind === 'request' && entry.type === 'Other' && !mayWrite(entry)) ||
      this.entries.push(entry) <= MOST_ENTRIES
    )
      return;
    // Plain reads go first, with their answers.
    this.entries.splice(
      Math.max(
        0,
        this.entries.findIndex((old) => old.kind === 'request' && old.method === 'GET'),
      ),
      1,
    );
  };

  /** One that a person's page has started, or any page before the recording, is not the page's own, and is not heard. */
  private noteSharedWorkers(): void {
    const asked: Promise<unknown> = Progress.atMost(LOOK_FOR_MS, this.gate.originsWithSharedWorker())
      .then((origins) => origins?.map((origin) => this.sharedWorkers.add(origin)))
      .catch(() => {})
      .finally(() => this.asking.delete(asked));
    this.asking.add(asked);
  }

  private get typed(): string[] {
    const values = this.marks.slice(-MOST_VALUES).flatMap(({ actions }) => actions.flatMap(valuesOf));
    return [
      ...new Set(
        values.flatMap(({ kind, text }) =>
          kind === 'text' && isTelling(text) && this.isOpen(text) ? text : [],
        ),
      ),
    ];
  }

  private hasValue(request: Entry & { kind: 'request' }): boolean {
    const { typed } = this;
    const fields = fieldsOf(request);
    return !typed.length || typed.some((value) => carries(fields, value));
  }

  private since({ at }: Mark): Entry[] {
    return this.entries.filter((entry) => entry.at >= at);
  }

  private async lookIfLively(): Promise<void> {
    const { last } = this;
    const latest = last && (requestsIn(this.since(last)).findLast(mayWrite) ?? last);
    if (!last || !latest || this.isLooking || Date.now() - latest.at > LOOK_FOR_MS) return;
    this.isLooking = true;
    await this.look(last).finally(() => (this.isLooking = false));
  }

  private async look(mark: Mark): Promise<void> {
    const state = await stateOf(mark.tab, mark.at, this.typed, mark.element).catch(() => undefined);
    if (!state || mark !== this.last) return;
    // A person gives no notice of their next action.
    if (state.messages.length !== mark.seen?.messages.length) void this.glance(mark.tab);
    mark.seen = state;
    for (const message of state.messages)
      if (
        message.text.length <= LONGEST_MESSAGE &&
        (mark.messages.size < MOST_MESSAGES || message.kind !== 'text')
      )
        mark.messages.set(message.text, message);
  }
}

const canWait = (tab: Tab) => !tab.ended && !tab.dialog && !tab.crashed;
