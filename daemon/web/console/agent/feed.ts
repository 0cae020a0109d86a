import { useEffect, useState } from 'preact/hooks';
import type { AgentEvent } from '../../../contract/agent.ts';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { usePageVisible } from '../hooks/visible.ts';

const RETRY_MS = 1500;
/** As many as the daemon keeps by default. */
const KEPT = 10_000;

/**
 * The agent's events, past and new. A hidden page holds no feed, since a browser allows all of an
 * origin's tabs only six connections.
 */
export function useAgentFeed(agent: SessionHandle['agent'], hasTurns: boolean): AgentEvent[] {
  const [events, setEvents] = useState<AgentEvent[]>([]);
  const visible = usePageVisible();

  useEffect(() => {
    if (!hasTurns) return setEvents([]);
    if (!visible) return;
    const end = new AbortController();
    let timer: number | undefined;
    const follow = async () => {
      try {
        for await (const event of agent.events({ signal: end.signal }))
          setEvents((known) => add(known, event));
      } catch {
        // The console's banner tells of an outage. What was missed comes with the history.
      }
      if (!end.signal.aborted) timer = setTimeout(follow, RETRY_MS);
    };
    void follow();
    return () => {
      end.abort();
      clearTimeout(timer);
    };
  }, [agent, hasTurns, visible]);

  return events;
}

/** Each connection replays the history; a reset begins a new task. */
function add(known: AgentEvent[], event: AgentEvent): AgentEvent[] {
  const last = known.at(-1);
  if (last?.task_id !== event.task_id) return [event];
  return event.event_id > last.event_id && event.type !== 'usage' ? [...known.slice(-KEPT), event] : known;
}
