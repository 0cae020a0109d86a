import { randomUUID } from 'node:crypto';
import type { CreateComputer } from '../contract/computers.ts';
import { ConiferError } from '../contract/errors.ts';
import type { ComputerRecord } from '../store/computers.ts';
import { Computer } from './computer.ts';
import { pickName } from './names.ts';
import type { Services } from './services.ts';

/** The daemon's Computers. */
export class Computers {
  private readonly byId = new Map<string, Computer>();
  private closed = false;

  constructor(private readonly services: Services) {}

  /** Takes up the stored Computers. Those that ran start again in the background. */
  async restore(): Promise<void> {
    for (const record of this.services.store.computers.list()) {
      const computer = this.add(record);
      if (record.wanted === 'deleted') await this.delete(computer);
      else computer.restore();
    }
  }

  list(): Computer[] {
    return [...this.byId.values()];
  }

  find(nameOrId: string): Computer | undefined {
    return this.byId.get(nameOrId) ?? this.list().find(({ name }) => name === nameOrId);
  }

  get(nameOrId: string): Computer {
    const computer = this.find(nameOrId);
    if (computer) return computer;
    throw new ConiferError(
      'computer-not-found',
      `There is no Computer "${nameOrId}". Create it, or see: conifer computer list`,
    );
  }

  /** Makes a stopped Computer. */
  register(request: CreateComputer, id: string = randomUUID()): Computer {
    const name = request.name ?? pickName();
    if (this.closed)
      throw new ConiferError('runtime-unavailable', 'The daemon is shutting down. Try again later.');
    if (this.find(name) || this.find(id)) {
      throw new ConiferError(
        'computer-name-taken',
        `The name "${name}" is in use. Choose another, or leave it out.`,
      );
    }
    const record: ComputerRecord = {
      id,
      name,
      persistent: request.persistent ?? true,
      wanted: 'stopped',
      idle_timeout_seconds: request.idle_timeout_seconds ?? null,
      created_at: new Date().toISOString(),
    };
    this.services.store.computers.save(record);
    return this.add(record);
  }

  /** Makes a Computer and starts it. One that can't start is not kept. */
  async create(request: CreateComputer): Promise<Computer> {
    const computer = this.register(request);
    try {
      await computer.start();
      return computer;
    } catch (error) {
      await this.delete(computer);
      throw error;
    }
  }

  async delete(computer: Computer): Promise<void> {
    await computer.delete();
    this.byId.delete(computer.id);
  }

  async shutDown(): Promise<void> {
    this.closed = true;
    await Promise.all(
      this.list().map((computer) =>
        computer
          .shutDown()
          .catch((err) => computer.log.error({ err }, 'the Computer did not shut down cleanly')),
      ),
    );
  }

  private add(record: ComputerRecord): Computer {
    const computer = new Computer(record, this.services);
    this.byId.set(record.id, computer);
    return computer;
  }
}
