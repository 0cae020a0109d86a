import type { Computer } from '../../computer/computer.ts';
import type { Session } from '../../computer/session.ts';
import type { SessionSummary } from '../../contract/console.ts';
import { ConiferError, messageOf } from '../../contract/errors.ts';
import { overviewRoutes } from '../../contract/routes/overview.ts';
import type { Attention } from '../../contract/runs.ts';
import { attentionOf } from '../../runs/attention.ts';
import { Progress } from '../../util/progress.ts';
import type { Daemon } from '../daemon.ts';
import { implement } from '../handlers.ts';

const THUMBNAIL_TIMEOUT_MS = 2000;
const LONGEST_TEXT = 300;

function summarize(computer: Computer, session: Session): SessionSummary {
  const { name, label, kind, created_at, last_active_at, browser } = session.describe('');
  const tab = browser?.active_tab_id ? session.browser.listTabs().find(({ active }) => active) : undefined;
  const shown = (text: string) => session.secrets.redact(text).slice(0, LONGEST_TEXT);
  const control = kind === 'shell' ? undefined : session.control.describe();
  return {
    name,
    label,
    kind,
    created_at,
    last_active_at,
    page: tab ? { title: shown(tab.title), url: shown(tab.url) } : null,
    held: control?.controller === 'human',
    help_request: control?.help_request ?? null,
    turn: kind === 'blind' ? null : (session.agent.latestTurn?.state ?? null),
    approvals: session.approvals.list(),
    sign_in: computer.signIns.pending(name)?.describe() ?? null,
  };
}

/** One Computer's trouble must not hide the others. */
function attentionIn({ runs }: Daemon, computer: Computer): Attention[] {
  try {
    return attentionOf(runs.of(computer));
  } catch (error) {
    return [{ title: "Its runs can't be read", text: messageOf(error) }];
  }
}

export const overviewHandlers = implement(overviewRoutes, {
  get: ({ daemon }) => ({
    computers: daemon.computers.list().map((computer) => ({
      ...computer.describe(),
      sessions: computer.sessions.list().map((session) => summarize(computer, session)),
      attention: attentionIn(daemon, computer),
      kept_sessions: computer.sessions.kept(),
    })),
  }),
  async thumbnail({ session, reply }) {
    if (session.kind === 'blind') {
      throw new ConiferError('blind-session', 'A blind session has no thumbnail. Open its live view.');
    }
    void reply.header('cache-control', 'no-store');
    const picture = await Progress.atMost(
      THUMBNAIL_TIMEOUT_MS,
      session.browser.thumbnail().catch(() => undefined),
    );
    if (picture) return picture;
    throw new ConiferError('page-timeout', 'The page gave no picture: it is busy or has crashed. Try again.');
  },
});
