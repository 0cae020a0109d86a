import { ConiferError } from '../contract/errors.ts';
import type { ParamValue } from '../contract/skill-steps.ts';
import type {
  AuthorStarted,
  EditSkill,
  FinishRecording,
  LearnRequest,
  Recording,
  RefineRequest,
  RegisterSkill,
  RunSkill,
  Skill,
  SkillDiff,
  SkillFolder,
  SkillRun,
  SkillVersion,
  TeachRequest,
} from '../contract/skills.ts';
import type { CallOptions } from './endpoint.ts';
import { ComputerPart, SessionPart } from './route-client.ts';

/** A Computer's skills, for review. */
export class Skills extends ComputerPart {
  /** The active skills. */
  async list(): Promise<SkillVersion[]> {
    return (await this.routes.call('skills.list')).skills;
  }

  /** The versions that wait for review. */
  async drafts(): Promise<Skill[]> {
    return (await this.routes.call('skills.drafts')).drafts;
  }

  /** Every version of one skill or of all, oldest first. */
  async versions(name?: string): Promise<SkillVersion[]> {
    if (name === undefined) return (await this.routes.call('skills.allVersions')).versions;
    return (await this.routes.call('skills.versions', { params: { name } })).versions;
  }

  /** One version with its text and steps: by default the active one, or else the newest. */
  get(name: string, version?: number): Promise<Skill> {
    if (version) return this.routes.call('skills.getVersion', { params: { name, version } });
    return this.routes.call('skills.get', { params: { name } });
  }

  /** Compares two versions: by default the newest with the active one, or else with the one before it. */
  diff(name: string, query: { from?: number; to?: number } = {}): Promise<SkillDiff> {
    return this.routes.call('skills.diff', { params: { name }, query });
  }

  /**
   * Makes a version the one that runs and that agents see.
   * @example await computer.skills.activate(draft.name, draft.version);
   */
  async activate(name: string, version: number): Promise<void> {
    await this.routes.call('skills.activate', { params: { name }, body: { version } });
  }

  /** Makes a new draft from a version, with other steps or with a reviewer's edits. */
  edit(name: string, version: number, changes: EditSkill): Promise<Skill> {
    return this.routes.call('skills.edit', { params: { name, version }, body: changes });
  }

  /** A JPEG of the example's page after a step, counted from 1. */
  async picture(
    name: string,
    version: number,
    step: number,
    options?: CallOptions,
  ): Promise<AsyncIterable<Uint8Array>> {
    return (await this.routes.request('skills.picture', { ...options, params: { name, version, step } }))
      .body;
  }

  async deactivate(name: string): Promise<void> {
    await this.routes.call('skills.deactivate', { params: { name } });
  }

  /** Deletes a version. Its number is never used again. */
  async delete(name: string, version: number): Promise<void> {
    await this.routes.call('skills.delete', { params: { name, version } });
  }

  /**
   * Adds a folder as a draft.
   * @example await other.skills.import(await computer.skills.export('open-issue', 1));
   */
  import(folder: SkillFolder & { reason?: string }): Promise<Skill> {
    return this.routes.call('skills.import', { body: folder });
  }

  export(name: string, version: number): Promise<SkillFolder> {
    return this.routes.call('skills.export', { params: { name, version } });
  }
}

export interface AuthorOptions extends CallOptions {
  onProgress?(text: string): void;
}

/** Running skills in a session, and making them from what was done there. */
export class SessionSkills extends SessionPart {
  /** The active skills. Unlike `computer.skills`, this works with the session's own token. */
  async list(): Promise<SkillVersion[]> {
    return (await this.routes.call('sessionSkills.list')).skills;
  }

  /** An active skill's text and steps. */
  get(name: string): Promise<Skill> {
    return this.routes.call('sessionSkills.get', { params: { name } });
  }

  /**
   * Replays a skill without a model. A run that cannot go on safely resolves with `status: 'stopped'`.
   * @example const run = await session.skills.run('open-issue', { title: 'Printer jams' });
   */
  run(
    name: string,
    params: Record<string, ParamValue> = {},
    { signal, ...options }: Omit<RunSkill, 'params'> & CallOptions = {},
  ): Promise<SkillRun> {
    return this.routes.call('sessionSkills.run', { params: { name }, body: { params, ...options }, signal });
  }

  /**
   * Makes a draft from what a person did while they had control.
   * @example await session.skills.teach({ goal: 'Open an issue', params: { title: 'Printer jams' } });
   */
  async teach(request: TeachRequest, options?: AuthorOptions): Promise<Skill> {
    return this.draftOf(() => this.routes.call('sessionSkills.teach', { body: request }), options);
  }

  /** Makes a draft from the agent's last finished turn. */
  async learn(request: LearnRequest = {}, options?: AuthorOptions): Promise<Skill> {
    return this.draftOf(() => this.routes.call('sessionSkills.learn', { body: request }), options);
  }

  /** After a stop at a button that was renamed or moved: a draft with the one that a dry run bears out. */
  proposeMend({ signal }: CallOptions = {}): Promise<Skill> {
    return this.routes.call('sessionSkills.proposeMend', { signal });
  }

  /** Has the model rewrite a version as a new draft. */
  async refine(request: RefineRequest, options?: AuthorOptions): Promise<Skill> {
    return this.draftOf(() => this.routes.call('sessionSkills.refine', { body: request }), options);
  }

  /** Adds a draft from its text. */
  register(skill: RegisterSkill): Promise<Skill> {
    return this.routes.call('sessionSkills.register', { body: skill });
  }

  /**
   * Starts to record this session's page-tool and MCP calls.
   * @example
   * await session.skills.startRecording();
   * // … page calls …
   * const draft = await session.skills.finishRecording({ name: 'search', params: { query: 'cedar' } });
   */
  startRecording(): Promise<Recording> {
    return this.routes.call('sessionSkills.startRecording');
  }

  recording(): Promise<Recording> {
    return this.routes.call('sessionSkills.recording');
  }

  finishRecording(request: FinishRecording): Promise<Skill> {
    return this.routes.call('sessionSkills.finishRecording', { body: request });
  }

  discardRecording(): Promise<void> {
    return this.routes.call('sessionSkills.discardRecording');
  }

  /** Follows the making of a draft to its end. Aborting cancels it; a draft that was made all the same is returned. */
  private async draftOf(
    start: () => Promise<AuthorStarted>,
    { signal, onProgress }: AuthorOptions = {},
  ): Promise<Skill> {
    signal?.throwIfAborted();
    // The start takes no signal: without its answer there would be no id to cancel.
    const params = { id: (await start()).author_id };
    const cancel = () => void this.routes.call('sessionSkills.cancelAuthor', { params }).catch(() => {});
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    try {
      for await (const { type, payload } of this.routes.events('sessionSkills.authorEvents', { params })) {
        if (type === 'progress') onProgress?.(payload.text);
        else if (payload.author.draft) return payload.author.draft;
        else {
          signal?.throwIfAborted();
          throw new ConiferError('skill-author-failed', payload.summary, { result: payload });
        }
      }
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
    throw new ConiferError('skill-author-failed', 'The session ended before the draft was made.');
  }
}
