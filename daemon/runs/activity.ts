import { addAbortListener } from 'node:events';
import type { ToolUse } from '../agent/tools/tool.ts';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import type { Turn } from '../contract/agent.ts';
import type { Change } from '../contract/changes.ts';
import type { RunState } from '../contract/runs.ts';
import { maskTokens } from '../page/mask-tokens.ts';
import { clip } from '../page/text-parts.ts';
import { now, type RunStore, type StoredRun } from './run-store.ts';
import type { Traces } from './traces.ts';

const MCP_QUIET_MS = 600_000;
const TURN_STATES: Partial<Record<Turn['state'], RunState>> = {
  completed: 'completed',
  needs_input: 'needs_input',
  canceled: 'canceled',
};

const mayHaveLanded = ({ outcome, background }: Change) =>
  !background && /^(answered|sent|unknown)$/.test(outcome);

interface Records {
  turn?: StoredRun;
  /** A queued goal, whose record the next turn takes. */
  expected?: StoredRun;
  mcp?: { run: StoredRun; timer: NodeJS.Timeout };
}

/** Keeps a record and a trace of agents' turns and of what MCP clients do. */
export class Activity {
  private readonly bySession = new WeakMap<Session, Records>();

  constructor(
    private readonly computer: Computer,
    private readonly store: RunStore,
    private readonly traces: Traces,
  ) {}

  /** Starts a turn for a run that is stored already. */
  begin(session: Session, run: StoredRun): void {
    const records = this.recordsOf(session);
    records.expected = run;
    try {
      session.agent.run({ goal: run.goal ?? '' });
    } finally {
      records.expected = undefined;
    }
  }

  readonly onTurn = (session: Session, { turn_id, state, result }: Turn, goal: string): void =>
    this.ifPossible(() => {
      const records = this.recordsOf(session);
      if (records.turn?.turn_id === turn_id) {
        const artifacts = result?.artifacts.map(({ id }) => id);
        // Some of its changes may have been made, so a person has to look.
        const isOpen = !/^(completed|needs_input)$/.test(state) && result?.changes?.some(mayHaveLanded);
        return void this.store.end(records.turn, isOpen ? 'unknown' : (TURN_STATES[state] ?? 'stopped'), {
          reason: result?.summary,
          artifacts,
        });
      }
      this.closeQuestion(records);
      const begun = { state: 'running', session: session.name, turn_id, started_at: now() } as const;
      records.turn = records.expected
        ? this.store.update(records.expected, begun)
        : this.store.add({ kind: 'agent', goal: clip(goal, 2000), ...begun, internal: {} });
    });

  readonly onTool = (session: Session, { tool, input, call, result, began }: ToolUse): void =>
    this.ifPossible(() => {
      const run = call.turnId ? this.recordsOf(session).turn : this.mcpRun(session);
      if (!run) return;
      const { target, page, steps, skill } = result.facts ?? {};
      // What is typed may be a password that nobody has named as one, so of the input only these are kept.
      const subject = [input.command, input.path, skill?.name, steps?.join(', ')].find(
        (each) => typeof each === 'string',
      );
      const step = {
        summary: tool.title,
        target: target
          ? `${target.role} ${JSON.stringify(target.name)}`
          : subject && clip(maskTokens(session.secrets.redact(subject)), 2000),
        failed: result.failed === true,
        result: maskTokens(clip(result.text, 2000)),
        problems: result.problems ?? [],
        changes: result.changes,
        url: page && maskTokens(page.url),
        at: new Date(began).toISOString(),
        duration_ms: Date.now() - began,
      };
      const changesPage = (tool.kind === 'browser' || tool.kind === 'skill') && !tool.readOnly;
      this.traces.add(run.id, step, changesPage ? () => session.picture() : undefined);
    });

  /** MCP has no end that every client tells of, so a quiet while is one. */
  private mcpRun(session: Session): StoredRun {
    const records = this.recordsOf(session);
    records.mcp ??= {
      run: this.store.add({
        kind: 'mcp',
        state: 'running',
        session: session.name,
        started_at: now(),
        internal: {},
      }),
      timer: setTimeout(() => this.ifPossible(() => this.endMcp(records)), MCP_QUIET_MS).unref(),
    };
    records.mcp.timer.refresh();
    return records.mcp.run;
  }

  private endMcp(records: Records): void {
    const { mcp } = records;
    records.mcp = undefined;
    clearTimeout(mcp?.timer);
    if (mcp) this.store.end(mcp.run, 'ended');
  }

  /** Stored as a change leaves, since a turn that the daemon's death ends has no result to tell it. */
  private noteSent({ turn }: Records, session: Session): void {
    if (turn?.state !== 'running') return;
    const hasSent = session.changes.log.ofTurn().some(mayHaveLanded);
    if (hasSent !== Boolean(turn.internal.hasSent)) this.store.update(turn, {}, { hasSent });
  }

  private closeQuestion({ turn }: Records): void {
    if (turn?.state === 'needs_input') this.store.update(turn, { state: 'ended' });
  }

  private recordsOf(session: Session): Records {
    const known = this.bySession.get(session);
    if (known) return known;
    const records: Records = {};
    this.bySession.set(session, records);
    session.changes.log.on('change', () => this.ifPossible(() => this.noteSent(records, session)));
    addAbortListener(session.signal, () =>
      this.ifPossible(() => {
        this.endMcp(records);
        this.closeQuestion(records);
      }),
    );
    return records;
  }

  private ifPossible(work: () => void): void {
    try {
      work();
    } catch (err) {
      this.computer.log.warn({ err }, "a run's record was not kept");
    }
  }
}
