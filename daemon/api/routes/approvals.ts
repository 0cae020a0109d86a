import type { Computer } from '../../computer/computer.ts';
import { ConiferError } from '../../contract/errors.ts';
import { approvalRoutes } from '../../contract/routes/approvals.ts';
import { implement } from '../handlers.ts';

function holderOf({ sessions }: Computer, id: string) {
  const session = sessions.list().find(({ approvals }) => approvals.has(id));
  if (session) return session.approvals;
  throw new ConiferError(
    'approval-not-found',
    'Nothing with that id waits: it was decided, withdrawn or has expired. List the approvals.',
  );
}

export const approvalHandlers = implement(approvalRoutes, {
  list: ({ computer }) => ({
    approvals: computer.sessions.list().flatMap(({ approvals }) => approvals.list()),
  }),
  picture({ computer, params: { id }, reply }) {
    void reply.header('cache-control', 'no-store');
    return holderOf(computer, id).picture(id);
  },
  decide: ({ computer, params: { id }, body }) => holderOf(computer, id).decide(id, body.decision),
});
