import type { SkillVersion } from '../../contract/skills.ts';
import { type Files, readFolder } from '../format/skill-folder.ts';
import { outputsOf } from '../format/steps-file.ts';

export interface NewDraft {
  files: Files;
  origin: string;
  /** If given, the front matter must agree. */
  name?: string;
  reason?: string;
  tainted?: boolean;
  warnings?: string[];
}

/** What the index says of a folder, but for its number and its status. */
export function describeVersion(
  { files, name: expected, origin, reason, tainted, warnings = [] }: NewDraft,
  { name, description, plan } = readFolder(files, expected),
): Omit<SkillVersion, 'version' | 'status'> {
  return {
    name,
    description,
    created_at: new Date().toISOString(),
    reason,
    origin,
    tainted: Boolean(tainted) || Object.keys(plan?.secrets ?? {}).length > 0,
    runnable: plan !== undefined,
    params: plan?.params ?? {},
    secrets: plan?.secrets ?? {},
    outputs: plan ? outputsOf(plan) : [],
    warnings,
  };
}
