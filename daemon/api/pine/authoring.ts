import { lastEventId } from '../agent.ts';
import { sendEvents } from '../event-stream.ts';
import { type Route, sessionRoute } from '../route.ts';
import { sessionSkillsRoutes } from '../session-skills.ts';
import { authorFrames } from './version-one.ts';

/** Only the feed differs between the versions. The rest is the same at an older path. */
export const authoringRoutesV1: Route[] = [
  ...sessionSkillsRoutes
    .filter(({ method, path }) => method === 'POST' && path.includes('/v2/'))
    .map((route) => ({ ...route, path: route.path.replace('/v2/', '/v1/') })),
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/skills/author/:id/events',
    needs: 'ps',
    summary: 'Follow the making of a draft; the feed ends with its result',
    produces: 'text/event-stream',
    handle(call) {
      const job = call.session.skills.draftJobs.get(call.params.id);
      return sendEvents(call, authorFrames(job.events(lastEventId(call.request) ?? 0, call.signal)));
    },
  }),
];
