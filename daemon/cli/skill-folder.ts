import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../contract/errors.ts';
import { MAX_FOLDER_BYTES, MAX_FOLDER_FILES } from '../contract/skill-limits.ts';
import type { SkillFile, SkillFolder } from '../contract/skills.ts';

/** Leaves out hidden files, such as .git, and links, which could lead to anything on this machine. */
export async function readSkillFolder(root: string): Promise<SkillFolder> {
  const names = await readdir(root).catch((error) => {
    throw hasCode(error, 'ENOENT', 'ENOTDIR')
      ? new Error(`${root} is not a folder. Give the one that holds SKILL.md.`)
      : error;
  });
  if (!names.some((name) => /^skill\.md$/i.test(name)))
    throw new Error(`${root} has no SKILL.md. Give the skill's own folder.`);
  const files: SkillFile[] = [];
  let bytes = 0;
  const folders = [''];
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith('.')) continue;
      if (entry.isDirectory()) folders.push(path);
      if (!entry.isFile()) continue;
      const { size, mode } = await stat(join(root, path));
      bytes += size;
      if (bytes > MAX_FOLDER_BYTES || files.length === MAX_FOLDER_FILES)
        throw new Error(`A skill holds at most ${MAX_FOLDER_FILES} files and 4 MiB.`);
      files.push({
        path,
        content: await readFile(join(root, path), 'base64'),
        encoding: 'base64',
        executable: (mode & 0o100) !== 0,
      });
    }
  }
  return { files };
}

export async function writeSkillFolder(root: string, { files }: SkillFolder): Promise<void> {
  if ((await readdir(root).catch(() => [])).length)
    throw new Error(`${root} is not empty. Choose another folder with --output.`);
  for (const { path, content, encoding, executable } of files) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content, { encoding, mode: executable ? 0o755 : 0o644 });
  }
}
