import { Progress } from '../../util/progress.ts';
import type { CdpConnection } from './connection.ts';

const RESUME_WAIT_MS = 30_000;

/**
 * Releases an unwanted target that was attached automatically. A filter is no way to avoid one: Chromium
 * also pauses the workers that the filter leaves out, and then nobody can resume them.
 */
export function resumeAndDetach(connection: CdpConnection, sessionId: string, parentId: string): void {
  const session = connection.root.child(sessionId);
  Progress.atMost(RESUME_WAIT_MS, session.send('Runtime.runIfWaitingForDebugger'))
    .finally(() => connection.send('Target.detachFromTarget', { sessionId }, parentId))
    .catch(() => {})
    .finally(() => session.dispose());
}
