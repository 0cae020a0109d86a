import { posix } from 'node:path';
import type { Computer } from '../computer/computer.ts';
import type { Session } from '../computer/session.ts';
import { hasSlug, messageOf } from '../contract/errors.ts';
import type { Run } from '../contract/runs.ts';
import { downloadName } from '../files/paths.ts';
import { mapStrings } from '../skills/format/template.ts';
import type { StoredRun } from './run-store.ts';

export type Kept = Pick<Run, 'artifacts' | 'outputs' | 'reason'>;

async function downloadsIn({ workdir }: Session) {
  try {
    return (await workdir.list({ path: 'downloads' })).entries;
  } catch (error) {
    if (hasSlug(error, 'file-not-found')) return [];
    throw error;
  }
}

/** The name of a download that is a sign-in page, which a site sends in a file's place when the sign-in has expired. */
export async function signInPageAmongDownloads(session: Session): Promise<string | undefined> {
  for (const { relative_path, name } of await downloadsIn(session)) {
    for await (const start of (await session.workdir.read(relative_path)).stream) {
      if (/^\s*<(!doctype html|html)/i.test(start) && /<input[^>]*type=["']?password/i.test(start))
        return name;
      break;
    }
  }
  return undefined;
}

/** The session is the run's own and will go, so what it downloaded becomes artifacts, which its outputs then name. */
export async function keepDownloads(
  computer: Computer,
  session: Session,
  run: StoredRun,
  data: Record<string, unknown>,
): Promise<Kept> {
  const [first] = Object.values(run.params ?? {});
  const label = run.batch_id
    ? `${run.internal.identity?.key?.value ?? first ?? `line ${run.row}`}`.slice(0, 60)
    : '';
  const artifacts = [...(run.artifacts ?? [])];
  const paths = new Map<string, string>();
  let reason: string | undefined;
  try {
    for (const { relative_path, name } of await downloadsIn(session)) {
      const { stream: source, size } = await session.workdir.read(relative_path);
      const filename = downloadName(posix.parse(name).name.includes(label) ? name : `${label}-${name}`, 0);
      const artifact = await computer.artifacts.add({ session, filename, createdBy: 'agent', source, size });
      artifacts.push(artifact.id);
      paths.set(relative_path, artifact.relative_path);
    }
  } catch (error) {
    reason = `A download could not be kept: ${messageOf(error)}`;
  }
  const outputs = run.batch_id && paths.size ? mapStrings(data, (text) => paths.get(text) ?? text) : data;
  return { artifacts: artifacts.length ? artifacts : undefined, outputs, reason };
}
