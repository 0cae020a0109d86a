import { addAbortListener } from 'node:events';
import type { Logger } from 'pino';
import type { Activity, AgentStatus, FileRef } from '../contract/agent.ts';
import type { AgentConfig } from '../contract/config/agent.ts';
import { ConiferError, hasCode } from '../contract/errors.ts';
import type { Artifact } from '../contract/files.ts';
import { INTERRUPTED, NOT_RUN, runCall, stateOf } from './calls.ts';
import { Conversation } from './conversation.ts';
import type { News } from './feed.ts';
import { type Call, callsOf, type History, type Part, type Step, textOf } from './history.ts';
import type { AgentHost } from './host.ts';
import { type Journal, newId, type TurnRecord } from './journal.ts';
import { type Model, ModelError, type ModelReply, specOf } from './model.ts';
import { type Outcome, TurnEnded } from './outcome.ts';
import { SAY_SOMETHING, systemPrompt, TAKEN_OVER } from './prompt.ts';
import type { Takeover } from './takeover.ts';
import { sessionTools } from './tools/index.ts';
import { peopleTools, type TurnControls } from './tools/people.ts';
import { guarded, type Tool, type ToolResult } from './tools/tool.ts';
import { addTokens, describeUsage } from './usage.ts';

export interface TurnParts {
  host: AgentHost;
  model: Model;
  config: AgentConfig;
  journal: Journal;
  history: History;
  takeover: Takeover;
  log: Logger;
}

const RUNNING: AgentStatus = { state: 'running', text: 'Working' };

/** The work of one turn: ask the model, run its calls, and again. */
export class RunningTurn implements TurnControls {
  /** Set once the turn has decided how it ends. It then takes no more messages. */
  outcome: Outcome | undefined;
  private readonly abort = new AbortController();
  private readonly tools: Tool[];
  /** Messages that came in while the model or a tool was busy. */
  private readonly inbox: string[] = [];
  private picturing: Promise<void> | undefined;

  constructor(
    readonly record: TurnRecord,
    private readonly parts: TurnParts,
  ) {
    const { host, config } = parts;
    const own = peopleTools(host, this).map((tool) => guarded(tool, host.secrets));
    const usable = ({ name }: Tool) => config.vision || (name !== 'screenshot' && name !== 'computer');
    this.tools = [...sessionTools(host), ...own].filter(usable);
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

  /** Never rejects. `prepare` comes before the first request. */
  async work(prepare: () => void): Promise<Outcome> {
    const ms = this.record.constraints.max_wall_ms;
    const overtime = new TurnEnded('timeout', `The turn reached its time budget of ${ms} ms.`);
    const deadline = ms && setTimeout(() => this.stop(overtime), ms);
    try {
      prepare();
      this.outcome = await this.loop().finally(() => this.readInbox());
    } catch (error) {
      this.outcome = this.explain(this.abort.signal.reason ?? error);
    }
    clearTimeout(deadline);
    await this.picturing;
    this.count();
    return this.outcome;
  }

  private async loop(): Promise<Outcome> {
    const { host, model, history, config } = this.parts;
    const prompt = { system: systemPrompt(host, config.instructions), tools: this.tools.map(specOf) };
    const conversation = new Conversation(model, history, prompt);
    for (let silences = 0; ; ) {
      this.checkBudgets();
      await this.waitOutPause();
      await this.yieldToPerson();
      await host.syncShellSecrets();
      this.readInbox();
      const { parts, finish } = await this.think(conversation);
      const [text, calls] = [host.secrets.redact(textOf(parts)), callsOf(parts)];
      const step: Step = { role: 'assistant', parts: this.redacted(parts), seen: calls.map(() => NOT_RUN) };
      if (text || calls.length) history.add(step);

      if (calls.length || this.inbox.length) {
        if (text) this.emit({ type: 'progress', payload: { text } });
        await this.act(step, calls);
        this.abort.signal.throwIfAborted();
        if (this.outcome) return this.outcome;
      } else if (finish === 'content-filter') {
        return { reason: 'failed', summary: text || 'The model refused to answer.' };
      } else if (text || ++silences > 1) {
        const reason = text && finish !== 'length' ? 'completed' : 'incomplete';
        return { reason, summary: text || 'The model gave no answer.' };
      } else {
        history.add({ role: 'user', text: SAY_SOMETHING, seen: [] });
      }
    }
  }

  private checkBudgets(): void {
    const { constraints, usage } = this.record;
    const { max_tokens = Number.POSITIVE_INFINITY, max_steps = this.parts.config.max_steps } = constraints;
    const spent = (budget: string) =>
      new TurnEnded('budget', `The turn used its budget of ${budget}. Run another to go on.`);
    if (usage.llm.total_tokens >= max_tokens) throw spent(`${max_tokens} tokens`);
    if (usage.steps >= max_steps) throw spent(`${max_steps} steps`);
  }

  private async waitOutPause(): Promise<void> {
    const { host } = this.parts;
    const status = { reason: 'paused', text: 'Waiting while the Computer is paused' } as const;
    if (host.paused()) await this.waiting(status, host.resumed(this.abort.signal));
  }

  /** Waits while a person has control, and then shows the model what they left. */
  private async yieldToPerson(): Promise<void> {
    const { host, takeover, history, log } = this.parts;
    const { signal } = this.abort;
    while (takeover.unseen) {
      if (host.held())
        await this.waiting(
          { reason: 'person', text: 'Waiting while a person has control' },
          takeover.released(signal),
        );
      takeover.unseen = false;
      const snapshot = this.tools.find(({ name }) => name === 'snapshot');
      const page = snapshot && (await runCall(snapshot, {}, { signal }, log));
      if (page && !takeover.unseen)
        history.add({ role: 'user', text: TAKEN_OVER, seen: [{ text: page.text }] });
    }
  }

  private readInbox(): void {
    for (const text of this.inbox.splice(0)) this.parts.history.add({ role: 'user', text, seen: [] });
  }

  private async think(conversation: Conversation): Promise<ModelReply> {
    const { signal } = this.abort;
    let waited = false;
    const onWait = (why: string, ms: number) => {
      waited = true;
      const text = `${this.parts.host.secrets.redact(why)} Trying again in ${Math.ceil(ms / 1000)} s.`;
      const retry_at = new Date(Date.now() + ms).toISOString();
      this.emit({ type: 'status', payload: { state: 'waiting', reason: 'model', text, retry_at } });
    };
    signal.throwIfAborted();
    const reply = await conversation.next({ signal, onWait });
    this.count(reply);
    this.emit({ type: 'usage', payload: this.record.usage });
    signal.throwIfAborted();
    if (waited) this.emit({ type: 'status', payload: RUNNING });
    return reply;
  }

  private count(reply?: ModelReply): void {
    const { usage, turn } = this.record;
    const [tokens, steps] = reply
      ? [addTokens(usage.llm, reply.usage), usage.steps + 1]
      : [usage.llm, usage.steps];
    const ms = Date.now() - Date.parse(turn.started_at);
    this.record.usage = describeUsage(tokens, steps, ms, this.parts.config.prices);
  }

  /** A model never sees a secret, but may have been told one before it was registered, or decode one. */
  private redacted(parts: Part[]): Part[] {
    const { secrets } = this.parts.host;
    return parts.flatMap((part): Part | [] => {
      if (part.type === 'tool-call') return { ...part, input: secrets.redactAll(part.input) };
      if (part.type === 'text') return { ...part, text: secrets.redact(part.text) };
      return secrets.holds(part.text) ? [] : part;
    });
  }

  private async act(step: Step, calls: Call[]): Promise<void> {
    const { history, takeover, config } = this.parts;
    let changedPage: string | undefined;
    for (const [index, { toolName, input }] of calls.entries()) {
      await this.waitOutPause();
      // What the model planned no longer holds after a person's word or hand.
      if (this.abort.signal.aborted || this.outcome || this.inbox.length || takeover.unseen) return;
      const tool = this.tools.find(({ name }) => name === toolName);
      if (!tool) {
        history.settle(step, index, { text: `There is no tool ${toolName}.`, failed: true });
        continue;
      }
      // Stored first, so that it is the result if the daemon dies now.
      history.settle(step, index, INTERRUPTED);
      const activity: Activity = {
        activity_id: newId('act'),
        state: 'running',
        kind: tool.kind,
        title: tool.title,
      };
      this.emit({ type: 'activity', payload: activity });
      const result = await this.perform(tool, input);
      if (result) history.settle(step, index, config.vision ? result : { ...result, image: undefined });
      if (result?.artifact) this.record.artifacts.push(fileRef(result.artifact, this.parts.host.computerId));
      this.emit({ type: 'activity', payload: { ...activity, state: stateOf(result), facts: result?.facts } });
      if (result && !tool.readOnly && ['browser', 'skill'].includes(tool.kind))
        changedPage = activity.activity_id;
    }
    // Taken while the model thinks.
    if (changedPage && config.frames) this.picturing = this.picture(changedPage);
  }

  private async perform(tool: Tool, input: Call['input']): Promise<ToolResult | undefined> {
    const { takeover, log } = this.parts;
    const call = new AbortController();
    const interrupt = () => call.abort(new ConiferError('control-not-held', 'The call was interrupted.'));
    const link = addAbortListener(this.abort.signal, interrupt);
    // A person who comes to look at this window has not declined to sign in.
    if (tool.kind !== 'tool') takeover.on('taken', interrupt);
    const result = await runCall(tool, input, { signal: call.signal, turnId: this.record.turn.turn_id }, log);
    link[Symbol.dispose]();
    takeover.off('taken', interrupt);
    return result;
  }

  private async picture(activity: string): Promise<void> {
    const { host, takeover, log } = this.parts;
    try {
      const action = { action: 'screenshot', format: 'webp', timeout_ms: 2000 } as const;
      const shot = await host.page().run(action, this.abort.signal, { ...host.pageOptions, quiet: true });
      const { screenshot: data, screenshot_size: size } = shot;
      if (!data || !size || takeover.unseen) return;
      const observed_at = new Date().toISOString();
      this.emit({
        type: 'frame',
        payload: { media_type: 'image/webp', ...size, data, observed_at, activity },
      });
    } catch {
      log.debug('the page gave no frame');
    }
  }

  private emit(news: News): void {
    this.parts.journal.emit(this.record, news);
  }

  private explain(error: unknown): Outcome {
    if (error instanceof TurnEnded) return error.outcome;
    if (hasCode(error, 'SQLITE_FULL', 'ENOSPC', 'EDQUOT'))
      return {
        reason: 'storage_exhausted',
        summary: "The disk of the daemon's home is full. Free some space.",
      };
    if (error instanceof ModelError || error instanceof ConiferError)
      return { reason: 'error', summary: error.message };
    this.parts.log.error({ err: error }, 'a turn failed unexpectedly');
    return { reason: 'error', summary: "The turn failed unexpectedly. See the daemon's log." };
  }
}

function fileRef(artifact: Artifact, computer_id: string): FileRef {
  const { id, relative_path, content_type, size, sha256, created_at: modified_at } = artifact;
  return { root: 'artifact_store', computer_id, id, relative_path, content_type, size, sha256, modified_at };
}
