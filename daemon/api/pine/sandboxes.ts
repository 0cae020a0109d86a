import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { hashOf } from '../../access/secret.ts';
import type { Computer } from '../../computer/computer.ts';
import type { Computers } from '../../computer/computers.ts';
import { ConiferError } from '../../contract/errors.ts';
import {
  type Binding,
  type BindRequest,
  type CreateSandbox,
  IDLE_BOUNDS,
  type SandboxInfo,
} from '../../contract/pine.ts';
import type { PineRecords } from '../../store/pine.ts';
import type { Claims } from './claims.ts';
import { bindRejected, Reservation } from './reservation.ts';

const MAX_RESERVATIONS = 1000;
/** Clients give up on a held request after 35 s. */
const HOLD_MS = 25_000;

const STATES = {
  starting: 'Pending',
  running: 'Running',
  recovering: 'Running',
  paused: 'Paused',
  stopping: 'Stopping',
  // The sandbox is gone a moment later, unless a start has failed.
  stopped: 'Stopping',
} as const;

/** Pine's sandboxes: a reservation until the bind, and then one run of a Computer, up to its stop. */
export class Sandboxes {
  private readonly reservations = new Map<string, Reservation>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly computers: Computers,
    private readonly records: PineRecords,
    private readonly claims: Claims,
  ) {}

  create(request: CreateSandbox): SandboxInfo {
    const open = [...this.reservations.keys()].flatMap((id) => this.reservation(id) ?? []);
    const { create_id } = request;
    const earlier =
      create_id &&
      (this.records.sandbox('create_id', create_id) ??
        open.find((one) => one.request.create_id === create_id));
    if (earlier) return this.describe(earlier.id);
    if (open.length >= MAX_RESERVATIONS)
      throw new ConiferError(
        'connection-limit',
        'Too many sandboxes wait for a bind. Delete some, or wait.',
        {
          code: 'COMPUTER_CREATE_RATE_LIMITED',
        },
      );
    const reservation = new Reservation(request);
    this.reservations.set(reservation.id, reservation);
    return this.describe(reservation.id);
  }

  reservation(id: string): Reservation | undefined {
    const reservation = this.reservations.get(id);
    const ended =
      reservation && (reservation.expiresAt <= Date.now() || (reservation.bound && !this.computerOf(id)));
    if (!ended) return reservation;
    this.reservations.delete(id);
    return undefined;
  }

  /** The Computer of a bound sandbox. */
  computerOf(id: string): Computer | undefined {
    const bound = this.records.sandbox('id', id);
    return bound && this.computers.find(bound.computer_id);
  }

  /** Throws, saying whether the sandbox is gone or only not yet bound. */
  boundComputer(id: string): Computer {
    const computer = this.computerOf(id);
    if (computer) return computer;
    this.describe(id);
    throw new ConiferError('not-bound', 'No Computer is bound to this sandbox yet. Bind first.');
  }

  idOf(computer: Computer): string | undefined {
    return this.records.sandbox('computer_id', computer.id)?.id;
  }

  describe(id: string): SandboxInfo {
    const bound = this.records.sandbox('id', id);
    const computer = bound && this.computers.find(bound.computer_id);
    if (bound && computer) {
      const { state, last_error, idle_timeout_seconds } = computer.describe();
      const stopAt = computer.idle.deadline?.toISOString();
      return {
        id,
        status:
          state === 'stopped' && last_error
            ? { state: 'Failed', message: last_error }
            : { state: STATES[state] },
        metadata: JSON.parse(bound.metadata),
        createdAt: bound.created_at,
        expiresAt: stopAt,
        lifecycle: { idle_timeout_seconds, ...IDLE_BOUNDS, stop_at: stopAt },
      };
    }
    const reservation = this.reservation(id);
    if (!reservation) throw sandboxNotFound();
    return {
      id,
      status: { state: 'Running' },
      metadata: reservation.request.metadata ?? {},
      createdAt: reservation.createdAt,
      expiresAt: new Date(reservation.expiresAt).toISOString(),
      lifecycle: { idle_timeout_seconds: reservation.request.timeout, ...IDLE_BOUNDS },
    };
  }

  bind(id: string, request: BindRequest): Promise<Binding> {
    const reservation = this.reservation(id);
    if (!reservation) throw bindRejected();
    return reservation.bind(request, (computerId, revision) => this.start(reservation, computerId, revision));
  }

  setIdleTimeout(id: string, seconds: number): void {
    this.boundComputer(id).setIdleTimeout(seconds);
    this.changes.emit(id);
  }

  /** Stops the sandbox's Computer, which saves its state. */
  async release(id: string): Promise<void> {
    const answer = this.reservation(id)?.binding?.answer;
    if (answer) await answer.catch(() => {});
    const computer = this.computerOf(id);
    if (computer) await computer.stop();
    this.reservations.delete(id);
    this.changes.emit(id);
    if (computer?.describe().persistent) await this.claims.noteSaved(computer);
  }

  /** Resolves when the sandbox may have changed, or after a while. */
  async changed(id: string, callerLeft: AbortSignal): Promise<void> {
    const computer = this.computerOf(id);
    const over = new AbortController();
    const { signal } = over;
    const waits: Promise<unknown>[] = [
      once(this.changes, id, { signal }),
      once(callerLeft, 'abort', { signal }),
      delay(HOLD_MS, null, { signal }),
    ];
    if (computer)
      waits.push(
        this.describe(id).status.state === 'Stopping'
          ? computer.settled()
          : once(computer, 'state', { signal }),
      );
    await Promise.race(waits);
    over.abort();
  }

  private async start(reservation: Reservation, computerId: string, revision: number): Promise<Binding> {
    const { computer } = this.claims.get(computerId);
    const assertOurs = () => {
      if (!this.idOf(computer) && this.claims.get(computerId).claim.revision === revision) return;
      // Clients know this failure as final by the word "epoch".
      const message = "Another sandbox holds this Computer's epoch. Stop that one, and attach again.";
      throw new ConiferError('bind-restore-failed', message, { retryable: false });
    };
    await computer.settled();
    assertOurs();
    await computer.start();
    assertOurs();
    const token = computer.issueToken();
    const { id, createdAt, request } = reservation;
    this.records.addSandbox({
      id,
      computer_id: computerId,
      token_hash: hashOf(token),
      create_id: request.create_id ?? null,
      metadata: JSON.stringify(request.metadata ?? {}),
      created_at: createdAt,
    });
    reservation.bound = true;
    this.setIdleTimeout(id, request.timeout);
    return {
      computer_token: token,
      epoch: revision,
      persistence_mode: computer.describe().persistent ? 'persistent' : 'ephemeral',
    };
  }
}

export function sandboxNotFound(): ConiferError {
  return new ConiferError(
    'sandbox-not-found',
    'This sandbox is unknown or has stopped. Attach the Computer to a new one.',
  );
}
