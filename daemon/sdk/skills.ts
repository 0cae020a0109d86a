import { ConiferError } from '../contract/errors.ts';
import type { ParamValue } from '../contract/skill-steps.ts';
import type {
  AuthorEvent,
  AuthorStarted,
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
import { type CallOptions, type Endpoint, SessionPart, segments } from './endpoint.ts';

/** A Computer's skills, for review. */
export class Skills {
  constructor(private readonly computer: Endpoint) {}

  /** The active skills. */
  async list(): Promise<SkillVersion[]> {
    return (await this.computer.call<{ skills: SkillVersion[] }>('GET', '/v1/skills')).skills;
  }

  /** The versions that wait for review. */
  async drafts(): Promise<Skill[]> {
    return (await this.computer.call<{ drafts: Skill[] }>('GET', '/v1/skills/drafts')).drafts;
  }

  /** Every version of one skill or of all, oldest first. */
  async versions(name?: string): Promise<SkillVersion[]> {
    const path = name === undefined ? '/v1/skills/versions' : segments`/v1/skills/${name}/versions`;
    return (await this.computer.call<{ versions: SkillVersion[] }>('GET', path)).versions;
  }

  /** One version with its text and steps: by default the active one, or else the newest. */
  get(name: string, version?: number): Promise<Skill> {
    return this.computer.call('GET', version ? versionPath(name, version) : segments`/v1/skills/${name}`);
  }

  /** Compares two versions: by default the newest with the active one, or else with the one before it. */
  diff(name: string, query: { from?: number; to?: number } = {}): Promise<SkillDiff> {
    return this.computer.call('GET', segments`/v1/skills/${name}/diff`, { query });
  }

  /**
   * Makes a version the one that runs and that agents see.
   * @example await computer.skills.activate(draft.name, draft.version);
   */
  async activate(name: string, version: number): Promise<void> {
    await this.computer.call('POST', segments`/v1/skills/${name}/activate`, { json: { version } });
  }

  async deactivate(name: string): Promise<void> {
    await this.computer.call('POST', segments`/v1/skills/${name}/deactivate`, { json: {} });
  }

  /** Deletes a version. Its number is never used again. */
  async delete(name: string, version: number): Promise<void> {
    await this.computer.call('DELETE', versionPath(name, version));
  }

  /**
   * Adds a folder as a draft.
   * @example await other.skills.import(await computer.skills.export('open-issue', 1));
   */
  import(folder: SkillFolder & { reason?: string }): Promise<Skill> {
    return this.computer.call('POST', '/v1/skills', { json: folder });
  }

  export(name: string, version: number): Promise<SkillFolder> {
    return this.computer.call('GET', `${versionPath(name, version)}/export`);
  }
}

function versionPath(name: string, version: number): string {
  return segments`/v1/skills/${name}/versions/${version}`;
}

export interface AuthorOptions extends CallOptions {
  onProgress?(text: string): void;
}

/** Running skills in a session, and making them from what was done there. */
export class SessionSkills extends SessionPart {
  /** The active skills. Unlike `computer.skills`, this works with the session's own token. */
  async list(): Promise<SkillVersion[]> {
    return (await this.computer.call<{ skills: SkillVersion[] }>('GET', this.v1('/skills'))).skills;
  }

  /** An active skill's text and steps. */
  get(name: string): Promise<Skill> {
    return this.computer.call('GET', this.v1(segments`/skills/${name}`));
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
    const json = { params, ...options };
    return this.computer.call('POST', this.v1(segments`/skills/${name}/run`), { json, signal });
  }

  /**
   * Makes a draft from what a person did while they had control.
   * @example await session.skills.teach({ goal: 'Open an issue', params: { title: 'Printer jams' } });
   */
  teach(request: TeachRequest, options?: AuthorOptions): Promise<Skill> {
    return this.author('teach', request, options);
  }

  /** Makes a draft from the agent's last finished turn. */
  learn(request: LearnRequest = {}, options?: AuthorOptions): Promise<Skill> {
    return this.author('learn', request, options);
  }

  /** Has the model rewrite a version as a new draft. */
  refine(request: RefineRequest, options?: AuthorOptions): Promise<Skill> {
    return this.author('refine', request, options);
  }

  /** Adds a draft from its text. */
  register(skill: RegisterSkill): Promise<Skill> {
    return this.computer.call('POST', this.v1('/skills'), { json: skill });
  }

  /**
   * Starts to record this session's page-tool and MCP calls.
   * @example
   * await session.skills.startRecording();
   * // … page calls …
   * const draft = await session.skills.finishRecording({ name: 'search', params: { query: 'cedar' } });
   */
  startRecording(): Promise<Recording> {
    return this.computer.call('POST', this.v1('/recording'), { json: {} });
  }

  recording(): Promise<Recording> {
    return this.computer.call('GET', this.v1('/recording'));
  }

  finishRecording(request: FinishRecording): Promise<Skill> {
    return this.computer.call('POST', this.v1('/recording/finish'), { json: request });
  }

  discardRecording(): Promise<void> {
    return this.computer.call('DELETE', this.v1('/recording'));
  }

  private v1(path: string): string {
    return `/v1/sessions/${this.session}${path}`;
  }

  private async author(
    kind: string,
    json: object,
    { signal, onProgress }: AuthorOptions = {},
  ): Promise<Skill> {
    const routes = this.computer.below(`/v2/sessions/${this.session}`);
    const { author_id } = await routes.call<AuthorStarted>('POST', `/${kind}`, { json, signal });
    const job = routes.below(segments`/skills/author/${author_id}`);
    try {
      for await (const { data } of job.events<AuthorEvent>('GET', '/events', { signal })) {
        if (data.type === 'progress') onProgress?.(data.payload.text);
        else if (data.payload.author.draft) return data.payload.author.draft;
        else throw new ConiferError('skill-author-failed', data.payload.summary, { result: data.payload });
      }
    } finally {
      if (signal?.aborted) await job.call('POST', '/cancel', { json: {} });
    }
    throw new ConiferError('skill-author-failed', 'The session ended before the draft was made.');
  }
}
