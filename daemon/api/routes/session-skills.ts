import { sessionSkillRoutes } from '../../contract/routes/session-skills.ts';
import type { DraftJob } from '../../skills/drafting/draft-jobs.ts';
import { withTexts } from '../../skills/format/skill-folder.ts';
import { lastEventId, type ServerSentEvent, sendEvents } from '../event-stream.ts';
import { implement } from '../handlers.ts';

async function* serverEventsOf(
  job: DraftJob,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<ServerSentEvent> {
  for await (const event of job.events(after, signal))
    yield { id: event.event_id, event: event.type, data: event };
}

export const sessionSkillHandlers = implement(sessionSkillRoutes, {
  list: ({ session }) => ({ skills: session.skills.list() }),
  get: ({ session, params }) => session.skills.read(params.name),
  run: ({ session, params, body, grant, signal }) =>
    session.skills.run(params.name, body, { operator: grant?.rank !== 'ps', signal }),
  register: ({ computer, body: { skill_md, steps_yaml, origin = 'import', ...rest } }) =>
    computer.skills.add({ files: withTexts(new Map(), skill_md, steps_yaml), origin, ...rest }),
  startRecording: ({ session }) => session.skills.startRecording(),
  recording: ({ session }) => session.skills.recording(),
  finishRecording: ({ session, body, signal }) => session.skills.finishRecording(body, signal),
  discardRecording: ({ session }) => session.skills.discardRecording(),
  learn: ({ session, body }) => session.skills.learn(body),
  teach: ({ session, body }) => session.skills.teach(body),
  proposeMend: ({ session, signal }) => session.skills.proposeMend(signal),
  refine: ({ session, body }) => session.skills.refine(body),
  authorEvents(call) {
    const job = call.session.skills.draftJobs.get(call.params.id);
    const after = lastEventId(call.request) ?? 0;
    return sendEvents(call, serverEventsOf(job, after, call.signal));
  },
  cancelAuthor({ session, params }) {
    session.skills.draftJobs.get(params.id).cancel();
    return { author_id: params.id };
  },
});
