// What tools may do with skills and batches, within their session's limits.
import type { Ending } from '../agent/changes/approvals.ts';
import type { ToolCall, ToolHost } from '../agent/tools/tool.ts';
import { ConiferError } from '../contract/errors.ts';
import { type Batch, type BatchPreview, StartBatch } from '../contract/runs.ts';
import type { Skill } from '../contract/skills.ts';
import { addressesOf } from '../skills/format/addresses.ts';
import type { SkillLibrary } from '../skills/library/library.ts';
import type { Session } from './session.ts';

/** A Computer's batches, which `runs/` provides. */
export interface BatchService {
  preview(request: StartBatch): Promise<BatchPreview>;
  start(request: StartBatch): Promise<Batch>;
  wait(id: string, ms: number, signal: AbortSignal): Promise<Batch>;
  pause(id: string): void;
  results(id: string): Promise<AsyncIterable<Uint8Array | string>>;
}

export interface SkillComputer {
  readonly skills: SkillLibrary;
  readonly batches?: BatchService;
}

const LOOK_EVERY_MS = 60_000;

/** By name: the version that a session's tools last recorded, and the request to activate it. */
const drafts = new WeakMap<Session, Map<string, { version: number; asked?: Promise<Ending> }>>();

function draftsOf(session: Session) {
  if (!drafts.has(session)) drafts.set(session, new Map());
  return drafts.get(session) as NonNullable<ReturnType<typeof drafts.get>>;
}

const forReview = ({ name, version, steps, warnings }: Skill) => ({
  name,
  version,
  steps: steps.flatMap(({ summary, inner = [] }) => [summary, ...inner]),
  warnings,
});

export function addressesOfSkill(library: SkillLibrary, skill: string): (string | undefined)[] {
  const planOf = (name: string) => library.plan(library.findActive(name));
  return library.findActive(skill).runnable ? addressesOf(planOf(skill), planOf) : [];
}

export function skillHost({ skills: library }: SkillComputer, session: Session): ToolHost['skills'] {
  const { skills, approvals } = session;
  const own = draftsOf(session);
  const pending = (name: string) =>
    library
      .versions()
      .find(
        (each) => each.name === name && each.version === own.get(name)?.version && each.status === 'pending',
      );

  return {
    list: () => skills.list(),
    read: (name) => skills.read(name),
    async run(name, request, call) {
      const draft = request.dry_run ? pending(name) : undefined;
      // Nobody has reviewed where it would type them.
      if (draft && Object.keys(draft.secrets).length)
        throw new ConiferError(
          'forbidden',
          'A draft that uses secrets is tried only by a person. Ask for its activation.',
        );
      const asked = { ...request, ...(draft && { trial: true, version: draft.version }) };
      const run = () =>
        call.turnId
          ? skills.runInTurn(name, asked, call.signal)
          : skills.run(
              name,
              { ...asked, repair: false },
              { operator: draft !== undefined, signal: call.signal },
            );
      return session.changes.duringSkill(name, request.dry_run === true, run);
    },
    startRecording: () => void skills.startRecording(),
    async finishRecording(request, signal) {
      // With a description no model is asked, and the caller is one.
      const description = request.description ?? request.name.replaceAll('-', ' ');
      const draft = await skills.finishRecording({ ...request, description }, signal);
      approvals.settle(({ kind, skill }) => kind === 'activation' && skill?.name === draft.name, 'withdrawn');
      own.set(draft.name, { version: draft.version });
      return draft;
    },
    async requestActivation(name, call) {
      const mine = own.get(name);
      if (!mine)
        throw new ConiferError(
          'skill-not-found',
          'This session has recorded no skill of that name. Record it first.',
        );
      const draft = library.open(library.find(name, mine.version));
      if (draft.status === 'active') return 'allow';
      const replaces = skills.list().find((each) => each.name === name);
      const instead = replaces ? ` in place of version ${replaces.version}` : '';
      mine.asked ??= approvals.ask(
        {
          kind: 'activation',
          summary: `Activate version ${draft.version} of the skill ${name}${instead}. Every session can then run it, also for each row of a file.`,
          fields: [{ name: 'Description', value: draft.description }],
          skill: forReview(draft),
          onAllow: () => library.activate(name, draft.version),
        },
        // An MCP client comes back for the answer.
        call.turnId ? call.signal : session.signal,
      );
      const ending = await mine.asked;
      if (ending !== 'refuse') mine.asked = undefined;
      return ending;
    },
  };
}

export function batchHost(computer: SkillComputer, session: Session): ToolHost['batches'] {
  const service = () => {
    if (computer.batches) return computer.batches;
    throw new ConiferError('sandbox-not-ready', "The Computer's runs are not ready. Try again.");
  };
  async function untilHalted(id: string, { signal }: ToolCall): Promise<Batch> {
    for (;;) {
      const batch = await service()
        .wait(id, LOOK_EVERY_MS, signal)
        .catch((error) => {
          if (signal.aborted) service().pause(id);
          throw error;
        });
      if (batch.state !== 'running') return batch;
    }
  }
  return {
    async start(request, call) {
      const { skills: library } = computer;
      const version = library.findActive(request.skill);
      const work = StartBatch.parse({ ...request, encoding: 'base64', version: version.version });
      const { rows, first, problems } = await service().preview(work);
      if (problems.length) throw new ConiferError('invalid-field', problems.join('\n'));
      const origins = addressesOfSkill(library, request.skill);
      // Its rows run in sessions of their own, which this one's limits don't reach.
      await session.changes.permit(
        origins,
        {
          kind: 'skill',
          summary: `${request.dry_run ? 'Try' : 'Run'} the skill ${request.skill} for the ${rows} rows of ${request.filename}.`,
          fields: first.map(({ line, params }) => ({
            name: `Line ${line}`,
            value: session.secrets.redact(Object.values(params).join(', ')).slice(0, 500),
          })),
          skill: forReview(library.open(version)),
        },
        call.signal,
      );
      const batch = await service().start(work);
      if (call.turnId) session.changes.beginBatch(batch, origins);
      return batch;
    },
    follow: (id, call) =>
      call.patienceMs ? service().wait(id, call.patienceMs, call.signal) : untilHalted(id, call),
    note(batch) {
      const isActive = computer.skills.active().some(({ name }) => name === batch.skill);
      return session.changes.noteBatch(batch, isActive ? addressesOfSkill(computer.skills, batch.skill) : []);
    },
    results: (id) => service().results(id),
  };
}
