import { handoffRoutes } from '../../contract/routes/handoffs.ts';
import { withoutWords } from '../../skills/recording/redact.ts';
import { implement } from '../handlers.ts';

export const handoffHandlers = implement(handoffRoutes, {
  list: ({ session, query }) => session.skills.handoffs.list(query),
  async get({ session, params, grant }) {
    const handoff = await session.skills.handoffs.get(params.id);
    return grant?.rank === 'ps' ? withoutWords(handoff) : handoff;
  },
  teaching: async ({ session }) => (await session.skills.handoffs.picker()).describe(),
  point: async ({ session, body, signal }) => (await session.skills.handoffs.picker()).point(body, signal),
  endRows: async ({ session }) => (await session.skills.handoffs.picker()).endRows(),
  undo: async ({ session }) => (await session.skills.handoffs.picker()).undo(),
});
