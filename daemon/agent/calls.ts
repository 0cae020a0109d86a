import { addAbortListener } from 'node:events';
import type { Logger } from 'pino';
import type { Activity } from '../contract/agent.ts';
import { messageOf } from '../contract/errors.ts';
import type { Observation } from './history.ts';
import type { Tool, ToolCall, ToolResult } from './tools/tool.ts';

export const NOT_RUN: Observation = {
  text: 'Not run: the work was stopped or redirected first.',
  failed: true,
};
export const INTERRUPTED: Observation = {
  text: 'Interrupted before it finished. It may have taken effect in part or in whole; check before repeating it.',
  failed: true,
};

// An interrupted tool gets this long to stop what it started.
const GRACE_MS = 5000;

/** Runs one call. Undefined means that it was interrupted; whatever it gives after that is ignored. */
export async function runCall(
  tool: Tool,
  input: Record<string, unknown>,
  call: ToolCall,
  log: Logger,
): Promise<ToolResult | undefined> {
  let grace: NodeJS.Timeout | undefined;
  let link: Disposable | undefined;
  const abandoned = new Promise<undefined>((resolve) => {
    link = addAbortListener(call.signal, () => {
      grace = setTimeout(() => resolve(undefined), GRACE_MS);
    });
  });
  try {
    const result = await Promise.race([tool.run(input, call), abandoned]);
    return call.signal.aborted ? undefined : result;
  } catch (error) {
    if (call.signal.aborted) return undefined;
    log.error({ tool: tool.name, error: messageOf(error) }, 'a tool failed unexpectedly');
    return { text: 'The tool failed unexpectedly. It may have taken effect.', failed: true };
  } finally {
    link?.[Symbol.dispose]();
    clearTimeout(grace);
  }
}

export function stateOf(result: ToolResult | undefined): Activity['state'] {
  if (!result) return 'interrupted';
  if (result.error === 'forbidden' || result.error === 'site-not-allowed') return 'declined';
  return result.failed ? 'failed' : 'completed';
}
