import type { ToolUse } from '../agent/tools/tool.ts';
import type { Turn } from '../contract/agent.ts';
import type { Approval } from '../contract/changes.ts';
import type { Session } from './session.ts';

export interface ComputerEvents {
  state: [];
  /** What it stores is about to be removed: it is deleted, or ephemeral and stopped. */
  discard: [];
  /** An agent's turn has begun, or has ended and has its result. */
  turn: [Session, Turn, goal: string];
  /** The agent or an MCP client has used a tool. */
  tool: [Session, ToolUse];
  /** Something waits for a person to allow it. */
  approval: [Approval];
}
