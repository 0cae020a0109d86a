import {
  answerTo,
  type Entry,
  isAnswered,
  mayWrite,
  requestsIn,
  type WireRequest,
} from '../../browser/wire/entries.ts';
import type { Span } from '../../browser/wire/journal.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import type { SkillRun } from '../../contract/skills.ts';
import type { Page } from '../../page/page.ts';
import { Progress } from '../../util/progress.ts';
import { type Lookup, render, usesIn } from '../format/template.ts';
import type { CommitRecord, SendingContext } from '../replay/run-observer.ts';
import type { Stop } from '../replay/stop.ts';
import { answerFields, doubtOfStatus, saysNo } from './answers.ts';
import { asEdited } from './edited-values.ts';
import { EnteredFields, mayBeSearch } from './entered-fields.ts';
import type { Known } from './expected-fields.ts';
import { keyOf } from './find-fields.ts';
import { type Load, withFreshLoads } from './fresh-load.ts';
import { PassedPages } from './older-records.ts';
import { idsInAnswers } from './option-ids.ts';
import { describeRequest, isKind } from './request-kinds.ts';
import { RunGate } from './run-gate.ts';
import type { PageState } from './script-types.ts';
import { sentOf } from './sent.ts';
import { WorkedRows } from './worked-rows.ts';

const LAST_ANSWERS_MS = 2000;

export interface OutcomeOptions {
  dryRun: boolean;
  earlier: CommitRecord[];
  /** Stores a record. If it throws for one that is `sending`, that request does not leave. */
  store(record: CommitRecord): void;
  redact<Value>(value: Value): Value;
}

/** One run's dealings with the site: what waits to be sent, what has left, and what became of it. */
export class RunOutcome {
  readonly fields = new EnteredFields();
  readonly rows = new WorkedRows();
  readonly passed = new PassedPages();
  readonly records: CommitRecord[];
  /** The step of the outermost skill that is being done, and the item of its loop. */
  position: { step: number; item?: number } = { step: 0 };
  /** Whether the record of what it has sent was found with every value, since the last commit. */
  isConfirmed = false;
  /** Commits that no read-back covers. */
  hasUnverified = false;
  /** What is kept with the next commit, so that another attempt can look for it. */
  context?: () => CommitRecord['context'];
  /** Whether a write that is no commit may be made again by a retry. */
  mayRepeatOthers = true;
  readonly ids = new Map<string, string[]>();
  readonly counts: SendingContext['counts'] = {};
  /** The page as it was before a dialog opened, behind which it can't be asked. */
  behindDialog?: PageState;
  readonly dryRun: boolean;
  gate!: RunGate;
  private page!: Page;
  private span?: Span;
  private close?: (linger: boolean) => void;
  private readonly byRequest = new Map<WireRequest, CommitRecord>();

  constructor(private readonly options: OutcomeOptions) {
    this.records = structuredClone(options.earlier);
    this.dryRun = options.dryRun;
  }

  get entries(): Entry[] {
    return this.span?.entries ?? [];
  }

  get sentInThisStep(): boolean {
    return this.records.some(
      ({ step, state, repeatable }) => step === this.position.step && state !== 'refused' && !repeatable,
    );
  }

  /** From here on every write stops at the gate. */
  async open(page: Page, plan: Plan): Promise<void> {
    const { gate } = page.browser;
    this.page = page;
    this.span = gate.journal.span();
    const ledger = {
      entries: this.entries,
      rows: this.rows,
      entered: () => this.fields.texts,
      sending: (request: WireRequest, role: string) => {
        if (role === 'commit') this.rows.markSent();
        const repeatable = role === 'extra' || (role === 'other' && this.mayRepeatOthers) || undefined;
        this.byRequest.set(
          request,
          this.add(describeRequest(request), {
            repeatable,
            context: role === 'commit' ? this.context?.() : undefined,
          }),
        );
        return () => this.settle(this.recordOf(request), 'refused');
      },
    };
    this.gate = new RunGate(gate, ledger, this.dryRun);
    if (!this.dryRun && JSON.stringify(plan.steps).includes('"commit"')) gate.connections.prepare();
    this.close = await this.gate.open();
  }

  add(request: string, more: Pick<CommitRecord, 'repeatable' | 'context'> = {}): CommitRecord {
    const number = (this.records.at(-1)?.number ?? 0) + 1;
    const { step, item } = this.position;
    const record: CommitRecord = {
      number,
      step,
      item,
      state: 'sending',
      ...this.options.redact({ request, ...more }),
    };
    this.options.store(record);
    this.records.push(record);
    return record;
  }

  recordOf(request: WireRequest): CommitRecord | undefined {
    return this.byRequest.get(request);
  }

  /** If it can't be stored it stays `sending` there, which is the cautious answer. */
  settle(
    record: CommitRecord | undefined,
    state: CommitRecord['state'],
    resume?: CommitRecord['resume'],
  ): void {
    if (!record) return;
    Object.assign(record, { state, resume: this.options.redact(resume) });
    try {
      this.options.store(record);
    } catch {}
  }

  /** A commit that Chromium may have sent twice stays open for good: neither an answer nor a record says how many the site took. */
  async giveUpResent(): Promise<CommitRecord | undefined> {
    let resent: CommitRecord | undefined;
    for (const [request, record] of this.byRequest) {
      if (record.state !== 'sending' || record.repeatable) continue;
      if (!(await this.page.browser.gate.connections.resends.mayInclude(request))) continue;
      this.byRequest.delete(request);
      resent = Object.assign(record, { context: undefined });
      this.settle(record, 'sending');
    }
    return resent;
  }

  known(
    { plan, values: { text: lookup } }: { plan: Plan; values: { text: Lookup } },
    was?: SendingContext,
  ): Known {
    let edited: Known['asEdited'] | undefined;
    return {
      asEdited(template) {
        edited ??= asEdited(plan);
        return edited(template);
      },
      lookup,
      idsOf: (label) => [
        ...((was ? was.ids[label] : this.ids.get(label)) ?? []),
        ...idsInAnswers(label, this.entries),
      ],
      membersOf: (template, field) =>
        this.fields.members.flatMap((each) =>
          each.template === template && keyOf(each.name) === keyOf(field) ? each.value : [],
        ),
      replacedBy: (template) => (was ? was.replaced[template] : this.fields.replaced.get(template)),
      isNew: (template) =>
        (was?.differed.includes(template) ?? this.fields.differed.has(template)) &&
        !mayBeSearch(plan, template),
      failsAnyway: (request) => (plan.requests?.fails ?? []).some((kind) => isKind(kind, request, lookup)),
      isUntouched: (template) => !(was?.changed.includes(template) ?? this.fields.changed.has(template)),
      // A fixed text that no step has entered was edited out of the skill.
      isLeftOut: (template) =>
        !this.fields.templates.has(template) &&
        (this.fields.skipped.has(template) || !usesIn(template).length || render(template, lookup) === ''),
    };
  }

  loading<Result>(signal: AbortSignal, use: (load: Load) => Promise<Result>): Promise<Result> {
    return withFreshLoads(this.page, signal, (id) => this.gate.readingTabs.add(id), use);
  }

  /** Takes in the last answers, and ends the gate. */
  async end(stop?: Stop): Promise<void> {
    if (!this.span) return;
    const completed = !stop;
    const open = () =>
      [...this.byRequest].filter(([, { state, context }]) => state === 'sending' && !context);
    const { journal } = await this.page.activeTab().catch(() => ({ journal: undefined }));
    const isOver = () => open().every(([request]) => isAnswered(request) || request.method === 'WS');
    this.close?.(!completed || this.dryRun || this.fields.any);
    if (journal)
      await Progress.run({ timeoutMs: LAST_ANSWERS_MS, graceMs: LAST_ANSWERS_MS }, (progress) =>
        progress.until(isOver, [[journal, 'change']]),
      );
    await this.giveUpResent();
    // Such a write has no example to compare with, so the page's objection to its step leaves it unknown.
    const { step } = this.position;
    const isDisputed = (record: CommitRecord) =>
      record.step === step &&
      /^(dialog_open|refused)$/.test(stop?.reason ?? '') &&
      !this.records.some((other) => other.step === step && !other.repeatable);
    for (const [request, record] of open()) {
      const doubt = request.method === 'WS' ? undefined : doubtOfStatus(request);
      if (doubt?.isRefusal || (record.repeatable && saysNo(answerFields(request))))
        this.settle(record, 'refused');
      else if (record.repeatable && (completed || !(doubt || isDisputed(record))))
        this.settle(record, 'taken');
    }
    // Whatever slipped past the gate has left all the same.
    for (const request of requestsIn(this.entries))
      if (
        mayWrite(request) &&
        !request.verdict &&
        request.method !== 'WS' &&
        answerTo(request).status &&
        !request.previous &&
        !this.gate.readingTabs.has(request.tab) &&
        /^(Fetch|XHR|Document|Ping)$/.test(request.type)
      )
        this.records.push({
          number: 0,
          step: this.position.step,
          request: '',
          state: 'taken',
          repeatable: true,
        });
    this.span.close();
  }

  describe(completed: boolean): Pick<SkillRun, 'sent' | 'confirmed'> {
    const sent = sentOf(this.records, completed);
    return {
      sent,
      confirmed: completed && sent.state !== 'unknown' && this.isConfirmed && !this.hasUnverified,
    };
  }
}
