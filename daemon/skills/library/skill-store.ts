import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ConiferError, hasSlug } from '../../contract/errors.ts';
import { SkillName, type SkillVersion } from '../../contract/skills.ts';
import { type DamagedFile, type DamageReporter, problemOf } from '../../store/damage.ts';
import { MirroredFile } from '../../store/mirrored-file.ts';
import type { Files } from '../format/skill-folder.ts';
import { describeVersion } from './describe-version.ts';
import { addFiles, makeReadableDir, namesIn, readTree, removeFolder, writeTree } from './folder-files.ts';

/** The name and the number become a path, and the index may have come with an imported Computer. */
const StoredVersion = z.looseObject({ name: SkillName, version: z.int(), status: z.string() });

const Index = z.object({
  versions: z.array(z.custom<SkillVersion>((value) => StoredVersion.safeParse(value).success)),
  /** Steps that were cut short can still be valid, and would replay as a success. */
  checksums: z.record(z.string(), z.array(z.tuple([z.string(), z.string()]))),
});
type Index = z.infer<typeof Index>;

type VersionId = Pick<SkillVersion, 'name' | 'version'>;
const keyOf = ({ name, version }: VersionId) => `${name}/${version}`;
const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');
const checksumsOf = (files: Files) =>
  [...files].map(([path, { bytes }]): [string, string] => [path, sha256(bytes)]);

/**
 * The files of a Computer's skills. `index.json` is the truth and is written last, so a crash leaves no
 * half-made version. The calls are synchronous: files are small, and no two changes can then interleave.
 *
 *   index.json   versions/<name>/<number>/…   active/<name>/…
 */
export class SkillStore {
  readonly activeDir: string;
  private readonly file: MirroredFile<Index>;

  constructor(
    private readonly dir: string,
    private readonly damage: DamageReporter,
  ) {
    this.activeDir = join(dir, 'active');
    this.file = new MirroredFile({ path: join(dir, 'index.json'), format: 2, schema: Index, damage });
  }

  readIndex(): SkillVersion[] {
    return this.index().versions;
  }

  writeIndex(versions: SkillVersion[]): void {
    this.file.write({ ...this.index(), versions });
  }

  read(version: SkillVersion): Files {
    const files = readTree(this.dirOf(version));
    const [damaged] = this.damageIn(version, files, this.index());
    if (!damaged) return files;
    this.damage.report(damaged);
    if (!damaged.repair)
      throw new ConiferError('file-damaged', `${damaged.file} ${damaged.problem}. ${damaged.outcome}`);
    void damaged.repair();
    return this.read(version);
  }

  add(version: SkillVersion, files: Files): void {
    const { versions, checksums } = this.index();
    writeTree(this.dirOf(version), files, true);
    this.file.write({
      versions: [...versions, version],
      checksums: { ...checksums, [keyOf(version)]: checksumsOf(files) },
    });
  }

  remove(version: SkillVersion): void {
    removeFolder(this.dirOf(version));
  }

  /** Makes what shells see agree with the index: for one skill, or for all. */
  publish(name?: string): void {
    const active = this.readIndex().filter(({ status }) => status === 'active');
    makeReadableDir(this.activeDir);
    const names = name ? [name] : new Set([...namesIn(this.activeDir), ...active.map((one) => one.name)]);
    for (const each of names) {
      const version = active.find((one) => one.name === each);
      const staged = join(this.dir, 'staged');
      try {
        if (version) writeTree(staged, this.read(version), false);
      } catch (error) {
        if (!name && hasSlug(error, 'file-damaged')) continue;
        throw error;
      }
      removeFolder(join(this.activeDir, each));
      if (version) fs.renameSync(staged, join(this.activeDir, each));
    }
  }

  /** Changes nothing. */
  check(): DamagedFile[] {
    const index = this.file.peek();
    if (!index) return [this.lostIndex() ?? []].flat();
    const kept = index.versions.filter(({ status }) => status !== 'deleted');
    const inVersions = kept.flatMap((version) =>
      this.damageIn(version, readTree(this.dirOf(version)), index),
    );
    return [this.file.check() ?? [], inVersions].flat();
  }

  private index(): Index {
    const lost = !this.file.peek() && this.lostIndex();
    if (lost) {
      this.damage.report(lost);
      void lost.repair?.();
    }
    return this.file.read() ?? { versions: [], checksums: {} };
  }

  /** For when neither the index nor its mirror can be read. */
  private lostIndex(): DamagedFile | undefined {
    const problem = this.file.check()?.problem ?? (namesIn(this.activeDir).length ? 'is missing' : undefined);
    const outcome =
      'It is rebuilt from the versions. Those that were not active are drafts again, without their reasons and warnings.';
    const repair = () => this.file.write(this.rebuild());
    return problem
      ? { file: join(this.dir, 'index.json'), problem, outcome, keep: 'copy', repair }
      : undefined;
  }

  private rebuild(): Index {
    const index: Index = { versions: [], checksums: {} };
    for (const name of namesIn(join(this.dir, 'versions'))) {
      const numbers = namesIn(join(this.dir, 'versions', name))
        .map(Number)
        .filter(Number.isInteger);
      const published = String(checksumsOf(readTree(join(this.activeDir, name))));
      const found = numbers
        .sort((a, b) => a - b)
        .map((version) => ({ version, files: readTree(this.dirOf({ name, version })) }));
      const active = found.findLast(({ files }) => String(checksumsOf(files)) === published);
      for (const { version, files } of found) {
        try {
          const status = version === active?.version ? 'active' : 'pending';
          index.versions.push({ ...describeVersion({ files, name, origin: 'recovered' }), version, status });
          index.checksums[keyOf({ name, version })] = checksumsOf(files);
        } catch (error) {
          // Its files stay, and `nextNumber` passes over them.
          if (!(error instanceof ConiferError)) throw error;
        }
      }
    }
    return index;
  }

  /** A number is never used twice, and never one whose files are there without a record. */
  nextNumber(name: string): number {
    const recorded = this.readIndex().flatMap((other) => (other.name === name ? other.version : []));
    const onDisk = namesIn(join(this.dir, 'versions', name))
      .map(Number)
      .filter(Number.isInteger);
    return Math.max(0, ...recorded, ...onDisk) + 1;
  }

  private damageIn(version: SkillVersion, files: Files, { checksums }: Index): DamagedFile[] {
    return (checksums[keyOf(version)] ?? []).flatMap(([path, expected]): DamagedFile | [] => {
      const bytes = files.get(path)?.bytes;
      if (bytes && sha256(bytes) === expected) return [];
      const found = { file: join(this.dirOf(version), path), problem: problemOf(bytes) };
      const copy = readTree(join(this.activeDir, version.name)).get(path);
      if (!copy || sha256(copy.bytes) !== expected) {
        const outcome = `Version ${version.version} of ${version.name} can't be used. Restore the file from a backup, or import the skill again.`;
        return { ...found, outcome };
      }
      const outcome = "The active skill's copy takes its place, and nothing is lost.";
      const repair = () => addFiles(this.dirOf(version), new Map([[path, copy]]), true);
      return { ...found, outcome, keep: 'copy', repair };
    });
  }

  private dirOf(version: VersionId): string {
    return join(this.dir, 'versions', keyOf(version));
  }
}
