import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { ConiferError, messageOf } from '../../contract/errors.ts';
import type { AuthorEvent, AuthorResult, AuthorStarted, AuthorUsage, Skill } from '../../contract/skills.ts';

const KEPT_JOBS = 20;

type Outcome = Pick<AuthorResult, 'terminal_reason' | 'summary' | 'author'>;
type Subject = Pick<AuthorEvent, 'session' | 'computer_id'>;

/** Ends a job without a draft, for a reason that is no fault. */
export class NoDraft extends Error {
  constructor(
    readonly reason: 'not_reusable' | 'clarification_requested',
    message: string,
    readonly questions?: string[],
  ) {
    super(message);
  }
}

/** What the making of a draft can tell its follower. */
export interface DraftProgress {
  signal: AbortSignal;
  say(text: string): void;
  spend(tokens: AuthorUsage['llm']): void;
}

/** The making of one draft, and its finite feed of events. */
export class DraftJob implements DraftProgress {
  readonly id = `author_${randomBytes(12).toString('hex')}`;
  readonly signal: AbortSignal;
  private readonly canceler = new AbortController();
  private readonly history: AuthorEvent[] = [];
  private readonly news = new EventEmitter().setMaxListeners(0);
  private readonly tokens: AuthorUsage['llm'] = {
    input_tokens: 0,
    output_tokens: 0,
    cache_read_tokens: 0,
    cache_write_tokens: 0,
    total_tokens: 0,
  };

  constructor(
    private readonly subject: Subject,
    sessionEnd: AbortSignal,
  ) {
    this.signal = AbortSignal.any([sessionEnd, this.canceler.signal]);
  }

  get finished(): boolean {
    return this.history.at(-1)?.type === 'result';
  }

  async run(make: (progress: DraftProgress) => Promise<Skill>, handoff_id?: string): Promise<void> {
    const started = Date.now();
    const outcome = await make(this).then(registered, (error) => this.failed(error));
    const usage = { llm: this.tokens, duration: { total_ms: Date.now() - started } };
    const author = { ...outcome.author, handoff_id };
    this.emit({ type: 'result', payload: { ...outcome, author, artifacts: [], usage } });
  }

  say(text: string): void {
    this.emit({ type: 'progress', payload: { text } });
  }

  spend(tokens: AuthorUsage['llm']): void {
    for (const key of Object.keys(this.tokens) as (keyof typeof tokens)[]) this.tokens[key] += tokens[key];
  }

  cancel(): void {
    this.canceler.abort();
  }

  async *events(after: number, signal: AbortSignal): AsyncGenerator<AuthorEvent> {
    for (let next = after; ; ) {
      const event = this.history[next];
      if (event) {
        next++;
        yield event;
      } else if (this.finished) return;
      else await once(this.news, 'event', { signal });
    }
  }

  private failed(error: unknown): Outcome {
    if (this.signal.aborted) return { terminal_reason: 'canceled', summary: 'Canceled.', author: {} };
    const summary = messageOf(error);
    if (error instanceof NoDraft)
      return { terminal_reason: error.reason, summary, author: { questions: error.questions } };
    const refused =
      error instanceof ConiferError && ['secret-in-skill', 'invalid-skill'].includes(error.slug);
    return { terminal_reason: refused ? 'registration_failed' : 'error', summary, author: {} };
  }

  private emit(event: Pick<AuthorEvent, 'type' | 'payload'>): void {
    this.history.push({
      schema_version: 2,
      event_id: this.history.length + 1,
      ts: new Date().toISOString(),
      task_id: this.id,
      turn_id: this.id,
      ...this.subject,
      controller: 'agent',
      mode_epoch: 0,
      ...event,
    } as AuthorEvent);
    this.news.emit('event');
  }
}

function registered(draft: Skill): Outcome {
  const summary = `Version ${draft.version} of ${draft.name} waits for review.`;
  return { terminal_reason: 'draft_registered', summary, author: { draft } };
}

/** A session's authoring jobs: one at a time, and the last few kept for their feeds. */
export class DraftJobs {
  private jobs: DraftJob[] = [];

  constructor(
    private readonly subject: Subject,
    private readonly sessionEnd: AbortSignal,
  ) {}

  start(make: (progress: DraftProgress) => Promise<Skill>, handoff_id?: string): AuthorStarted {
    const busy = this.jobs.find((job) => !job.finished);
    if (busy) {
      const message = 'This session is already making a draft. Wait for its result, or cancel it.';
      throw new ConiferError('author-in-flight', message, { author_id: busy.id });
    }
    const job = new DraftJob(this.subject, this.sessionEnd);
    this.jobs = [...this.jobs, job].slice(-KEPT_JOBS);
    void job.run(make, handoff_id);
    return { author_id: job.id, task_id: job.id, handoff_id };
  }

  get(id: string): DraftJob {
    const job = this.jobs.find((each) => each.id === id);
    if (job) return job;
    throw new ConiferError('author-not-found', `This session has no authoring job ${id}. Start one again.`);
  }
}
