import { randomBytes, randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, open, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { CreateComputer } from '../contract/computers.ts';
import { MIB } from '../contract/config/limits.ts';
import { ConiferError } from '../contract/errors.ts';
import { removeTree } from '../files/remove-tree.ts';
import { ArtifactRecords } from '../store/artifacts.ts';
import type { ComputerRecord } from '../store/computers.ts';
import { moveDurably } from '../util/durable.ts';
import { PasskeyStore } from '../vault/passkey-store.ts';
import { Vault } from '../vault/vault.ts';
import { Computer } from './computer.ts';
import { exportStream, packFiles, unpackIdentity } from './identity-archive.ts';
import { layoutOf } from './layout.ts';
import { pickName } from './names.ts';
import type { Services } from './services.ts';
import { SettingsStore } from './settings-store.ts';

/** The daemon's Computers. */
export class Computers extends EventEmitter<{ added: [Computer] }> {
  private readonly byId = new Map<string, Computer>();
  private closed = false;

  constructor(private readonly services: Services) {
    super();
  }

  /** Takes up the stored Computers. Those that ran start again in the background. */
  async restore(): Promise<void> {
    await removeTree(this.transfers);
    for (const record of this.services.store.computers()) {
      const computer = this.add(record);
      await computer.artifacts
        .reconcile()
        .catch((err) => computer.log.error({ err }, 'artifacts were not checked'));
      if (record.wanted !== 'deleted') computer.restore();
      else
        await this.delete(computer).catch((err) => computer.log.error({ err }, 'the delete did not finish'));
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
    this.assertFree(name);
    this.assertFree(id);
    const record: ComputerRecord = {
      id,
      name,
      persistent: request.persistent ?? true,
      wanted: 'stopped',
      idle_timeout_seconds: request.idle_timeout_seconds ?? null,
      created_at: new Date().toISOString(),
    };
    this.services.store.saveComputer(record);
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

  /** All that a Computer keeps, as a gzipped tar. */
  async export(computer: Computer): Promise<Readable> {
    const file = join(this.transfers, randomUUID());
    await mkdir(this.transfers, { recursive: true });
    try {
      // A locked vault fails the export here, rather than leave its passkeys and passwords out.
      const { name, id, passkeys, vault, settings } = computer;
      const secrets = {
        passkeys: passkeys.storage.read(),
        vault: vault.storage.read(),
        settings: settings.read(),
        proxies: settings.proxies.read(),
      };
      const { idle_timeout_seconds } =
        this.services.store.computers().find((record) => record.id === id) ?? {};
      await computer.whileStopped('to write its profile whole', () => packFiles(computer.layout.dir, file));
      const artifacts = new ArtifactRecords(this.services.store.db, id).find();
      const contents = { name, idle_timeout_seconds, artifacts, ...secrets };
      return await exportStream((await open(file)).createReadStream(), contents);
    } finally {
      await removeTree(file);
    }
  }

  /** Makes a stopped Computer from an export, whole or not at all. */
  async import(source: Readable, name?: string): Promise<Computer> {
    const { home, runtime, config } = this.services;
    const id = randomUUID();
    const staged = join(this.transfers, id);
    const { dir } = layoutOf(home, id);
    if (name) this.assertFree(name);
    try {
      const contents = await unpackIdentity(source, staged, runtime.owner, config.limits.file_mb * MIB);
      const { passkeys, vault, proxies, settings, idle_timeout_seconds } = contents;
      const layout = layoutOf(home, join('transfers', id));
      const settingsStore = new SettingsStore(layout, this.services);
      if (passkeys.length) new PasskeyStore(layout.vault, this.services).storage.write(passkeys);
      if (vault.length) new Vault(layout.vault, this.services).storage.write(vault);
      if (proxies.length) settingsStore.proxies.write(proxies);
      if (Object.keys(settings).length) settingsStore.file.write({ settings });
      const records = new ArtifactRecords(this.services.store.db, id);
      const artifacts = contents.artifacts.filter((artifact) =>
        existsSync(join(layout.artifacts, artifact.id)),
      );
      // Beside the Computer that it was exported from, an artifact needs an id of its own.
      for (const artifact of artifacts.filter((each) => records.isTaken(each.id))) {
        const former = artifact.id;
        artifact.id = `art_${randomBytes(12).toString('hex')}`;
        await rename(join(layout.artifacts, former), join(layout.artifacts, artifact.id));
      }
      this.assertFree(name ?? contents.name);
      await moveDurably(staged, dir);
      const computer = this.register(
        { name: name ?? contents.name, idle_timeout_seconds: idle_timeout_seconds ?? undefined },
        id,
      );
      this.services.store.db.transaction(() => {
        for (const artifact of artifacts) records.add(artifact);
      })();
      return computer;
    } catch (error) {
      await Promise.all([removeTree(staged), removeTree(dir)]);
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

  /** Where exports and imports wait until they are whole. */
  private get transfers(): string {
    return join(this.services.home, 'computers', 'transfers');
  }

  private assertFree(name: string): void {
    if (!this.find(name)) return;
    throw new ConiferError(
      'computer-name-taken',
      `A Computer is already named "${name}". Choose another name.`,
    );
  }

  private add(record: ComputerRecord): Computer {
    const computer = new Computer(record, this.services);
    this.byId.set(record.id, computer);
    this.emit('added', computer);
    return computer;
  }
}
