import { isUtf8 } from 'node:buffer';
import { stringify } from 'yaml';
import { z } from 'zod';
import { ConiferError } from '../../contract/errors.ts';
import { MAX_FOLDER_BYTES } from '../../contract/skill-limits.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import { type SkillFile, SkillName } from '../../contract/skills.ts';
import { readPlan, STEPS_FILE } from './steps-file.ts';
import { invalidSkill, YamlSource } from './yaml-source.ts';

export const SKILL_FILE = 'SKILL.md';
const MAX_YAML_BYTES = 256 * 1024;
const FRONT_MATTER = /^(\s*---[ \t]*\r?\n)(.*?)(?<=\n)---[ \t]*(?:\r?\n|$)/s;

export interface File {
  bytes: Buffer;
  executable?: boolean;
}

/** A skill's files, by path. */
export type Files = Map<string, File>;

export interface Folder {
  name: string;
  description: string;
  plan?: Plan;
}

const FrontMatter = z.looseObject({ name: SkillName, description: z.string().trim().min(1).max(1024) });

export function textOf(files: Files, path: string): string | undefined {
  const file = files.get(path);
  return file && new TextDecoder().decode(file.bytes);
}

/** These files with another SKILL.md and, if given, other steps. */
export function withTexts(files: Files, skillMd: string, stepsYaml?: string): Files {
  const changed = new Map(files).set(SKILL_FILE, { bytes: Buffer.from(skillMd) });
  return stepsYaml ? changed.set(STEPS_FILE, { bytes: Buffer.from(stepsYaml) }) : changed;
}

/** Checks a folder. `name` is what the caller says that it is called. */
export function readFolder(files: Files, name?: string): Folder {
  const size = [...files.values()].reduce((sum, { bytes }) => sum + bytes.length, 0);
  if (size > MAX_FOLDER_BYTES)
    throw new ConiferError('body-too-large', "A skill's files may take 4 MiB in all.");
  const skillMd = sourceOf(files, SKILL_FILE);
  if (skillMd === undefined)
    throw new ConiferError(
      'invalid-skill',
      `The folder has no ${SKILL_FILE}. Add one, with a name and a description.`,
    );
  const { yaml, line } = splitFrontMatter(skillMd);
  if (yaml === undefined) {
    const message =
      'It must begin with front matter: a line ---, "name:" and "description:", and a line ---.';
    throw invalidSkill({ file: SKILL_FILE, line: 1, message });
  }
  const source = new YamlSource(SKILL_FILE, yaml, line);
  const front = source.parse(FrontMatter);
  if (name && front.name !== name)
    throw invalidSkill(source.mistake(['name'], `The name here is ${front.name}, but the skill is ${name}.`));
  const steps = sourceOf(files, STEPS_FILE);
  return {
    name: front.name,
    description: front.description,
    plan: steps === undefined ? steps : readPlan(steps),
  };
}

function sourceOf(files: Files, file: string): string | undefined {
  const bytes = files.get(file)?.bytes;
  if (!bytes) return undefined;
  const refuse = (message: string) => invalidSkill({ file, line: 1, message });
  if (bytes.length > MAX_YAML_BYTES) throw refuse('It may take 256 KiB at most.');
  if (!isUtf8(bytes) || bytes.includes(0)) throw refuse('It is not UTF-8 text. Save it as UTF-8.');
  // The parser takes no lone CR for a line end.
  return textOf(files, file)?.replace(/\r\n?/g, '\n');
}

function splitFrontMatter(skillMd: string): { yaml?: string; line?: number; prose: string } {
  const match = FRONT_MATTER.exec(skillMd);
  if (!match?.[1]) return { prose: skillMd };
  return { yaml: match[2], line: match[1].split('\n').length, prose: skillMd.slice(match[0].length) };
}

/** A SKILL.md to start from, of which any part may be missing. */
export function readScaffold(scaffold = '') {
  const { yaml = '', line, prose } = splitFrontMatter(scaffold);
  return { front: new YamlSource('scaffold', yaml, line).parse(FrontMatter.partial()), prose: prose.trim() };
}

export function writeSkillMd(front: object, prose: string): string {
  return `---\n${stringify(front, { lineWidth: 0 })}---\n\n${prose.trim()}\n`;
}

export function fromWire(sent: SkillFile[]): Files {
  const files: Files = new Map();
  for (const { path: given, content, encoding, executable } of sent) {
    const path = /^skill\.md$/i.test(given) ? SKILL_FILE : /^steps\.ya?ml$/i.test(given) ? STEPS_FILE : given;
    const refuse = (why: string) => new ConiferError('invalid-filename', `${JSON.stringify(given)} ${why}.`);
    if (path.split('/').some((part) => /^\.{0,2}$|[\p{Cc}\\]/u.test(part)) || Buffer.byteLength(path) > 255)
      throw refuse('is not a path inside the folder, like scripts/run.sh');
    const clash = [...files.keys()].find(
      (other) => `${other}/`.startsWith(`${path}/`) || path.startsWith(`${other}/`),
    );
    if (clash) throw refuse(`clashes with ${clash}`);
    files.set(path, { bytes: Buffer.from(content, encoding), executable });
  }
  return files;
}

export function toWire(files: Files): SkillFile[] {
  return [...files].map(([path, { bytes, executable }]) => ({
    path,
    ...(isUtf8(bytes)
      ? { content: bytes.toString() }
      : { content: bytes.toString('base64'), encoding: 'base64' }),
    ...(executable && { executable }),
  }));
}
