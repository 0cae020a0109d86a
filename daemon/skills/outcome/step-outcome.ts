import { setTimeout as delay } from 'node:timers/promises';
import { answerTo, lastDocumentIn, requestsIn } from '../../browser/wire/entries.ts';
import type { Commit } from '../../contract/skill-checks.ts';
import type { AnyStep, Step } from '../../contract/skill-steps.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { isPageStep } from '../format/step-tree.ts';
import { render } from '../format/template.ts';
import type { RunContext } from '../replay/run-context.ts';
import type { CommitRecord } from '../replay/run-observer.ts';
import { Stop } from '../replay/stop.ts';
import type { Found } from '../replay/target-waiter.ts';
import { type Doubt, doubtOf, doubtOfStatus, isBulk, isDenial, isEmptyAnswer } from './answers.ts';
import { mayBeSearch } from './entered-fields.ts';
import { checksContent } from './error-page.ts';
import { describeDifference, idTemplatesIn } from './expected-fields.ts';
import { needsPassedPages } from './older-records.ts';
import { askPage, stateOf } from './outcome-script.ts';
import { PageSigns } from './page-signs.ts';
import { commitOf, describeRequest } from './request-kinds.ts';
import { isEntry, saysWhatCommits, showsNoWork } from './run-gate.ts';
import { StepWire } from './step-wire.ts';
import { Verifier } from './verifier.ts';

const INPUT = /^(click|press|check|select|drag|upload|dialog)$/;
const LOOK_EVERY_MS = 25;
/** How long a site may go on with a request whose sender has died, and with one that it did not answer in time. */
const AT_WORK_MS = { cut: 10_000, late: 600_000 };

/** Checks what one step is about to send, and finds out what the site made of it. */
export class StepOutcome {
  readonly wire: StepWire;
  private readonly commit?: Commit;
  private readonly formUrl: string;
  private signs?: PageSigns;
  /** Stands for a commit that the gate can't know, such as a link that changes something. */
  private unseen?: CommitRecord;

  constructor(
    private readonly context: RunContext,
    private readonly step: Step,
    private readonly next: AnyStep | undefined,
    private readonly tab: Tab,
    private readonly timeoutMs: number,
  ) {
    const { outcome, plan, values } = context;
    this.commit = commitOf(step);
    this.formUrl = tab.url;
    outcome.mayRepeatOthers = saysWhatCommits(plan) && !(this.commit && !this.commit.request);
    outcome.context = () => ({
      url: this.formUrl,
      outputs: Object.fromEntries(values.outputs),
      ids: Object.fromEntries(
        idTemplatesIn(this.commit)
          .map((template) => render(template, values.text))
          .map((label) => [label, this.wire.doing.known.idsOf(label)]),
      ),
      changed: [...outcome.fields.changed],
      differed: [...outcome.fields.differed],
      replaced: Object.fromEntries(outcome.fields.replaced),
      awaitedUntil: Date.now() + AT_WORK_MS.cut,
      counts: { ...outcome.counts },
    });
    this.wire = new StepWire(context, step, next, tab, timeoutMs);
  }

  /** Call it before the input. Returns false if the record has its values already and the page offers no save. */
  async prepare(found: Found | undefined): Promise<boolean> {
    const { step, commit, tab } = this;
    const { outcome, plan, values } = this.context;
    if (this.next?.action === 'dialog' && !tab.dialog) outcome.behindDialog = await stateOf(tab, 0);
    if (found && !outcome.dryRun && needsPassedPages(plan)) {
      const commits = outcome.records.filter(({ repeatable }) => !repeatable);
      await outcome.passed.note(tab, outcome.entries, commits.length);
    }
    if (step.commit === false || (!commit && !INPUT.test(step.action))) return true;
    if (commit) await this.wire.untilUploaded();
    if (found?.disabled && (await this.isThereAlready())) return false;
    const isEnter = step.action === 'press' && /(^|\+)(Enter|Return)$/i.test(step.key);
    const isUnmarked = !saysWhatCommits(plan);
    const purpose =
      step.action === 'click' && found && (commit || isUnmarked || outcome.fields.any)
        ? await askPage(found.frame, 'purposeOf', found.ref)
        : undefined;
    const sends = purpose === 'sends' || (step.action === 'click' && commit !== undefined);
    if ((commit || sends || isEnter) && !tab.dialog && !isEntry(step)) {
      await outcome.fields.check({ leave: sends && !(outcome.dryRun && isUnmarked) });
      const problem =
        found &&
        (purpose === 'sends' || (isEnter && commit)) &&
        (await askPage(found.frame, 'formProblem', found.ref));
      if (problem)
        throw new Stop('value_changed', `The form was not sent, since the page refuses it. ${problem}`);
    }
    // Where a skill doesn't say which request commits, the gate may not see it: a link can change something too.
    const isHarmless =
      purpose === 'shows' ||
      step.action === 'select' ||
      (step.action === 'press' && /^(Tab|Escape|Arrow\w+)$/.test(step.key));
    const mayCommitUnseen = commit ? !commit.request : isUnmarked && !isHarmless;
    const mayBeLink = /^(click|press)$/.test(step.action) && showsNoWork(plan) && !isUnmarked;
    if ((mayCommitUnseen || mayBeLink) && outcome.dryRun)
      throw new Stop(
        'dry_run',
        `The dry run ends here, before the first step that ${commit ? 'commits' : 'may commit'}.`,
      );
    if (commit?.verify && !outcome.dryRun) {
      const verifier = new Verifier(this.context);
      verifier.countPassed(commit.verify, this.formUrl);
      if (!tab.dialog) await verifier.countOnPage(commit.verify, tab);
    }
    if (commit || mayCommitUnseen) {
      this.signs = new PageSigns(tab, commit ?? {}, values.text, found);
      await this.signs.begin(tab.dialog && outcome.behindDialog);
    }
    if (mayCommitUnseen) this.unseen ??= outcome.add(step.action);
    return true;
  }

  /** For when the step ended before its input was sent. */
  withdraw(): void {
    this.context.outcome.settle(this.unseen, 'refused');
  }

  /**
   * Call it after the input. It resolves if the site took what the step sent, and throws a stop otherwise.
   * `checks` are the step's own, and `surprise` is a dialog that the example lacked.
   */
  async conclude(checks: () => Promise<void>, surprise: () => Stop | undefined): Promise<void> {
    const { outcome } = this.context;
    const { wire, commit, signs } = this;
    const { dues } = wire.doing;
    await wire.untilAnswered(signs, { mayStaySilent: this.changesNothing() });
    const resent = await outcome.giveUpResent();
    if (resent)
      throw new Stop(
        'unconfirmed',
        `A connection broke, and the browser may have sent ${resent.request} twice. Look at the site.`,
      );
    const sent = dues.flatMap(({ request }) => request ?? []);
    const own = outcome.mayRepeatOthers ? sent : [...sent, ...wire.others];
    if (this.unseen && (own.length || !commit)) outcome.settle(this.unseen, 'refused');
    const records = [
      ...own.map((request) => outcome.recordOf(request)),
      this.unseen?.state === 'sending' ? this.unseen : undefined,
    ].flatMap((record) => record ?? []);
    if (records.length || commit) await signs?.look();
    try {
      if (!records.length) return await this.withNothingSent(checks, surprise());
      const doubts = own.map((request) => {
        const due = dues.find((each) => each.request === request);
        const isHeard = request.method !== 'WS' || due?.write.answer;
        const doubt = isHeard
          ? due
            ? doubtOf(request, due.write, wire.doing.known)
            : doubtOfStatus(request)
          : undefined;
        return doubt;
      });
      const doubt = doubts.find(Boolean);
      const mayBeValue = doubt?.stop.reason === 'signed_out' && !signs?.asksForSignIn;
      if (mayBeValue && (await new Verifier(this.context).isSignedIn(this.formUrl)))
        doubt.stop = Object.assign(
          new Stop('refused', 'The site refused the step with 401, and is still signed in.'),
          { said: doubt.stop.said },
        );
      if (doubt?.isRefusal && own.length === 1) await this.stopIfHeld(records, doubt);
      for (const [index, request] of own.entries())
        if (doubts[index]?.isRefusal) outcome.settle(outcome.recordOf(request), 'refused');
      const taken = own.filter((_, index) => !doubts[index]);
      const halt = outcome.gate.halt ?? (dues.length > sent.length && !doubt ? this.silence() : undefined);
      if (halt || (doubt && taken.length) || doubt?.isRefusal) {
        for (const request of taken) outcome.settle(outcome.recordOf(request), 'taken');
        throw doubt?.stop ?? halt;
      }
      await this.withSent(records, doubt ?? this.doubtOfPage(surprise()), checks);
    } catch (error) {
      // What a page says of a request that the gate refused is no news.
      if (!(error instanceof Stop) || !signs || error === outcome.gate.halt) throw error;
      error.said = signs.words || error.said;
      if (signs.asksForSignIn && !Object.keys(this.context.plan.secrets).length)
        throw new Stop('signed_out', `The site asks for a sign-in, at ${this.tab.url}.`);
      throw error;
    }
  }

  /** A site may store the record, and then fail at what follows, such as a payment or a mail. */
  private async stopIfHeld(records: CommitRecord[], { stop }: Doubt): Promise<void> {
    const verify = this.commit?.verify;
    if (!verify || stop.reason !== 'refused' || stop.retryAfter !== undefined) return;
    const { finding } = await new Verifier(this.context).find(verify, { form: this.formUrl }, 'no');
    if (finding !== 'there' && finding !== 'altered') return;
    for (const record of records) this.context.outcome.settle(record, 'taken');
    throw Object.assign(stop, { message: `${stop.message} It holds the record all the same.` });
  }

  private async withNothingSent(checks: () => Promise<void>, surprise?: Stop): Promise<void> {
    const { gate } = this.context.outcome;
    const stop = gate.halt ?? surprise ?? this.wire.failure();
    if (stop) throw stop;
    if (!this.wire.doing.dues.length)
      return checks().catch((error) => Promise.reject(this.withRefusal(error)));
    if (!(await this.isThereAlready())) throw this.silence();
  }

  /** The page may have needed what a dry run refused. */
  private withRefusal(error: unknown): unknown {
    const refused = requestsIn(this.wire.entries).find(({ verdict }) => verdict === 'refuse');
    if (error instanceof Stop && refused && this.context.outcome.dryRun)
      error.message += ` The dry run did not send ${describeRequest(refused)}.`;
    return error;
  }

  private async withSent(
    records: CommitRecord[],
    given: Doubt | undefined,
    checks: () => Promise<void>,
  ): Promise<void> {
    const { outcome, values } = this.context;
    const { commit, tab } = this;
    const verify = commit?.verify;
    const settle = (state: CommitRecord['state'], isDone = false) => {
      // A later attempt can go on from here only if nothing that was entered still waits to be sent.
      // A link with no record to show may have set the session's current project, which other runs set too.
      const mayBeSwitch = commit?.request?.startsWith('GET ') && !verify && this.next !== undefined;
      const mayResume = isDone && (commit || !outcome.fields.any) && !mayBeSwitch;
      // An address that only took a form may do its work for a GET too.
      const isPosted = lastDocumentIn(this.wire.entries)?.method === 'POST';
      const url = isPosted && tab.url !== this.formUrl ? '' : tab.url;
      const resume = mayResume
        ? { url, outputs: Object.fromEntries(values.outputs), hasUnverified: outcome.hasUnverified }
        : undefined;
      for (const record of records) outcome.settle(record, state, resume);
    };
    let doubt = given;
    const awaitedUntil =
      doubt?.kind === 'open' ? Date.now() + AT_WORK_MS.late : doubt && doubt.kind !== 'changed' ? 0 : null;
    const wasDenied = isDenial(doubt?.kind);
    for (const { context } of records) if (context) Object.assign(context, { awaitedUntil, wasDenied });
    settle('sending');
    const failed = doubt
      ? undefined
      : await checks().then(
          () => this.wire.failure(),
          (error) => (error instanceof Stop ? error : Promise.reject(error)),
        );
    const mayLook = verify && !this.signs?.asksForSignIn;
    const places = { form: this.formUrl, landing: doubt || failed ? undefined : tab.url };
    const { finding, seen, isWhole, effect } = mayLook
      ? await new Verifier(this.context).find(verify, places, doubt?.kind ?? (failed && 'lost'))
      : ({ finding: 'unclear' } as const);

    const [difference] = seen?.differences ?? [];
    if (finding === 'altered') {
      const holds = difference
        ? `the site's record was loaded anew, and ${describeDifference(difference)}`
        : 'the site does not show the record';
      settle('taken');
      throw new Stop('unconfirmed', `The step was sent, but ${holds}.`);
    }
    if (finding === 'absent' && doubt && doubt.kind !== 'open') {
      settle('refused');
      throw Object.assign(doubt.stop, {
        message: `${doubt.stop.message} A look at the site found nothing of it.`,
      });
    }
    if (finding === 'absent') {
      // The page may be another than the example's, as for a visitor who is signed out. So this says nothing of the record.
      const place = difference
        ? ` Where the example showed its result, ${describeDifference(difference)}.`
        : '';
      const message = `The site answered as in the example, but a look at the site did not confirm it.${place}`;
      throw doubt?.stop ?? failed ?? new Stop('unconfirmed', message);
    }
    if (finding === 'unclear') {
      if (doubt?.kind === 'no' && !seen?.matches && this.isHandedBack()) settle('refused');
      doubt ??= failed ? undefined : await this.doubtOfSigns();
      if (doubt) throw doubt.stop;
      if (failed && !this.isAnswerTelling()) throw failed;
    }
    if (commit) outcome.fields.clear();
    outcome.isConfirmed = finding === 'there' && isWhole === true;
    // The drafter gives the values of a commit that has no read-back to the next one that has.
    const { steps } = this.context.plan;
    const isCovered =
      !verify &&
      outcome.position.item === undefined &&
      steps.slice(steps.indexOf(this.step) + 1).some((later) => isPageStep(later) && commitOf(later)?.verify);
    outcome.hasUnverified ||= !outcome.isConfirmed && !isCovered;
    for (const record of records) record.effect = effect;
    settle('taken', !failed);
    // The site's own data outweighs an address or a reaction, but not what a reviewer asked for.
    if (
      failed &&
      !(finding === 'there' && failed.reason === 'check_failed' && !checksContent(this.step.expect))
    )
      throw failed;
  }

  /** Like a 4xx status: in place of the example's redirect, the site has answered one record's form with itself. */
  private isHandedBack(): boolean {
    const [due, other] = this.wire.doing.dues;
    const { request } = due ?? {};
    if (!request || other || this.commit?.status !== '3xx' || isBulk(request)) return false;
    return lastDocumentIn(this.wire.entries) === answerTo(request) && this.signs?.isFormAgain === true;
  }

  private isAnswerTelling(): boolean {
    const { commit } = this;
    return (
      !commit?.request ||
      Boolean(commit.redirect ?? (commit.answer && !isEmptyAnswer(commit))) ||
      commit.status === '3xx'
    );
  }

  private doubtOfPage(surprise: Stop | undefined): Doubt | undefined {
    const { signs, step, tab, commit } = this;
    // With no example to go by, an alert may be good news: a check of the step's own, or a new page, then decides.
    const isExcused = !commit?.request && (checksContent(step.expect) || tab.url !== this.formUrl);
    const objects = signs?.asksForSignIn
      ? !Object.keys(this.context.plan.secrets).length
      : signs?.objections.length && !isExcused;
    const stop =
      surprise ??
      (objects ? new Stop('refused', 'The page shows an alert that the example did not.') : undefined);
    return stop && { stop, kind: 'alert' };
  }

  /** Without a read-back, the page must give the signs that the example's gave. */
  private async doubtOfSigns(): Promise<Doubt | undefined> {
    const { signs, commit } = this;
    const unconfirmed = (why: string): Doubt => ({
      stop: new Stop('unconfirmed', `The site did not confirm the step: ${why}.`),
      kind: 'no',
    });
    if (commit?.verify && !signs?.hasAny && !this.isAnswerTelling())
      return unconfirmed('its record could not be found, and its answer says nothing');
    for (const until = Date.now() + this.timeoutMs; signs; await signs.look()) {
      const [objection, missing] = [this.doubtOfPage(undefined), await signs.missing()];
      if (objection || !missing) return objection;
      if (Date.now() > until) return unconfirmed(missing);
      await delay(LOOK_EVERY_MS, undefined, { signal: this.context.signal });
    }
    return undefined;
  }

  /** Why the page has not sent what the step owes. */
  private silence(): Stop {
    const { gate, dryRun } = this.context.outcome;
    const { objection, dues } = this.wire.doing;
    const owed = dues.find(({ request }) => !request)?.write.request;
    if (objection) return objection;
    if (dryRun && gate.withheld.some((request) => this.wire.entries.includes(request)))
      return new Stop(
        'dry_run',
        `The dry run ends here. It refused a write that comes before ${owed}, so that was not checked.`,
      );
    return this.signs?.objections.length
      ? new Stop('refused', 'The page refused the step, and sent nothing.')
      : new Stop('unconfirmed', `The page sent no ${owed}.`);
  }

  private changesNothing(): boolean {
    const { verify } = this.commit ?? {};
    const { templates, changed } = this.context.outcome.fields;
    const isOnlySearch = [...changed].every((template) => mayBeSearch(this.context.plan, template));
    return verify !== undefined && !verify.adds && !verify.unchecked && templates.size > 0 && isOnlySearch;
  }

  private async isThereAlready(): Promise<boolean> {
    const { outcome } = this.context;
    const verify = this.commit?.verify;
    if (!verify || !this.changesNothing()) return false;
    const { finding, isWhole } = await new Verifier(this.context).find(verify, {
      form: this.formUrl,
      landing: this.formUrl,
    });
    if (finding !== 'there') return false;
    outcome.isConfirmed = isWhole === true;
    outcome.fields.clear();
    return true;
  }
}
