import type { AgentStatus } from '../contract/agent.ts';
import { ConiferError, hasCode } from '../contract/errors.ts';
import { Conversation } from './conversation.ts';
import type { EventBody } from './event-feed.ts';
import { type AssistantEntry, callsOf, type Part, textOf, withNotesAsText } from './history.ts';
import { ModelError } from './model.ts';
import type { ModelReply } from './model-request.ts';
import { heldAgainst, type Outcome, TurnEnded } from './outcome.ts';
import { SAY_SOMETHING, systemPrompt, TAKEN_OVER } from './prompt.ts';
import { FEW, PAGE_IS, SHORT_PROMPT, SMALL_CONTEXT_TOKENS } from './small-models.ts';
import { CUT_OFF, NOT_RUN, ToolRunner } from './tool-runner.ts';
import { offered, usualOffer } from './tools/offered.ts';
import { peopleTools, type TurnControls } from './tools/people.ts';
import type { TurnContext } from './turn-context.ts';
import { addTokens, describeUsage } from './usage.ts';

const RUNNING: AgentStatus = { state: 'running', text: 'Working' };

/** The work of one turn: ask the model, run its calls, and again. */
export class RunningTurn implements TurnControls {
  /** Set once the turn has decided how it ends. It then takes no more messages. */
  outcome: Outcome | undefined;
  private readonly abort = new AbortController();
  private readonly runner: ToolRunner;
  /** Messages that came in while the model or a tool was busy. */
  private readonly inbox: string[] = [];

  constructor(private readonly context: TurnContext) {
    this.runner = new ToolRunner(context, peopleTools(context.host, this), this.abort.signal);
  }

  steer(message: string): void {
    this.inbox.push(message);
  }

  stop(ending: TurnEnded): void {
    this.abort.abort(ending);
  }

  end(outcome: Outcome): void {
    this.outcome = outcome;
  }

  async waiting<T>(status: Omit<AgentStatus, 'state'>, work: Promise<T>): Promise<T> {
    this.emit({ type: 'status', payload: { state: 'waiting', ...status } });
    const result = await work;
    if (!this.abort.signal.aborted) this.emit({ type: 'status', payload: RUNNING });
    return result;
  }

  /** Works until the turn is over, and says how it ended. It never rejects. */
  async work({ continues }: { continues: boolean }): Promise<Outcome> {
    const { host, record, log } = this.context;
    const ms = record.constraints.max_wall_ms;
    const overtime = new TurnEnded('timeout', `The turn reached its time budget of ${ms} ms.`);
    const deadline = ms && setTimeout(() => this.stop(overtime), ms);
    const stopShowing = this.showApprovals();
    try {
      await host.changes.list();
      host.skills.beginTurn({ goal: record.goal, continues });
      this.outcome = await this.loop(continues).finally(() => this.readInbox());
    } catch (error) {
      this.outcome = this.explain(this.abort.signal.reason ?? error);
    }
    clearTimeout(deadline);
    await this.runner.pendingFrame;
    record.changes = host.secrets.redactAll(await host.changes.endTurn(this.abort.signal));
    stopShowing();

    const { reason, ...said } = heldAgainst(this.outcome, record.changes);
    const draft = await host.skills
      .endTurn({ completed: reason === 'completed' })
      .catch((error) => log.error({ err: error }, "a turn's steps could not be kept"));
    if (draft) {
      record.repairs = [{ name: draft.name, version: draft.version }];
      said.summary += `\n\nA repair of the skill ${draft.name} is ready for review, as version ${draft.version}.`;
    }
    this.count();
    return { reason, ...host.secrets.redactAll(said) };
  }

  private async loop(continues: boolean): Promise<Outcome> {
    const { host, model, history, config } = this.context;
    const { tools } = this.runner;
    const isSmall = config.context_tokens < SMALL_CONTEXT_TOKENS;
    const prompt = isSmall
      ? { system: systemPrompt(host, config.instructions, SHORT_PROMPT), tools: offered(tools, FEW) }
      : {
          system: systemPrompt(host, config.instructions),
          tools: offered(tools, usualOffer(host.skills.list())),
        };
    const conversation = new Conversation(model, history, prompt);
    // With the open page at hand, a form on it takes one call.
    const isShown = isSmall || (!continues && host.changes.pageUrl.startsWith('http'));
    const page = isShown && !host.held() && !host.paused() && (await this.runner.snapshot());
    if (page) history.add({ role: 'user', text: PAGE_IS, seen: [page] });
    for (let silences = 0; ; ) {
      this.checkBudgets();
      await this.waitWhilePaused();
      await this.yieldToPerson();
      this.readInbox();
      await host.syncShellSecrets();
      const { parts, finish } = await this.askModel(conversation);
      const [text, calls] = [textOf(parts), callsOf(parts)];
      const step: AssistantEntry = {
        role: 'assistant',
        parts: this.redacted(parts),
        seen: calls.map(() => NOT_RUN),
      };
      // Half a command or half a file may still be valid input.
      if (finish === 'length' && calls.pop()) step.seen[calls.length] = CUT_OFF;
      if (text || step.seen.length) history.add(step);

      if (step.seen.length || this.inbox.length) {
        const said = host.secrets.redact(textOf(withNotesAsText(parts)));
        if (said) this.emit({ type: 'progress', payload: { text: said } });
        await this.runner.run(step, calls, () => this.planStillValid());
        this.abort.signal.throwIfAborted();
        if (this.outcome) return this.outcome;
      } else if (finish === 'content-filter') {
        return { reason: 'failed', summary: `The model refused to go on. ${text}`.trim() };
      } else if (text || ++silences > 1) {
        const reason = text && finish !== 'length' ? 'completed' : 'incomplete';
        return { reason, summary: text || 'The model gave no answer.' };
      } else {
        history.add({ role: 'user', text: SAY_SOMETHING, seen: [] });
      }
    }
  }

  /** Says in the feed what waits for a person, until the returned function is called. */
  private showApprovals(): () => void {
    const { approvals } = this.context.host;
    const show = () => {
      const [first] = approvals.list();
      if (this.abort.signal.aborted) return;
      const waiting = first && {
        text: `Waiting for a person to allow this: ${first.summary}`,
        approval: first.id,
      };
      try {
        this.emit({
          type: 'status',
          payload: waiting ? { state: 'waiting', reason: 'approval', ...waiting } : RUNNING,
        });
      } catch (error) {
        this.context.log.warn({ err: error }, 'a wait for a person could not be stored');
      }
    };
    approvals.on('asked', show).on('ended', show);
    return () => void approvals.off('asked', show).off('ended', show);
  }

  /** The model's remaining calls are out of date once a person has steered or taken control. */
  private async planStillValid(): Promise<boolean> {
    await this.waitWhilePaused();
    return !(this.abort.signal.aborted || this.outcome || this.inbox.length || this.context.takeover.unseen);
  }

  private checkBudgets(): void {
    const { record, config } = this.context;
    const { max_tokens = Number.POSITIVE_INFINITY, max_steps = config.max_steps } = record.constraints;
    const spent = (budget: string) =>
      new TurnEnded('budget', `The turn used its budget of ${budget}. Run another to go on.`);
    if (record.usage.llm.total_tokens >= max_tokens) throw spent(`${max_tokens} tokens`);
    if (record.usage.steps >= max_steps) throw spent(`${max_steps} steps`);
  }

  private async waitWhilePaused(): Promise<void> {
    const { host } = this.context;
    const status = { reason: 'paused', text: 'Waiting while the Computer is paused' } as const;
    if (host.paused()) await this.waiting(status, host.resumed(this.abort.signal));
  }

  /** Waits while a person has control, and then shows the model what they left. */
  private async yieldToPerson(): Promise<void> {
    const { host, takeover, history } = this.context;
    const status = { reason: 'person', text: 'Waiting while a person has control' } as const;
    while (takeover.unseen) {
      if (host.held()) await this.waiting(status, takeover.released(this.abort.signal));
      takeover.unseen = false;
      const page = await this.runner.snapshot();
      if (page) history.add({ role: 'user', text: TAKEN_OVER, seen: [page] });
    }
  }

  private readInbox(): void {
    for (const text of this.inbox.splice(0)) this.context.history.add({ role: 'user', text, seen: [] });
  }

  private async askModel(conversation: Conversation): Promise<ModelReply> {
    const { host, record } = this.context;
    const { signal } = this.abort;
    let waited = false;
    const onWait = (why: string, ms: number) => {
      waited = true;
      const text = `${host.secrets.redact(why)} Trying again in ${Math.ceil(ms / 1000)} s.`;
      const retry_at = new Date(Date.now() + ms).toISOString();
      this.emit({ type: 'status', payload: { state: 'waiting', reason: 'model', text, retry_at } });
    };
    signal.throwIfAborted();
    const spent = (usage: ModelReply['usage']) => this.count(usage);
    const reply = await conversation.next({ signal, onWait, redact: host.secrets.redact, spent });
    this.count(reply.usage, 1);
    this.emit({ type: 'usage', payload: record.usage });
    signal.throwIfAborted();
    if (waited) this.emit({ type: 'status', payload: RUNNING });
    return reply;
  }

  private count(usage?: ModelReply['usage'], moreSteps = 0): void {
    const { record, config } = this.context;
    const { llm, steps } = record.usage;
    const tokens = usage ? addTokens(llm, usage) : llm;
    const ms = Date.now() - Date.parse(record.turn.started_at);
    record.usage = describeUsage(tokens, steps + moreSteps, ms, config.prices);
  }

  /** The model is never shown a secret, but it may have seen one before it was registered, or decoded one. */
  private redacted(parts: Part[]): Part[] {
    const { secrets } = this.context.host;
    return parts.flatMap((part): Part | [] => {
      if (part.type === 'tool-call') return { ...part, input: secrets.redactAll(part.input) };
      if (part.type === 'text') return { ...part, text: secrets.redact(part.text) };
      return secrets.holds(part.text) ? [] : part;
    });
  }

  private emit(body: EventBody): void {
    this.context.store.emit(this.context.record, body);
  }

  private explain(error: unknown): Outcome {
    if (error instanceof TurnEnded) return error.outcome;
    if (hasCode(error, 'SQLITE_FULL', 'ENOSPC', 'EDQUOT'))
      return { reason: 'storage_exhausted', summary: "The daemon's disk is full. Free some space." };
    if (error instanceof ModelError || error instanceof ConiferError)
      return { reason: 'error', summary: error.message };
    this.context.log.error({ err: error }, 'a turn failed unexpectedly');
    return { reason: 'error', summary: "The turn failed unexpectedly. See the daemon's log." };
  }
}
