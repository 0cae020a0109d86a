import { eventsOf, sessionRoute } from '../route.ts';
import { sessionSkillRoutes } from '../session-skills.ts';

export const pineAuthoringRoutes = {
  events: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/skills/author/:id/events',
    needs: 'ps',
    summary: sessionSkillRoutes.authorEvents.summary,
    events: eventsOf(),
  }),
};
