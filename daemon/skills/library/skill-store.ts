import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { hasCode } from '../../contract/errors.ts';
import { SkillName, type SkillVersion } from '../../contract/skills.ts';
import type { Files } from '../format/skill-folder.ts';

/**
 * The files of a Computer's skills. `index.json` is the truth and is written last, so a crash leaves no
 * half-made version. The calls are synchronous: files are small, and no two changes can then interleave.
 *
 *   index.json   versions/<name>/<number>/…   active/<name>/…
 */
export class SkillStore {
  readonly activeDir: string;

  constructor(private readonly dir: string) {
    this.activeDir = join(dir, 'active');
  }

  readIndex(): SkillVersion[] {
    try {
      const versions: SkillVersion[] = JSON.parse(
        fs.readFileSync(join(this.dir, 'index.json'), 'utf8'),
      ).versions;
      // These become paths, and the index may have come from an imported Computer.
      return versions.filter(
        ({ name, version }) => SkillName.safeParse(name).success && Number.isInteger(version),
      );
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return [];
      throw error;
    }
  }

  writeIndex(versions: SkillVersion[]): void {
    const path = join(this.dir, 'index.json');
    fs.writeFileSync(`${path}.new`, JSON.stringify({ format: 1, versions }), { flush: true });
    fs.renameSync(`${path}.new`, path);
  }

  read(version: SkillVersion): Files {
    const root = this.dirOf(version);
    const paths = fs
      .readdirSync(root, { recursive: true, withFileTypes: true })
      .flatMap((entry) => (entry.isFile() ? [join(entry.parentPath, entry.name)] : []));
    return new Map(
      paths.sort().map((path) => {
        const executable = (fs.statSync(path).mode & 0o100) !== 0;
        return [relative(root, path), { bytes: fs.readFileSync(path), executable }];
      }),
    );
  }

  write(version: SkillVersion, files: Files): void {
    writeFolder(this.dirOf(version), files, true);
  }

  remove(version: SkillVersion): void {
    removeFolder(this.dirOf(version));
  }

  /** Makes what shells see agree with the index: for one skill, or for all. */
  publish(name?: string): void {
    makeReadableDir(this.activeDir);
    const active = this.readIndex().filter(({ status }) => status === 'active');
    const names = name
      ? [name]
      : new Set([...fs.readdirSync(this.activeDir), ...active.map((one) => one.name)]);
    for (const each of names) {
      const version = active.find((one) => one.name === each);
      const staged = join(this.dir, 'staged');
      if (version) writeFolder(staged, this.read(version), false);
      removeFolder(join(this.activeDir, each));
      if (version) fs.renameSync(staged, join(this.activeDir, each));
    }
  }

  private dirOf({ name, version }: SkillVersion): string {
    return join(this.dir, 'versions', name, String(version));
  }
}

const removeFolder = (path: string) => fs.rmSync(path, { recursive: true, force: true });

// Shells may run as another user, so modes don't depend on the daemon's umask.
function makeReadableDir(path: string): void {
  fs.mkdirSync(path, { recursive: true });
  fs.chmodSync(path, 0o755);
}

function writeFolder(root: string, files: Files, flush: boolean): void {
  removeFolder(root);
  for (const [name, { bytes, executable }] of files) {
    const path = join(root, name);
    for (let dir = dirname(path); dir.length >= root.length; dir = dirname(dir)) makeReadableDir(dir);
    fs.writeFileSync(path, bytes, { flush });
    fs.chmodSync(path, executable ? 0o755 : 0o644);
  }
}
