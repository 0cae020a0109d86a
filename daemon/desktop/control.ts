import { EventEmitter } from 'node:events';
import type { ControlState, ControlTrigger, HelpRequest } from '../contract/control.ts';
import { ConiferError } from '../contract/errors.ts';
import { ControlFeed } from './control-feed.ts';
import type { InputSession } from './input-session.ts';
import type { Tile } from './tile.ts';

/** What the Controls of one Computer share. */
export interface SharedSeat {
  epoch: number;
  holder: Control | undefined;
  readonly idleMs: number;
  /** Runs changes one after another. */
  inTurn<T>(change: () => Promise<T>): Promise<T>;
}

export interface ControlChange {
  held?: boolean;
  idlePaused?: boolean;
  /** How long the person may do nothing. */
  idleMs?: number;
  /** `admin_override` takes the seat from a person in another session. */
  trigger?: ControlTrigger;
  /** Runs just before the change, and refuses it by throwing. */
  check?(): void;
}

interface Events {
  change: [{ held: boolean; epoch: number; trigger: ControlTrigger }];
  /** `tile` or `inputSession` has changed. */
  window: [];
}

/** Who has one session's window: automation, or a person. It outlives the session's tiles. */
export class Control extends EventEmitter<Events> {
  readonly feed: ControlFeed;
  /** Awaited before a take-over lets input through. */
  beforeTake?: () => Promise<void>;
  tile?: Tile;
  /** X's keyboard and pointer, while a person has control and the window is there. */
  inputSession?: InputSession;

  private version = 0;
  private changedAt = new Date();
  private helpRequest: HelpRequest | null = null;
  private idle = { paused: false, ms: 0, since: 0 };
  private idleTimer?: NodeJS.Timeout;
  private closed = false;

  constructor(
    readonly sessionName: string,
    private readonly seat: SharedSeat,
  ) {
    super();
    this.setMaxListeners(0);
    this.feed = new ControlFeed(sessionName);
  }

  /** A person has the window. */
  get held(): boolean {
    return this.seat.holder === this;
  }

  get epoch(): number {
    return this.seat.epoch;
  }

  /** It leaves out the idle deadline, which every key press moves. */
  get etag(): string {
    return `"${this.seat.epoch}.${this.version}"`;
  }

  describe(): ControlState {
    const { paused, since, ms } = this.idle;
    return {
      controller: this.held ? 'human' : 'agent',
      epoch: this.seat.epoch,
      session_name: this.sessionName,
      idle_paused: paused,
      idle_deadline: this.held && !paused ? new Date(since + ms).toISOString() : null,
      last_transition_at: this.changedAt.toISOString(),
      help_request: this.helpRequest,
      last_event_id: this.feed.lastId,
    };
  }

  /** Gives it the session's window: at the start, and again after a crash. */
  attach(tile: Tile): void {
    this.tile = tile;
    tile.once('released', () => {
      if (this.tile !== tile) return;
      this.tile = this.inputSession = undefined;
      this.emit('window');
    });
    this.inputSession = this.held ? tile.openInput() : undefined;
    this.emit('window');
  }

  /** Throws `session-busy` while a person holds another session of the Computer. */
  take(change: Omit<ControlChange, 'held'> = {}): Promise<void> {
    return this.change({ ...change, held: true });
  }

  release(trigger?: ControlTrigger): Promise<void> {
    return this.change({ held: false, trigger });
  }

  change({ held, idlePaused, idleMs, trigger = 'user_click', check }: ControlChange): Promise<void> {
    return this.seat.inTurn(async () => {
      check?.();
      if (!(held ?? this.held)) {
        if (held === undefined) {
          const message =
            'The idle settings belong to a person\'s control. Send "controller": "human" with them.';
          throw new ConiferError('invalid-transition', message);
        }
        return this.relinquish(trigger);
      }
      const wasHeld = this.held;
      if (!wasHeld) await this.acquire(trigger);
      this.idle = { paused: idlePaused ?? this.idle.paused, ms: idleMs ?? this.idle.ms, since: Date.now() };
      this.watchIdle();
      if (idlePaused === undefined && (idleMs === undefined || !wasHeld)) return;
      this.version++;
      const { epoch, idle_paused, idle_deadline } = this.describe();
      this.feed.add('idle_changed', { epoch, idle_paused, idle_deadline });
    });
  }

  requestHelp(request: HelpRequest): void {
    this.helpRequest = request;
    this.feed.add('help_requested', request);
  }

  /** The person did something, which moves the idle deadline on. */
  noteInput(): void {
    this.idle.since = Date.now();
  }

  /** When the person who has it last did something, or 0. */
  get lastInputAt(): number {
    return this.held ? this.idle.since : 0;
  }

  /** At the session's end. */
  close(): Promise<void> {
    this.closed = true;
    return this.release('session_ended');
  }

  private async acquire(trigger: ControlTrigger): Promise<void> {
    if (this.closed) throw new ConiferError('session-not-found', 'The session has ended. Create a new one.');
    const other = this.seat.holder;
    if (other && trigger !== 'admin_override') {
      throw new ConiferError(
        'session-busy',
        `A person has control of "${other.sessionName}", and a Computer has one keyboard. Release that session first, or use force.`,
        { held_session: other.sessionName },
      );
    }
    await other?.relinquish(trigger);
    this.helpRequest = null;
    this.idle = { paused: false, ms: this.seat.idleMs, since: Date.now() };
    this.setHolder(this, trigger);
    await this.beforeTake?.();
    this.inputSession ??= this.tile?.openInput();
    this.emit('window');
  }

  private async relinquish(trigger: ControlTrigger): Promise<void> {
    if (!this.held) return;
    clearTimeout(this.idleTimer);
    // A new window may be attached while the last one's keys are being released.
    while (this.inputSession) {
      const { inputSession } = this;
      this.inputSession = undefined;
      this.emit('window');
      await inputSession.end();
    }
    this.idle.paused = false;
    this.setHolder(undefined, trigger);
  }

  private setHolder(holder: Control | undefined, trigger: ControlTrigger): void {
    this.seat.holder = holder;
    const epoch = ++this.seat.epoch;
    this.changedAt = new Date();
    this.feed.add('controller_changed', { controller: this.held ? 'human' : 'agent', epoch, trigger });
    this.emit('change', { held: this.held, epoch, trigger });
  }

  private watchIdle(): void {
    clearTimeout(this.idleTimer);
    if (this.idle.paused) return;
    const left = this.idle.since + this.idle.ms - Date.now();
    if (left > 0) this.idleTimer = setTimeout(() => this.watchIdle(), left);
    else void this.release('idle_timeout');
  }
}
