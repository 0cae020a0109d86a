import { randomUUID } from 'node:crypto';
import type { Computer } from '../../computer/computer.ts';
import type { Computers } from '../../computer/computers.ts';
import { diskUse } from '../../computer/load-meter.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { AttachRequest, Snapshot } from '../../contract/pine.ts';
import type { Claim, PineRecords } from '../../store/pine.ts';

type Persistence = Pick<AttachRequest, 'persistence_mode' | 'location'>;

/** The Computers whose ids Pine clients chose, and the counters that decide who may attach to them. */
export class Claims {
  constructor(
    private readonly computers: Computers,
    private readonly records: PineRecords,
  ) {}

  /** Makes the Computer, stopped, unless it is there. */
  register(id: string, { persistence_mode, location }: Persistence): Claim {
    if (location?.country)
      throw new ConiferError(
        'action-not-implemented',
        "Computers use the host's own address. Leave location out.",
      );
    const persistent = persistence_mode !== 'ephemeral';
    const known = this.find(id);
    const computer = known ? this.get(id).computer : (this.computers.find(id) ?? this.create(id, persistent));
    if (computer.id !== id || computer.describe().persistent !== persistent)
      throw new ConiferError(
        'computer-name-taken',
        'That id belongs to a Computer of another kind. Choose a new id.',
      );
    const claim = known ?? { computer_id: id, revision: 0, key_generation: 0, snapshot: null };
    if (!known) this.records.saveClaim(claim);
    return claim;
  }

  find(id: string): Claim | undefined {
    if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(id)) return this.records.claim(id);
    throw new ConiferError('invalid-computer-id', "A Computer's id is a lower-case UUID. Generate one.");
  }

  get(id: string): { claim: Claim; computer: Computer } {
    const [claim, computer] = [this.find(id), this.computers.find(id)];
    if (claim && computer) return { claim, computer };
    throw new ConiferError(
      'computer-not-found',
      'That Computer is unknown or was deleted. Create one with a new id.',
    );
  }

  /** Compares and swaps the binding revision, and returns the new one. */
  advance(id: string, request: AttachRequest): number {
    const current = this.find(id) ? this.get(id).claim.revision : 0;
    if (request.expected_binding_revision !== current) {
      throw new ConiferError(
        'precondition-failed',
        `The binding revision is ${current}. Attach with that one.`,
        {
          type: 'urn:pinesandbox:problem:binding-revision-conflict',
          reason: 'binding_revision_changed',
          retryable: false,
          current_revision: current,
          current_binding_revision: current,
          current_sandbox_id: this.records.sandbox('computer_id', id)?.id,
        },
      );
    }
    const claim = this.register(id, request);
    const key_generation = request.key_generation ?? claim.key_generation;
    if (key_generation < claim.key_generation)
      throw new ConiferError(
        'forbidden',
        `That key was replaced. Attach with generation ${claim.key_generation} or later.`,
      );
    this.records.saveClaim({ ...claim, revision: current + 1, key_generation });
    return current + 1;
  }

  async delete(id: string): Promise<void> {
    const computer = this.find(id) && this.computers.find(id);
    if (computer) await this.computers.delete(computer);
  }

  /** Notes that the Computer's state is on disk. The state is its live profile, so nothing is copied. */
  async noteSaved(computer: Computer): Promise<Snapshot> {
    const snapshot: Snapshot = {
      snapshot_id: randomUUID(),
      computer_id: computer.id,
      envelope_version: 2,
      component: 'live',
      size_bytes: await diskUse(computer.layout.profile),
      created_at: new Date().toISOString(),
    };
    const claim = this.records.claim(computer.id) ?? {
      computer_id: computer.id,
      revision: 0,
      key_generation: 0,
    };
    this.records.saveClaim({ ...claim, snapshot: JSON.stringify(snapshot) });
    return snapshot;
  }

  snapshot(computer: Computer): Snapshot {
    const snapshot = this.records.claim(computer.id)?.snapshot;
    if (snapshot) return JSON.parse(snapshot);
    throw new ConiferError(
      'no-snapshot',
      'This Computer has not been captured or stopped yet. Capture it first.',
    );
  }

  private create(id: string, persistent: boolean): Computer {
    const name = `pine-${id.slice(-8)}`;
    return this.computers.register({ name: this.computers.find(name) ? `pine-${id}` : name, persistent }, id);
  }
}
