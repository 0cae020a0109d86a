import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * Pictures of a skill's steps, for its reviewer. They show a signed-in page, so they are no part of the folder that
 * shells read and exports hold. A step is known by its words, so that an edit keeps the pictures of the others.
 */
export class StepPictures {
  constructor(private readonly dir: string) {}

  async save(skill: string, summary: string, jpeg: Buffer): Promise<void> {
    await mkdir(join(this.dir, skill), { recursive: true });
    await writeFile(this.pathOf(skill, summary), jpeg);
  }

  find(skill: string, summary: string): string | undefined {
    return existsSync(this.pathOf(skill, summary)) ? this.pathOf(skill, summary) : undefined;
  }

  remove(skill: string): void {
    rmSync(join(this.dir, skill), { recursive: true, force: true });
  }

  private pathOf(skill: string, summary: string): string {
    return join(this.dir, skill, `${createHash('sha256').update(summary).digest('hex').slice(0, 32)}.jpg`);
  }
}
