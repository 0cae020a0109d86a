import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { SessionSecrets } from '../../access/secrets.ts';
import { ConiferError, hasCode } from '../../contract/errors.ts';
import { Handoff, type HandoffDetail, type HandoffPage } from '../../contract/handoffs.ts';
import type { Control } from '../../desktop/control.ts';
import type { Page } from '../../page/page.ts';
import { HandoffRecorder } from './handoff-recorder.ts';
import { HandoffTranscript } from './handoff-transcript.ts';

const KEPT = 100;

export interface HandoffSession {
  readonly name: string;
  readonly stateDir: string;
  readonly control: Control;
  readonly page: Page;
  readonly secrets: SessionSecrets;
  readonly log: Logger;
}

interface Current {
  started_at: string;
  transcript: HandoffTranscript;
  /** Undefined if the pages could not be watched. */
  watching: Promise<{ recorder: HandoffRecorder; start_url: string } | undefined>;
}

/** A session's hand-offs: it records each while a person has control, and keeps the latest. */
export class Handoffs {
  private current?: Current;
  private saving: Promise<void> = Promise.resolve();

  constructor(private readonly session: HandoffSession) {}

  /** Never called for a blind session, of which nothing is recorded. */
  record(): void {
    const { control } = this.session;
    control.on('change', ({ held, epoch }) => (held ? this.begin() : this.end(epoch)));
    control.beforeTake = async () => void (await this.current?.watching);
  }

  /** Resolves when the last hand-off is on disk. */
  close(): Promise<void> {
    return this.saving;
  }

  async list({ limit, before }: { limit: number; before?: string }): Promise<HandoffPage> {
    await this.saving;
    const all = await this.readIndex();
    const start = before ? all.findIndex(({ handoff_id }) => handoff_id === before) + 1 : 0;
    if (before && !start)
      throw new ConiferError('invalid-field', '"before" takes the next_before of an earlier page.');
    const handoffs = all.slice(start, start + limit);
    return { handoffs, next_before: (start + limit < all.length && handoffs.at(-1)?.handoff_id) || '' };
  }

  /** By default, the latest. */
  async get(id?: string): Promise<HandoffDetail> {
    if (!id && this.current)
      throw new ConiferError(
        'handoff-unavailable',
        'A person still has control. A hand-off is recorded when they release it.',
      );
    const { handoffs } = await this.list({ limit: KEPT });
    const found = handoffs.find(({ handoff_id }) => !id || handoff_id === id);
    if (found) return JSON.parse(await readFile(this.fileOf(found), 'utf8'));
    const message = id
      ? `This session has no hand-off ${id}. List its hand-offs.`
      : 'No person has had control of this session. Take control, do the work, and release it.';
    throw new ConiferError('handoff-not-found', message);
  }

  private begin(): void {
    const transcript = new HandoffTranscript(this.session.secrets);
    const watch = async () => {
      const recorder = new HandoffRecorder(await this.session.page.connect(), transcript);
      await recorder.start().catch(async (error) => {
        await recorder.stop();
        throw error;
      });
      return { recorder, start_url: recorder.url };
    };
    const watching = watch().catch(
      (err) => void this.session.log.warn({ err }, 'a hand-off is not being recorded'),
    );
    this.current = { started_at: new Date().toISOString(), transcript, watching };
  }

  private end(epoch: number): void {
    const { current, session } = this;
    if (!current) return;
    this.current = undefined;
    // The agent goes on at once, and must not read what was typed.
    current.transcript.conceal();
    const handoff_id = `${session.name}:${epoch}`;
    const fail = (reason: string, partial: boolean) =>
      session.control.feed.add('handoff_failed', { handoff_id, reason, partial });
    this.saving = Promise.all([this.finish(current, handoff_id), this.saving])
      .then(async ([{ detail, whole }]) => {
        await this.save(detail);
        if (whole) session.control.feed.add('handoff_completed', { handoff_id });
        else fail('browser_crashed', true);
      })
      .catch((err) => {
        session.log.error({ err }, 'a hand-off could not be stored');
        fail('persistence_failed', false);
      });
  }

  private async finish({ started_at, transcript, watching }: Current, handoff_id: string) {
    const ended_at = new Date().toISOString();
    const { recorder, start_url = '' } = (await watching) ?? {};
    const whole = (await recorder?.stop()) ?? false;
    transcript.partial ||= !whole;
    const contents = transcript.finish({ start_url, current_url: recorder?.url ?? '' });
    const controllers = { controller_at_start: 'human', controller_at_end: 'agent' };
    const detail = {
      handoff_id,
      started_at,
      ended_at,
      ...controllers,
      action_count: contents.actions.length,
      ...contents,
    };
    return { detail, whole };
  }

  private async save(detail: HandoffDetail): Promise<void> {
    await mkdir(this.dir, { recursive: true });
    await writeFile(this.fileOf(detail), JSON.stringify(detail));
    // Epochs begin again with the daemon, so an id may come twice.
    const earlier = (await this.readIndex()).filter(({ handoff_id }) => handoff_id !== detail.handoff_id);
    const all = [Handoff.parse(detail), ...earlier];
    const index = join(this.dir, 'index.json');
    await writeFile(`${index}.new`, JSON.stringify(all.slice(0, KEPT)));
    await rename(`${index}.new`, index);
    for (const old of all.slice(KEPT)) await rm(this.fileOf(old), { force: true });
  }

  private async readIndex(): Promise<Handoff[]> {
    try {
      return JSON.parse(await readFile(join(this.dir, 'index.json'), 'utf8'));
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return [];
      throw error;
    }
  }

  private get dir(): string {
    return join(this.session.stateDir, 'handoffs');
  }

  private fileOf({ handoff_id }: Handoff): string {
    return join(this.dir, `${handoff_id.split(':').at(-1)}.json`);
  }
}
