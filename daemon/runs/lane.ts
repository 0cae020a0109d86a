import { addAbortListener } from 'node:events';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import type { Plan } from '../contract/skill-steps.ts';
import type { SkillRun } from '../contract/skills.ts';
import type { StoredBatch } from './batch-store.ts';
import { openFiles, type RowFiles } from './rows/sources.ts';
import { uploadsOf } from './rows/uploads.ts';
import type { StoredRun } from './run-store.ts';

/** What a batch holds while its rows run: sessions that one row hands to the next, and its files. */
export class Lane {
  /** The runs under way, each until its session is back. */
  readonly working = new Set<Promise<void>>();
  /** Fewer than were asked for, once there was no room for another. */
  most: number;
  nextStart = 0;
  failuresInARow = 0;
  closing?: Promise<void>;
  /** Of a schedule's batch. The rows that begin together share it. */
  signInCheck?: Promise<SkillRun | undefined>;
  private readonly names = new Set<string>();
  private readonly idle: Session[] = [];
  private files?: Promise<RowFiles>;

  constructor(
    private readonly computer: Computer,
    readonly batch: StoredBatch,
    readonly plan: Plan,
  ) {
    this.most = batch.sessions;
  }

  get sessions(): number {
    return this.names.size;
  }

  async take(): Promise<Session> {
    for (let session = this.idle.pop(); session; session = this.idle.pop()) {
      if (!session.signal.aborted) return session;
      this.names.delete(session.name);
    }
    const { id, skill } = this.batch;
    const all = Array.from(
      { length: this.names.size + 1 },
      (_, index) => `batch-${id.slice(0, 8)}-${index + 1}`,
    );
    const name = all.find((each) => !this.names.has(each)) ?? '';
    this.names.add(name);
    try {
      const session = await this.computer.sessions.create({ name, label: `${skill}, batch` });
      // A batch that waits between its rows must not let the Computer stop as idle.
      addAbortListener(session.signal, session.work());
      return session;
    } catch (error) {
      this.names.delete(name);
      throw error;
    }
  }

  give(session: Session): void {
    this.idle.push(session);
  }

  /** Leaves in a session's directory the files that this row names, and nothing of the row before. */
  async furnish({ workdir }: Session, { params = {} }: StoredRun): Promise<void> {
    for (const { relative_path } of (await workdir.list()).entries) await workdir.delete(relative_path);
    if (!this.batch.files) return;
    for (const path of uploadsOf(this.plan)(params)) {
      this.files ??= openFiles(this.computer, this.batch.files);
      await workdir.write(path, await (await this.files).open(path));
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([
      ...this.idle.splice(0).map((session) => this.computer.sessions.destroy(session, { clean: true })),
      this.files?.then((files) => files.close()),
    ]);
  }
}
