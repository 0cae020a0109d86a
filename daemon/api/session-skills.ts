import { z } from 'zod';
import {
  AuthorStarted,
  FinishRecording,
  LearnRequest,
  Recording,
  RefineRequest,
  RegisterSkill,
  RunSkill,
  Skill,
  SkillRun,
  SkillVersion,
  TeachRequest,
} from '../contract/skills.ts';
import type { DraftJob } from '../skills/drafting/draft-jobs.ts';
import { withTexts } from '../skills/format/skill-folder.ts';
import { lastEventId } from './agent.ts';
import { type Frame, sendEvents } from './event-stream.ts';
import { type Route, sessionRoute } from './route.ts';

async function* framesOf(job: DraftJob, after: number, signal: AbortSignal): AsyncGenerator<Frame> {
  for await (const event of job.events(after, signal))
    yield { id: event.event_id, event: event.type, data: event };
}

const authoring = { method: 'POST', needs: 'ct', returns: AuthorStarted, status: 202 } as const;

export const sessionSkillsRoutes: Route[] = [
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/skills',
    needs: 'ps',
    summary: 'List the skills that this session can run',
    returns: z.object({ skills: z.array(SkillVersion) }),
    handle: ({ session }) => ({ skills: session.skills.list() }),
  }),
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/skills/:name',
    needs: 'ps',
    summary: 'Read an active skill',
    returns: Skill,
    handle: ({ session, params }) => session.skills.read(params.name),
  }),
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/skills/:name/run',
    needs: 'ps',
    summary: 'Replay a skill without a model',
    body: RunSkill,
    returns: SkillRun,
    handle: ({ session, params, body, grant, signal }) =>
      session.skills.run(params.name, body, { operator: grant?.rank !== 'ps', signal }),
  }),
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/skills',
    needs: 'ct',
    summary: 'Add a draft from its text',
    body: RegisterSkill,
    returns: Skill,
    status: 201,
    handle: ({ computer, body: { skill_md, steps_yaml, origin = 'import', ...rest } }) =>
      computer.skills.add({ files: withTexts(new Map(), skill_md, steps_yaml), origin, ...rest }),
  }),

  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/recording',
    needs: 'ps',
    summary: 'Start to record page-tool and MCP calls, afresh',
    returns: Recording,
    handle: ({ session }) => session.skills.startRecording(),
  }),
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/recording',
    needs: 'ps',
    summary: 'Whether calls are being recorded',
    returns: Recording,
    handle: ({ session }) => session.skills.recording(),
  }),
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/recording/finish',
    needs: 'ps',
    summary: 'Make a draft of the recording',
    body: FinishRecording,
    returns: Skill,
    status: 201,
    handle: ({ session, body, signal }) => session.skills.finishRecording(body, signal),
  }),
  sessionRoute({
    method: 'DELETE',
    path: '/v1/sessions/:session/recording',
    needs: 'ps',
    summary: 'Drop the recording',
    handle: ({ session }) => session.skills.discardRecording(),
  }),

  sessionRoute({
    ...authoring,
    path: '/v2/sessions/:session/learn',
    summary: "Make a draft from the agent's last finished turn",
    body: LearnRequest,
    handle: ({ session, body }) => session.skills.learn(body),
  }),
  sessionRoute({
    ...authoring,
    path: '/v2/sessions/:session/teach',
    summary: "Make a draft from a person's hand-off",
    body: TeachRequest,
    handle: ({ session, body }) => session.skills.teach(body),
  }),
  sessionRoute({
    ...authoring,
    path: '/v2/sessions/:session/refine',
    summary: 'Have the model rewrite a version as a new draft',
    body: RefineRequest,
    handle: ({ session, body }) => session.skills.refine(body),
  }),
  sessionRoute({
    method: 'GET',
    path: '/v2/sessions/:session/skills/author/:id/events',
    needs: 'ps',
    summary: 'Follow the making of a draft; the feed ends with its result',
    produces: 'text/event-stream',
    handle(call) {
      const job = call.session.skills.draftJobs.get(call.params.id);
      const after = lastEventId(call.request) ?? 0;
      return sendEvents(call, framesOf(job, after, call.signal));
    },
  }),
  sessionRoute({
    method: 'POST',
    path: '/v2/sessions/:session/skills/author/:id/cancel',
    needs: 'ct',
    summary: 'Cancel the making of a draft',
    returns: z.object({ author_id: z.string() }),
    status: 202,
    handle({ session, params }) {
      session.skills.draftJobs.get(params.id).cancel();
      return { author_id: params.id };
    },
  }),
];
