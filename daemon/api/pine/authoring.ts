import { pineAuthoringRoutes } from '../../contract/routes/pine/authoring.ts';
import { lastEventId, sendEvents } from '../event-stream.ts';
import { implement, type Route } from '../handlers.ts';
import { sessionSkillHandlers } from '../routes/session-skills.ts';
import { authorFrames } from './version-one.ts';

/** Only the feed differs between the versions. The rest is the same at an older path. */
export const pineAuthoringHandlers: Route[] = [
  ...sessionSkillHandlers
    .filter(({ method, path }) => method === 'POST' && path.includes('/v2/'))
    .map((route) => ({ ...route, path: route.path.replace('/v2/', '/v1/') })),
  ...implement(pineAuthoringRoutes, {
    events(call) {
      const job = call.session.skills.draftJobs.get(call.params.id);
      return sendEvents(call, authorFrames(job.events(lastEventId(call.request) ?? 0, call.signal)));
    },
  }),
];
