import { chown, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { makeOwnedDir } from '../runtime/owned-dir.ts';
import { packageFile } from '../runtime/package-files.ts';
import type { Owner } from '../runtime/runtime.ts';

/** Where the sandbox has these files, read-only. */
export const RUNTIME_DIR = '/run/conifer';

let scripts: Promise<[name: string, text: Buffer][]> | undefined;

async function loadScripts(): Promise<[string, Buffer][]> {
  const dir = packageFile('dist/shell/scripts');
  const names = await readdir(dir);
  return Promise.all(names.map(async (name) => [name, await readFile(join(dir, name))]));
}

/** What the daemon hands a sandbox: its scripts, the session's secrets, and sockets for terminals. */
export class RuntimeFiles {
  private installed = false;
  private readonly queue = pLimit(1);

  constructor(
    readonly dir: string,
    readonly owner: Owner,
  ) {}

  install(): Promise<void> {
    return this.queue(async () => {
      if (this.installed) return;
      scripts ??= loadScripts();
      const [files] = await Promise.all([scripts, makeOwnedDir(this.dir, this.owner)]);
      await Promise.all([...files.map(([name, text]) => this.write(name, text)), this.write('secrets', '')]);
      this.installed = true;
    });
  }

  /** One `NAME='value'` a line, for a shell to source. */
  async setSecrets(secrets: Record<string, string>): Promise<void> {
    const lines = Object.entries(secrets).map(
      ([name, value]) => `${name}='${value.replaceAll("'", "'\\''")}'\n`,
    );
    await this.install();
    await this.queue(async () => {
      await this.write('secrets.new', lines.join(''));
      await rename(join(this.dir, 'secrets.new'), join(this.dir, 'secrets'));
    });
  }

  private async write(name: string, text: string | Buffer): Promise<void> {
    await writeFile(join(this.dir, name), text, { mode: 0o600 });
    await chown(join(this.dir, name), this.owner.uid, this.owner.gid);
  }
}
