import { type Entry, mayBeOfLoad, type WireRequest } from '../../browser/wire/entries.ts';
import { type Field, fieldsOf, operationIn } from '../../browser/wire/fields.ts';
import type { Gate, JudgeOptions, Verdict } from '../../browser/wire/gate.ts';
import { isOwnSite } from '../../browser/wire/own-requests.ts';
import { siteOf } from '../../browser/wire/site-of.ts';
import type { Write } from '../../contract/skill-checks.ts';
import type { AnyStep, Plan, Step } from '../../contract/skill-steps.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import { outputsOf } from '../format/steps-file.ts';
import { render } from '../format/template.ts';
import { hasGuard } from '../guarded-address.ts';
import { Stop, stopFor } from '../replay/stop.ts';
import {
  describeDifference,
  differenceIn,
  differencesIn,
  type Known,
  spelledOut,
  valuesOf,
} from './expected-fields.ts';
import { idsInAnswers } from './option-ids.ts';
import {
  commitOf,
  describeRequest,
  hasAddress,
  isGraphQlQuery,
  isKind,
  nonCommits,
  uncounted,
  writesOf,
} from './request-kinds.ts';
import { carries, isTelling } from './same-value.ts';
import type { WorkedRows } from './worked-rows.ts';

/** A commit that a step owes. */
export interface Due {
  write: Write;
  sends: string[];
  request?: WireRequest;
}

/** The step that is being done. */
export interface Doing {
  step: Step;
  plan: Plan;
  known: Known;
  pageUrl: string;
  dues: Due[];
  /** Why a request like its commit was refused. A field that saves itself may yet send the whole value. */
  objection?: Stop;
  /** Its element is not quite the example's, so any write that the example did not make is a stop. */
  mayOnlyRead?: boolean;
}

export interface Ledger {
  readonly entries: Entry[];
  readonly rows: WorkedRows;
  /** What the run has entered, and not yet sent in a commit. */
  entered(): string[];
  /** It is about to leave, and doesn't if this throws. The result takes that back. */
  sending(request: WireRequest, role: 'commit' | 'extra' | 'other'): () => void;
}

export const isEntry = ({ action }: AnyStep): boolean => /^(fill|type|select|check)$/.test(action);

export const saysWhatCommits = (plan: Plan): boolean =>
  plan.requests !== undefined ||
  flatten(plan.steps).some((step) => isPageStep(step) && step.commit !== undefined);

export const hasCommit = (plan: Plan): boolean =>
  flatten(plan.steps).some((step) => isPageStep(step) && step.commit);

/** It neither commits nor gives anything back, so its work may be that of a link which looked plain. */
export const showsNoWork = (plan: Plan): boolean =>
  !outputsOf(plan).length &&
  !flatten(plan.steps).some((step) => isPageStep(step) && (step.commit || step.download));

const commitsIn = (plan: Plan) =>
  flatten(plan.steps)
    .filter(isPageStep)
    .flatMap((step) => writesOf(commitOf(step)));

/** Of two kinds that fit a request, as `/orders/*` and `/orders/draft` may, the one that says more is meant. */
const wordsIn = (kind: string) => kind.split(' ')[1]?.replace(/^\w+:\/\/[^/]*|[*/]/g, '').length ?? 0;

function duesOf(step: Step): Due[] {
  const commit = commitOf(step);
  return writesOf(commit).map((write) => ({ write, sends: write === commit ? (commit.sends ?? []) : [] }));
}

/** Decides for one run which requests leave. */
export class RunGate {
  /** Once it is set, only reads leave. */
  halt?: Stop;
  /** A dry run has met its commit, and that was like the example's. */
  wasReady = false;
  /** What a dry run has refused on its way. */
  readonly withheld: WireRequest[] = [];
  /** Tabs in which the run only loads pages. */
  readonly readingTabs = new Set<string>();
  private doing?: Doing;
  /** A field may save itself a step sooner than in the example, where it waited for the focus to go. */
  private early?: { step: AnyStep; dues: Due[] };
  private readonly left: WireRequest[] = [];
  private readonly byItself = new Set<string>();
  private isOver = false;

  constructor(
    private readonly gate: Gate,
    private readonly ledger: Ledger,
    private readonly dryRun: boolean,
  ) {}

  /** Resolves with what ends it. With `linger`, what the page still has to send of the run stays refused until someone acts. */
  async open(): Promise<(linger: boolean) => void> {
    // A GET that commits may do its work at any hop.
    const also: JudgeOptions['also'] = (request) =>
      request.method === 'GET' &&
      this.doing !== undefined &&
      (this.isSentOn(request) ||
        commitsIn(this.doing.plan).some(({ request: kind = '' }) =>
          hasAddress(kind, request, this.doing?.known.lookup),
        ));
    const release = await this.gate.judge((request) => this.judge(request), { also, last: true });
    return (linger) => {
      this.isOver = true;
      if (!linger) return release();
      this.gate.linger(release);
    };
  }

  begin(step: Step, next: AnyStep | undefined, context: Omit<Doing, 'step' | 'dues'>): Doing {
    const dues = this.early?.step === step ? this.early.dues : duesOf(step);
    const maySaveEarly =
      next &&
      isPageStep(next) &&
      isEntry(step) &&
      commitOf(next)?.fields &&
      !(next.when || next.each || next.all);
    this.early = maySaveEarly ? { step: next, dues: duesOf(next) } : undefined;
    this.doing = { step, dues, ...context };
    return this.doing;
  }

  private isSentOn({ method, previous }: Pick<WireRequest, 'method' | 'previous'>): boolean {
    return previous?.verdict === 'pass' && previous.method === method;
  }

  private async judge(request: WireRequest): Promise<Verdict> {
    const { doing } = this;
    if (this.isSentOn(request)) await this.sendOnce(request);
    if (!doing || request.previous?.verdict === 'pass' || isGraphQlQuery(request)) return 'pass';
    const { step, plan, known } = doing;
    const fields = fieldsOf(request);
    const isListed = (kinds: string[] = []) => kinds.some((kind) => isKind(kind, request, known.lookup));
    const carriesEntry = () =>
      this.ledger.entered().some((value) => isTelling(value) && carries(fields, value));
    // A reviewer's mark on the step outweighs the list, and so does a sender that the example did not hear.
    const isRead =
      isListed(uncounted(plan.requests)) &&
      !(step.commit === true && carriesEntry()) &&
      !(plan.requests?.partial && request.isOfWorker);
    const others = nonCommits(plan.requests);
    // One kind of request may serve for reading and for saving. Its fields then tell which this is.
    const isLike = ({ request: kind = '', fields: expected = {} }: Write) =>
      (kind.split(' ')[1]?.includes('?') || !isOwnPage(request, doing.pageUrl)) &&
      (plan.requests ? isKind(kind, request, known.lookup) : hasAddress(kind, request, known.lookup)) &&
      !isListed(others.filter((other) => wordsIn(other) > wordsIn(kind))) &&
      (!isRead || Object.keys(expected).some((name) => valuesOf(name, fields).length));
    const isCommit = commitsIn(plan).some(isLike);
    // What fetches a draft as the page loads may keep one after an input.
    const mayKeep = () =>
      isListed(plan.requests?.extras?.filter((kind) => plan.requests?.reads?.includes(kind))) &&
      this.latestBefore(request)?.kind === 'input';
    // No page needs a statistic's answer, so a dry run need not trust that it is one.
    if (isRead && !isCommit && !mayKeep())
      return this.dryRun && !isListed(plan.requests?.reads) ? 'refuse' : 'pass';
    // The address of a link that commits may also be a plain page's.
    const mayBeCommit =
      isCommit &&
      (hasGuard(request.url) ||
        (plan.requests && operationIn(request)) ||
        (commitOf(step) && !this.readingTabs.has(request.tab)));
    if (request.method === 'GET' && !mayBeCommit) return 'pass';
    if (this.readingTabs.has(request.tab))
      return mayBeOfLoad(request) && !(isCommit && plan.requests) ? 'pass' : 'refuse';

    const hasValues = carriesEntry();
    const isExtra = isListed(plan.requests?.extras) && !isCommit;
    const isOwn =
      !hasValues &&
      !(isExtra && step.action !== 'open') &&
      this.isPagesOwn(request, doing) &&
      !(isCommit && plan.requests);
    if (this.isOver) return isOwn || !(hasValues || isCommit || this.dryRun) ? 'pass' : 'refuse';
    const due = [...doing.dues, ...(this.early?.dues ?? [])].find(
      (each) => !each.request && isLike(each.write) && this.mayBe(each, request, fields),
    );
    if (isListed(plan.requests?.autosaves) && !(due && hasMarks(due.write, fields, known))) return 'refuse';
    if (due) return this.commit(due, request, fields, doing);
    if (isCommit && this.left.some((sent) => sent.url === request.url && isSameContent(sent, fields)))
      return 'refuse';
    // It may be work that the example missed, and then there is nothing to check it by.
    const mayBeMissed = plan.requests?.partial && !isExtra && !isCommit && typeof step.commit !== 'boolean';
    if (
      mayBeMissed &&
      step.action !== 'open' &&
      request.type !== 'Ping' &&
      this.latestBefore(request)?.kind === 'input'
    ) {
      this.haltUnless(false, unexpected(request));
      return 'refuse';
    }
    if (isOwn || (step.commit === false && !isCommit)) return 'pass';
    if (this.halt) return 'refuse';

    if (plan.requests && !isExtra && step.commit !== true && (isCommit || hasValues || doing.mayOnlyRead)) {
      // Statistics and the like may copy what is typed. They don't get it, and the run goes on.
      if (isCommit || siteOf(request.url) === siteOf(doing.pageUrl))
        doing.objection = this.haltUnless(isEntry(step) && isCommit, unexpected(request));
      return 'refuse';
    }
    if (!this.dryRun)
      return this.send(request, isExtra ? 'extra' : 'other', hasValues || step.commit === true);
    this.withheld.push(request);
    return 'refuse';
  }

  /** A stored skill knows no operation, so at an address that serves many its values say which request is meant. */
  private mayBe({ sends }: Due, request: WireRequest, fields: Field[]): boolean {
    const { plan, known } = this.doing as Doing;
    return (
      plan.requests !== undefined ||
      !sends.length ||
      !operationIn(request) ||
      sends.some((value) => carries(fields, render(value, known.lookup)))
    );
  }

  private async commit(due: Due, request: WireRequest, fields: Field[], doing: Doing): Promise<Verdict> {
    if (this.halt) return 'refuse';
    const { known, step } = doing;
    // What a dry run has not uploaded can't be there.
    const expected = Object.entries(due.write.fields ?? {}).filter(
      ([, each]) => !(this.withheld.length && /^(file|filled)$/.test(spelledOut(each).as ?? '')),
    );
    const lost = due.sends
      .map((value) => render(value, known.lookup))
      .filter((value) => value.trim() && !request.hasFile && !carries(fields, value));
    const [difference] = [
      ...differencesIn(fields, Object.fromEntries(expected), known),
      ...lost.map((wanted) => ({ name: '', wanted })),
    ];
    const { rows, entries } = this.ledger;
    const reason = difference
      ? describeDifference(difference)
      : rows.objectionTo(due.write, fields, (label) => idsInAnswers(label, entries));
    if (reason) {
      const message = `${describeRequest(request)} was not sent, since ${reason}.`;
      doing.objection = this.haltUnless(isEntry(step), new Stop('value_changed', message));
      return 'refuse';
    }
    if (this.dryRun) {
      this.wasReady = true;
      this.haltUnless(
        false,
        new Stop(
          'dry_run',
          `The dry run ends here. ${describeRequest(request)} was ready, and was not sent.`,
        ),
      );
      return 'refuse';
    }
    due.request = request;
    const verdict = await this.send(request, 'commit', true);
    if (verdict === 'refuse') due.request = undefined;
    return verdict;
  }

  private async send(
    request: WireRequest,
    role: Parameters<Ledger['sending']>[1],
    mustGoOnce: boolean,
  ): Promise<Verdict> {
    try {
      if (this.halt || this.isOver) return 'refuse';
      const withdraw = this.ledger.sending(request, role);
      if (mustGoOnce && request.method !== 'WS')
        await this.sendOnce(request).catch((error) => {
          withdraw();
          throw error;
        });
    } catch (error) {
      this.haltUnless(false, stopFor(error));
      return 'refuse';
    }
    this.left.push(request);
    return 'pass';
  }

  private async sendOnce(request: WireRequest): Promise<void> {
    const { connections, journal } = this.gate;
    await connections.clearFor(request);
    connections.resends.watch(request, journal);
  }

  private haltUnless(goesOn: boolean, stop: Stop): Stop {
    if (!goesOn) this.halt ??= stop;
    return stop;
  }

  /** The input or the load that a request follows. */
  private latestBefore({ tab, seq }: WireRequest): Entry | undefined {
    return this.ledger.entries.findLast(
      (entry) =>
        entry.tab === tab &&
        entry.seq < seq &&
        (entry.kind === 'input' || (entry.kind === 'navigation' && entry.loaderId)),
    );
  }

  /** It came of a load and of no input, or it goes to a site that the skill doesn't work on. */
  private isPagesOwn(request: WireRequest, { step, plan, pageUrl }: Doing): boolean {
    if (!mayBeOfLoad(request)) return false;
    const kind = describeRequest(request);
    const latest = this.latestBefore(request);
    if (latest?.kind === 'navigation' || (step.action === 'open' && !this.isOver)) this.byItself.add(kind);
    const site = siteOf(request.url);
    const isWorkedOn = () =>
      isOwnSite(request, pageUrl, this.ledger.entries) ||
      commitsIn(plan).some(({ request: other = '' }) => siteOf(other.split(' ')[1] ?? '') === site);
    // Where a kind has no operation, what a load sends says nothing of what a click does.
    return (
      (this.byItself.has(kind) &&
        (latest?.kind === 'navigation' ||
          step.action === 'open' ||
          (!commitOf(step) && saysWhatCommits(plan)))) ||
      (!this.dryRun && saysWhatCommits(plan) && !commitOf(step) && !isWorkedOn())
    );
  }
}

/** For a stored link's kind, which has no keys to tell it from the page at its path. */
const isOwnPage = ({ method, url }: WireRequest, pageUrl: string) =>
  method === 'GET' && !hasGuard(url) && [/#.*/s, /[?#].*/s].some((end) => pageUrl.replace(end, '') === url);

/** A commit's fixed words tell it from an autosave that falls into its step. */
function hasMarks({ fields: expected = {} }: Write, fields: Field[], known: Known): boolean {
  const marks = Object.entries(expected).filter(([, each]) =>
    /^(state|filled)$/.test(spelledOut(each).as ?? ''),
  );
  return marks.every(
    ([name, each]) => valuesOf(name, fields).length && !differenceIn(fields, name, each, known),
  );
}

const isSameContent = (sent: WireRequest, fields: Field[]) => {
  const text = (all: Field[]) => JSON.stringify(all.filter(({ name }) => name !== 'id'));
  return text(fieldsOf(sent)) === text(fields);
};

const unexpected = (request: WireRequest) =>
  new Stop(
    'value_changed',
    `The page was about to send ${describeRequest(request)}, which the example did not at this step. It was not sent. If it only reads, mark the step as no commit, or add it to "reads".`,
  );
