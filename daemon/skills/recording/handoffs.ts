import type { Logger } from 'pino';
import type { SessionSecrets } from '../../access/secrets.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { HandoffDetail, HandoffPage } from '../../contract/handoffs.ts';
import type { Control } from '../../desktop/control.ts';
import type { Page } from '../../page/page.ts';
import type { DamageReporter } from '../../store/damage.ts';
import type { ExamplePictures } from './example-pictures.ts';
import { HandoffRecorder } from './handoff-recorder.ts';
import { HandoffStore } from './handoff-store.ts';
import { HandoffTranscript } from './handoff-transcript.ts';
import { Picker } from './picker.ts';

export interface HandoffSession {
  readonly name: string;
  readonly stateDir: string;
  readonly control: Control;
  readonly page: Page;
  readonly secrets: SessionSecrets;
  readonly damage: DamageReporter;
  readonly log: Logger;
}

interface Current {
  started_at: string;
  transcript: HandoffTranscript;
  /** Undefined if the pages could not be watched. */
  watching: Promise<{ recorder: HandoffRecorder; picker: Picker; start_url: string } | undefined>;
}

/** A session's hand-offs: it records each while a person has control, and keeps the latest. */
export class Handoffs {
  private current?: Current;
  private saving: Promise<void> = Promise.resolve();

  private readonly store: HandoffStore;
  private lastNumber = 0;

  constructor(
    private readonly session: HandoffSession,
    private readonly pictures: ExamplePictures,
  ) {
    this.store = new HandoffStore(session.stateDir, session.damage);
  }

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
    const all = await this.store.list();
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
    const { handoffs } = await this.list({ limit: Infinity });
    const found = handoffs.find(({ handoff_id }) => !id || handoff_id === id);
    if (found) return this.store.read(found);
    const message = id
      ? `This session has no hand-off ${id}. List its hand-offs.`
      : 'No person has had control of this session. Take control, do the work, and release it.';
    throw new ConiferError('handoff-not-found', message);
  }

  /** For the hand-off that is under way. */
  async picker(): Promise<Picker> {
    const picker = (await this.current?.watching)?.picker;
    if (picker) return picker;
    throw new ConiferError(
      'control-not-held',
      'Nothing is being recorded. Take control of a browser session first.',
    );
  }

  private begin(): void {
    const transcript = new HandoffTranscript(this.session.secrets);
    const watch = async () => {
      const tabs = await this.session.page.connect();
      const recorder = new HandoffRecorder(tabs, transcript, this.pictures);
      await recorder.start().catch(async (error) => {
        await recorder.stop();
        throw error;
      });
      return { recorder, picker: new Picker(tabs, transcript), start_url: recorder.url };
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
    this.lastNumber = this.store.numberFor(Math.max(epoch, this.lastNumber + 1));
    const handoff_id = `${session.name}:${this.lastNumber}`;
    const fail = (reason: string, partial: boolean) =>
      session.control.feed.add('handoff_failed', { handoff_id, reason, partial });
    this.saving = Promise.all([this.finish(current, handoff_id), this.saving])
      .then(async ([{ detail, whole }]) => {
        await this.store.save(detail);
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
}
