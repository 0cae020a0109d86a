import { addAbortListener } from 'node:events';
import type { Activity, FileRef } from '../contract/agent.ts';
import { isInDoubt } from '../contract/change-words.ts';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { Artifact } from '../contract/files.ts';
import type { AssistantEntry, Observation, ToolCall } from './history.ts';
import { sessionTools } from './tools/index.ts';
import { guarded, type Tool, type ToolResult } from './tools/tool.ts';
import type { TurnContext } from './turn-context.ts';
import { newId } from './turn-store.ts';

export const NOT_RUN: Observation = {
  text: 'Not run: the work was stopped or redirected first.',
  failed: true,
};
const AFTER_FAILURE: Observation = { text: 'Not run: an earlier call in this answer failed.', failed: true };
export const CUT_OFF: Observation = {
  text: 'Not run: your answer reached its length limit in the middle of this call. Send less in one answer; write a long file in pieces.',
  failed: true,
};
const INTERRUPTED: Observation = {
  text: 'Interrupted before it finished. It may have taken effect in part or in whole; check before repeating it.',
  failed: true,
};

// An interrupted tool gets this long to stop what it started.
const GRACE_MS = 5000;

/** Runs the calls of one turn, and records each in the history and the feed. */
export class ToolRunner {
  readonly tools: Tool[];
  /** Settles once the latest frame is in the feed, or has been given up. */
  pendingFrame: Promise<void> | undefined;

  constructor(
    private readonly context: TurnContext,
    ownTools: Tool[],
    private readonly signal: AbortSignal,
  ) {
    const { host, config } = context;
    const tools = [...sessionTools(host), ...ownTools.map((tool) => guarded(tool, host))];
    this.tools = tools.filter(({ name }) => config.vision || (name !== 'screenshot' && name !== 'computer'));
  }

  /** Runs them in order for as long as `stillWanted`, and up to the first failure. The rest stay "not run". */
  async run(step: AssistantEntry, calls: ToolCall[], stillWanted: () => Promise<boolean>): Promise<void> {
    const { host, history, store, record, config } = this.context;
    let changedPage: string | undefined;
    let halted = false;
    for (const [index, { toolName, input }] of calls.entries()) {
      if (!(await stillWanted())) return;
      if (halted) {
        history.setResult(step, index, AFTER_FAILURE);
        continue;
      }
      const tool = this.find(toolName);
      if (!tool) {
        history.setResult(step, index, { text: `There is no tool ${toolName}.`, failed: true });
        halted = true;
        continue;
      }
      // Stored first, so that it is the result if the daemon dies now.
      history.setResult(step, index, INTERRUPTED);
      const activity = { activity_id: newId('act'), kind: tool.kind, title: tool.title };
      store.emit(record, { type: 'activity', payload: { ...activity, state: 'running' } });

      const result = await this.perform(tool, input);
      if (result) history.setResult(step, index, config.vision ? result : { ...result, image: undefined });
      if (result?.artifact) record.artifacts.push(fileRef(result.artifact, host.computerId));
      // Stored with the event, so that a turn which the daemon's death ends still has them.
      record.changes = host.secrets.redactAll(host.changes.log.ofTurn());
      const { facts, error, reason, changes } = result ?? {};
      halted = Boolean(result?.failed || changes?.some(isInDoubt));
      const payload = { ...activity, state: stateOf(result), facts, error, reason, changes };
      store.emit(record, { type: 'activity', payload });
      if (result && !tool.readOnly && ['browser', 'skill'].includes(tool.kind))
        changedPage = activity.activity_id;
    }
    // Taken while the model thinks.
    if (changedPage && config.frames) this.pendingFrame = this.captureFrame(changedPage);
  }

  /** A snapshot that the model did not ask for. */
  async snapshot(): Promise<Observation | undefined> {
    const snapshot = this.find('snapshot');
    const result = snapshot && (await this.perform(snapshot, {}));
    return result && { text: result.text };
  }

  private find(name: string): Tool | undefined {
    return this.tools.find((tool) => tool.name === name);
  }

  /** Undefined means that it was interrupted. Whatever the tool gives after that is ignored. */
  private async perform(tool: Tool, input: ToolCall['input']): Promise<ToolResult | undefined> {
    const { host, takeover, record, log } = this.context;
    const call = new AbortController();
    let grace: NodeJS.Timeout | undefined;
    let interrupt = () => {};
    const abandoned = new Promise<void>((resolve) => {
      interrupt = () => {
        call.abort(new ConiferError('control-not-held', 'The call was interrupted.'));
        grace ??= setTimeout(resolve, GRACE_MS);
      };
    });
    const link = addAbortListener(this.signal, interrupt);
    // A person who takes this window has not thereby declined to sign in.
    if (tool.kind !== 'tool') takeover.on('taken', interrupt);
    try {
      const running = tool.run(input, { signal: call.signal, turnId: record.turn.turn_id });
      const result = await Promise.race([running, abandoned]);
      return result && !call.signal.aborted ? result : undefined;
    } catch (error) {
      if (call.signal.aborted) return undefined;
      log.error({ tool: tool.name, error: host.secrets.redact(messageOf(error)) }, 'a tool failed');
      return { text: 'The tool failed unexpectedly. It may have taken effect.', failed: true };
    } finally {
      link[Symbol.dispose]();
      takeover.off('taken', interrupt);
      clearTimeout(grace);
    }
  }

  private async captureFrame(activity: string): Promise<void> {
    const { host, takeover, store, record, log } = this.context;
    try {
      const action = { action: 'screenshot', format: 'webp', timeout_ms: 2000 } as const;
      const shot = await host.page().run(action, this.signal, { ...host.pageOptions(), quiet: true });
      const { screenshot: data, screenshot_size: size } = shot;
      if (!data || !size || takeover.unseen) return;
      const frame = { ...size, data, activity, observed_at: new Date().toISOString() };
      store.emit(record, { type: 'frame', payload: { media_type: 'image/webp', ...frame } });
    } catch {
      log.debug('the page gave no frame');
    }
  }
}

function stateOf(result: ToolResult | undefined): Activity['state'] {
  if (!result) return 'interrupted';
  if (/^(forbidden|site-not-allowed|change-not-made)$/.test(result.error ?? '')) return 'declined';
  return result.failed ? 'failed' : 'completed';
}

function fileRef(artifact: Artifact, computer_id: string): FileRef {
  const { id, relative_path, content_type, size, sha256, created_at: modified_at } = artifact;
  return { root: 'artifact_store', computer_id, id, relative_path, content_type, size, sha256, modified_at };
}
