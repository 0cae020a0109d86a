import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { ConiferError } from '../../contract/errors.ts';
import { Handoff, type HandoffDetail } from '../../contract/handoffs.ts';
import {
  type DamagedFile,
  type DamageReporter,
  parseJson,
  problemOf,
  readIfPresent,
} from '../../store/damage.ts';
import { writeDurably } from '../../util/durable.ts';

const KEPT_HANDOFFS = 100;

const Index = z.object({ format: z.literal(2), handoffs: z.array(Handoff) });

/** A session's recorded hand-offs: a file for each, named by its number, and an index of them. */
export class HandoffStore {
  private readonly dir: string;
  private readonly indexPath: string;

  constructor(
    stateDir: string,
    private readonly damage: DamageReporter,
  ) {
    this.dir = join(stateDir, 'handoffs');
    this.indexPath = join(this.dir, 'index.json');
  }

  /** The control epoch, unless that has been used: epochs begin again with the daemon. */
  numberFor(epoch: number): number {
    return Math.max(epoch, (this.numbers()[0] ?? 0) + 1);
  }

  /** Newest first. */
  async list(): Promise<Handoff[]> {
    const damaged = this.checkIndex();
    if (damaged) {
      this.damage.report(damaged);
      await damaged.repair?.();
    }
    return Index.safeParse(parseJson(readIfPresent(this.indexPath))).data?.handoffs ?? [];
  }

  read({ handoff_id }: Handoff): HandoffDetail {
    const file = this.fileOf(handoff_id);
    const detail = readDetail(file);
    if (detail) return detail;
    const damaged = lostRecording(file);
    this.damage.report(damaged);
    throw new ConiferError('file-damaged', `${file} ${damaged.problem}. ${damaged.outcome}`);
  }

  async save(detail: HandoffDetail): Promise<void> {
    const all = [Handoff.parse(detail), ...(await this.list())];
    await writeDurably(this.fileOf(detail.handoff_id), JSON.stringify(detail));
    await this.writeIndex(all.slice(0, KEPT_HANDOFFS));
    for (const old of all.slice(KEPT_HANDOFFS)) await rm(this.fileOf(old.handoff_id), { force: true });
  }

  /** Changes nothing. */
  check(): DamagedFile[] {
    const files = this.numbers().map((number) => this.fileOf(String(number)));
    return [this.checkIndex() ?? [], files.filter((file) => !readDetail(file)).map(lostRecording)].flat();
  }

  private checkIndex(): DamagedFile | undefined {
    const bytes = readIfPresent(this.indexPath);
    if (bytes ? Index.safeParse(parseJson(bytes)).success : !this.numbers().length) return undefined;
    const repair = () =>
      this.writeIndex(
        this.numbers().flatMap(
          (number) => Handoff.safeParse(readDetail(this.fileOf(String(number)))).data ?? [],
        ),
      );
    const outcome = 'It is rebuilt from the recordings, and nothing is lost.';
    return { file: this.indexPath, problem: problemOf(bytes), outcome, keep: 'copy', repair };
  }

  private writeIndex(handoffs: Handoff[]): Promise<void> {
    return writeDurably(this.indexPath, JSON.stringify({ format: 2, handoffs }));
  }

  /** Highest first. */
  private numbers(): number[] {
    const names = existsSync(this.dir) ? readdirSync(this.dir) : [];
    return names
      .flatMap((name) => (/^\d+\.json$/.test(name) ? Number.parseInt(name, 10) : []))
      .sort((a, b) => b - a);
  }

  private fileOf(id: string): string {
    return join(this.dir, `${id.split(':').at(-1)}.json`);
  }
}

function readDetail(file: string): HandoffDetail | undefined {
  const json = parseJson(readIfPresent(file));
  return Handoff.safeParse(json).success ? (json as HandoffDetail) : undefined;
}

function lostRecording(file: string): DamagedFile {
  return { file, problem: problemOf(readIfPresent(file)), outcome: "That hand-off's recording is lost." };
}
