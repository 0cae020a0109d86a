import type { Frame } from '../page/tabs/frame.ts';
import type { SkillScript } from './script-types.ts';

const SCRIPT = 'dist/skills/injected/skills.entry.js';

/** Calls the skills' script in a frame. */
export function ask<Name extends keyof SkillScript>(
  frame: Frame,
  name: Name,
  ...args: Parameters<SkillScript[Name]>
): Promise<Awaited<ReturnType<SkillScript[Name]>>> {
  return frame.call(SCRIPT, name, ...args);
}

/** For each frame from the outermost down to this one, the names that it is known by. */
export async function frameNames(frame: Frame): Promise<string[][]> {
  const owner = await frame.owner();
  if (!frame.parent || !owner) return [];
  return [...(await frameNames(frame.parent)), await ask(frame.parent, 'frameNames', owner)];
}

/** What a target says of the frames round its element. */
export async function framePath(frame: Frame): Promise<string[] | undefined> {
  return frame.parent && (await frameNames(frame)).map(([best = '']) => best);
}

export function tabIdOf(frame: Frame): string {
  return frame.parent ? tabIdOf(frame.parent) : frame.id;
}
