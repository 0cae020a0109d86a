import { EventEmitter } from 'node:events';
import type { SessionBrowser } from '../../browser/session-browser.ts';
import { Sites } from '../../browser/sites.ts';
import type { WireRequest } from '../../browser/wire/entries.ts';
import type { Verdict } from '../../browser/wire/gate.ts';
import type { Change, ChangeMode } from '../../contract/changes.ts';
import { ConiferError } from '../../contract/errors.ts';
import { describeCounts } from '../../contract/run-words.ts';
import type { Batch } from '../../contract/runs.ts';
import type { CreateSession } from '../../contract/sessions.ts';
import type { SkillRun } from '../../contract/skills.ts';
import type { Control } from '../../desktop/control.ts';
import type { Page } from '../../page/page.ts';
import { Progress } from '../../util/progress.ts';
import { isGraphqlRead } from './answers.ts';
import { NOT_ALLOWED, type Question } from './approvals.ts';
import { ChangeLog, type OpenChange } from './change-log.ts';
import { Holder, type HoldingSession } from './holder.ts';
import { areRelated, Policy, Scope } from './policy.ts';
import { type Remarks, WindowChanges, type WindowOwner } from './window-changes.ts';

const REFUSED = "This session's `changes` refuses that.";
const LONGEST_WAIT_MS = 2 ** 30;

export interface TurnLimits {
  /** What the person wrote. The sites that it names may be changed. */
  words: string;
  /** For the answer to a question: the goal of the turn that asked, whose limits go on. */
  earlier?: string;
  sites?: string[];
  /** For a repair: whether a request is one of the skill's own. */
  commits?(request: WireRequest): boolean;
}

interface Turn extends Pick<TurnLimits, 'commits'> {
  scope: Scope;
}

interface ChangingSession extends HoldingSession {
  readonly page: Page;
  readonly control: Control;
  readonly skills: { readonly running?: string };
}

/** Decides which of a session's requests may leave, and lists them for its agent and MCP clients. */
export class SessionChanges implements WindowOwner {
  readonly log = new ChangeLog();
  private readonly holder: Holder;
  private readonly policy: Policy;
  private readonly allowedSites: Sites;
  private window?: WindowChanges;
  private readonly windows = new Set<WindowChanges>();
  /** It outlasts its turn until somebody else drives, since a page may send later what the agent began. */
  private turn?: Turn;
  private lastTurn?: Turn;
  private isInTurn = false;
  private hasMcpClient = false;
  /** A CDP client has driven since the last tool call. */
  private hasProgram = false;
  private dryRuns = 0;
  private readonly openBatches = new Map<string, OpenChange>();
  private readonly remarks = new WeakMap<WireRequest, Remarks>();
  private readonly events = new EventEmitter<{ change: [] }>().setMaxListeners(0);

  constructor(
    private readonly session: ChangingSession,
    request: CreateSession,
    /** Whether the site's skills know it as a read. */
    private readonly isKnownRead: (request: WireRequest) => boolean,
  ) {
    this.holder = new Holder(session);
    session.approvals.on('ended', () => this.events.emit('change'));
    this.policy = new Policy(request.changes);
    this.allowedSites = new Sites(request.allowed_sites);
    session.control.on('change', ({ held }) => held && this.handOver());
  }

  /** Whether a request waits for a person. */
  get isWaiting(): boolean {
    return this.holder.isWaiting;
  }

  get holds(): number {
    return this.holder.holds;
  }

  /** Only tools announce their actions. Of a program's or a skill's requests, any may be meant. */
  private get isDrivenByTools(): boolean {
    return this.turn !== undefined || (this.hasMcpClient && !this.hasProgram);
  }

  get doubts(): number {
    return this.log.doubts;
  }

  get pageUrl(): string {
    return this.window?.pageOf().url ?? '';
  }

  /** With each new window of the session, before it loads a page. */
  attach(browser: SessionBrowser): Promise<void> {
    const window = this.follow(new WindowChanges(browser, this.session.page, this));
    this.window = window;
    browser.on('tabs', () => this.turn?.scope.isOpen && this.noteFirstSite(window));
    return this.apply();
  }

  /** For work in a private window, which is held to the same limits. */
  async within<Result>(page: Page, work: () => Promise<Result>): Promise<Result> {
    this.follow(new WindowChanges(page.browser, page, this, true));
    await this.apply();
    return work();
  }

  /** Before a tool works the page. From an MCP client's first such call on, the session's changes are listed. */
  list(): Promise<void> {
    if (!this.isInTurn) this.handOver();
    this.hasProgram = false;
    this.hasMcpClient ||= !this.isInTurn;
    return this.apply();
  }

  beginTurn({ words, earlier, sites = [], commits }: TurnLimits): void {
    const before = earlier === undefined ? undefined : this.lastTurn;
    const scope = before?.scope ?? new Scope();
    for (const text of [before ? '' : (earlier ?? ''), words]) scope.addNamed(text);
    for (const site of sites) scope.add(site);
    const here = this.pageUrl;
    // The turn before may have strayed there.
    const isGiven = earlier === undefined && !this.holder.hasDenied(here);
    if (isGiven) scope.add(here);
    else if (here.startsWith('http')) scope.isOpen = false;
    this.turn = { scope, commits: before?.commits ?? commits };
    this.lastTurn = this.turn;
    this.isInTurn = true;
    for (const window of this.windows) window.finish();
    this.openBatches.clear();
    this.log.beginTurn();
  }

  /** A message that steers the turn may name further sites. */
  name(words: string): void {
    this.turn?.scope.addNamed(words);
  }

  /** Waits a while for answers, and withdraws what is still held. */
  async endTurn(signal: AbortSignal): Promise<Change[]> {
    await this.until(() => ![...this.windows].some((window) => window.isExpecting(true)), signal).catch(
      () => {},
    );
    this.holder.endTurn();
    // The gate hears of a withdrawal in a later task.
    await new Promise(setImmediate);
    this.isInTurn = false;
    return this.log.ofTurn();
  }

  noteProgram(): void {
    this.hasProgram = true;
    this.handOver();
  }

  /** Somebody other than the agent drives the session, so its last turn's limits end. */
  handOver(): void {
    if (this.isInTurn || !this.turn) return;
    this.turn = undefined;
    this.apply().catch(() => {});
  }

  /** Waits for a person's decisions, for as long as the caller can. */
  async awaitPerson({ signal, patienceMs }: { signal: AbortSignal; patienceMs?: number }): Promise<void> {
    if (!this.isWaiting) return;
    await this.until(() => !this.isWaiting, signal, patienceMs);
    // The gate hears of a decision in a later task.
    await new Promise(setImmediate);
  }

  /** Waits a while for the sites' answers. */
  async awaitAnswers(signal: AbortSignal): Promise<void> {
    await this.until(() => ![...this.windows].some((window) => window.isExpecting(false)), signal);
  }

  /** What a dry run's own checks keep back is no change that was meant. A real run may doubt what looks like a clean answer. */
  async duringSkill(name: string, dryRun: boolean, run: () => Promise<SkillRun>): Promise<SkillRun> {
    const { doubts, meant } = this.log;
    this.dryRuns += Number(dryRun);
    const result = await run().finally(() => (this.dryRuns -= Number(dryRun)));
    const { sent, stopped, url = '' } = result;
    const hasLeft = sent.state !== 'nothing' || this.log.meant > meant;
    const isDoubted = sent.state === 'unknown' || /^(unconfirmed|refused)$/.test(stopped?.reason ?? '');
    if (!dryRun && hasLeft && isDoubted && this.log.doubts === doubts)
      this.log.add({
        outcome: sent.state === 'nothing' ? 'refused' : 'unknown',
        method: 'SKILL',
        url: URL.parse(url)?.origin ?? '',
        operation: name,
        detail: stopped?.message,
      });
    return result;
  }

  /** Throws unless work in other sessions may change these sites. Undefined is one that can't be known yet. */
  async permit(origins: (string | undefined)[], question: Question, signal: AbortSignal): Promise<void> {
    const { allowedSites, turn } = this;
    if (allowedSites.restricted && !origins.every((url) => url && allowedSites.allows(url)))
      throw new ConiferError(
        'site-not-allowed',
        "That skill may open a site that is not among this session's allowed sites.",
      );
    if (turn?.scope.isOpen && origins[0]) turn.scope.add(origins[0]);
    const modes = origins.map(
      (url) =>
        this.policy.modeFor(url) ??
        (!turn || (url && turn.scope.includes(url) && !turn.commits) ? 'allow' : 'ask'),
    );
    const sites = origins.map((url) => url ?? 'a site that its rows name').join(', ');
    const asks = modes.includes('ask') && !modes.includes('refuse');
    const ending =
      asks &&
      (await this.session.approvals.ask(
        { ...question, summary: `${question.summary} It works on ${sites}.` },
        signal,
      ));
    const detail = modes.includes('refuse') ? REFUSED : ending && NOT_ALLOWED[ending];
    if (!detail) return;
    this.log.add({
      outcome: 'blocked',
      method: 'SKILL',
      url: sites,
      operation: question.skill?.name,
      detail,
    });
    throw new ConiferError('change-not-made', `It was not started. ${detail}`);
  }

  /** Its rows send from other sessions, so a turn that ends before it does would list nothing. */
  beginBatch({ id, skill, dry_run }: Batch, origins: (string | undefined)[]): void {
    if (dry_run) return;
    const url = origins.filter(Boolean).join(', ');
    const detail = `The batch ${id} was begun. Its rows say what was sent.`;
    const open = this.log.begin({ outcome: 'unknown', method: 'SKILL', url, operation: skill, detail });
    this.openBatches.set(id, open);
    this.log.emit('change');
  }

  /** Lists a batch that has ended or paused. Returns whether a row of it has not gone well. */
  noteBatch(batch: Batch, origins: (string | undefined)[]): boolean {
    const states = Object.entries(batch.counts).flatMap(([state, count]) => (count ? state : []));
    const wentWell = states.every((state) => /^(completed|dry_run|skipped)$/.test(state));
    const outcome = wentWell ? 'answered' : 'unknown';
    const detail = `Of its ${batch.rows} rows: ${describeCounts(batch)}`;
    if (!batch.dry_run)
      this.log.add({
        outcome,
        method: 'SKILL',
        url: origins.filter(Boolean).join(', '),
        operation: batch.skill,
        detail,
      });
    const open = this.openBatches.get(batch.id);
    this.openBatches.delete(batch.id);
    if (open) this.log.end(open);
    return !wentWell;
  }

  isListing(): boolean {
    return (this.isInTurn || this.hasMcpClient) && !this.session.control.held;
  }

  isDryRun(): boolean {
    return this.dryRuns > 0;
  }

  remarksOn(request: WireRequest, window: WindowChanges): Remarks {
    const known = this.remarks.get(request);
    if (known) return known;
    const { prompts } = window;
    const pageUrl = window.pageOf(request.tab).url;
    const isGiven =
      this.policy.ownModeFor(request.url) !== undefined || this.turn?.scope.includes(request.url);
    const isThirdParty = prompts.isThirdParty(request, pageUrl) && !isGiven;
    const isAnnounced = this.isDrivenByTools && !this.session.skills.running;
    const isUnprompted = isAnnounced && prompts.isUnprompted(request);
    // Another site's page could dress any request as a read.
    const isOwn = areRelated(request.origin ?? pageUrl, request.url);
    const remarks = {
      isRead: isOwn && (isGraphqlRead(request) || this.isKnownRead(request)),
      background: isThirdParty || isUnprompted,
    };
    this.remarks.set(request, remarks);
    return remarks;
  }

  async judge(request: WireRequest, window: WindowChanges): Promise<Verdict> {
    if (this.turn?.scope.isOpen) this.noteFirstSite(window, request.tab);
    const remarks = this.remarksOn(request, window);
    const [mode, why] = remarks.isRead ? ['allow'] : this.modeOf(request, window);
    if (mode === 'allow') return 'pass';
    remarks.why = mode === 'refuse' ? REFUSED : await this.ask(request, window, remarks, why ?? '');
    if (!remarks.why) return 'pass';
    if (!this.isListing() && !remarks.background && !window.isPrivate)
      window.browser.notices.post(`A request to ${new URL(request.url).host} was not sent. ${remarks.why}`);
    return 'refuse';
  }

  private modeOf(request: WireRequest, window: WindowChanges): [ChangeMode, why?: string] {
    const { turn } = this;
    const { url, type } = request;
    const origin = request.origin ?? window.pageOf(request.tab).url;
    const set = this.policy.modeFor(url);
    if (set === 'refuse' || set === 'ask') return [set, 'This session asks before such a change.'];
    if (turn?.commits && !turn.commits(request))
      return ['ask', 'The agent is mending a skill, which sends no such request.'];
    if (set || !turn || turn.scope.includes(url)) return ['allow'];
    // An application's scripts call its API on a host of its own.
    if (type !== 'Document' && turn.scope.includes(origin) && areRelated(origin, url)) return ['allow'];
    return ['ask', 'The agent was not told to work on that site.'];
  }

  /** Resolves with why it may not leave, if it may not. */
  private async ask(
    request: WireRequest,
    window: WindowChanges,
    remarks: Remarks,
    why: string,
  ): Promise<string | undefined> {
    if (this.holder.allows(request)) return undefined;
    if (request.type === 'Ping' || (remarks.background && this.isDrivenByTools)) {
      remarks.background = true;
      const isOwn = areRelated(window.pageOf(request.tab).url, request.url);
      if (request.type === 'Ping') return 'It is a beacon.';
      return isOwn
        ? 'If the page needs it, reload, which asks a person.'
        : 'If the page needs it, ask the user to name that site.';
    }
    remarks.background = false;
    return this.holder.hold(request, window, why, this.isInTurn);
  }

  private noteFirstSite(window: WindowChanges, tab?: string): void {
    this.turn?.scope.add(window.pageOf(tab).url);
  }

  private follow(window: WindowChanges): WindowChanges {
    this.windows.add(window.on('change', () => this.events.emit('change')));
    window.browser.once('closed', () => this.lose(window));
    return window;
  }

  /** The window has closed, or went with Chromium. */
  lose(window = this.window): void {
    if (!window || !this.windows.delete(window)) return;
    if (window === this.window) this.window = undefined;
    window.close();
  }

  /** A session that only programs drive, with no `changes`, costs the gate nothing. */
  private async apply(): Promise<void> {
    const { turn, policy } = this;
    const judges = policy.restricts || (turn && (turn.commits || policy.modeFor(undefined) === undefined));
    const level = judges ? 'judge' : turn || this.hasMcpClient ? 'watch' : 'off';
    await Promise.all([...this.windows].map((window) => window.setLevel(level)));
  }

  private async until(holds: () => boolean, signal: AbortSignal, timeoutMs = LONGEST_WAIT_MS): Promise<void> {
    if (holds()) return;
    await Progress.run({ timeoutMs, graceMs: 1000, signal }, (progress) =>
      progress.until(holds, [
        [this.events, 'change'],
        [this.log, 'change'],
      ]),
    );
  }
}
