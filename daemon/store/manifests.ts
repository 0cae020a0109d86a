// Two small files repeat what `conifer.db` must not take with it when it is lost: `home.json`, and a
// `conifer.json` for each Computer. Both are written after the database, with its revision, so a higher
// revision in one of them shows that the database has gone back in time.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Name } from '../contract/computers.ts';
import { parseJson, problemOf, readIfPresent } from './damage.ts';
import { HOME_FORMAT } from './format.ts';
import { refuseNewer } from './sqlite.ts';

export const HOME_MANIFEST = 'home.json';
export const COMPUTER_MANIFEST = 'conifer.json';

const Versioned = z.object({ format: z.int().min(1) });

const HomeManifest = Versioned.extend({
  revision: z.int(),
  installation_id: z.string(),
  /** Of the tokens in force, so that an older database can't bring back one that was revoked. */
  token_fingerprints: z.array(z.string()),
});
export type HomeManifest = z.infer<typeof HomeManifest>;

/** In format 1 only an export or an import wrote this file, and with no more than the name. */
export const ComputerManifest = Versioned.extend({
  name: Name,
  revision: z.int().default(0),
  persistent: z.boolean().optional(),
  wanted: z.enum(['running', 'stopped']).optional(),
  idle_timeout_seconds: z.int().nullable().optional(),
  created_at: z.string().optional(),
});
export type ComputerManifest = z.infer<typeof ComputerManifest>;

/** A manifest, or else the problem with its file. */
export type Loaded<T> = { file: string; manifest?: T; problem?: string };

export const readHomeManifest = (home: string) => load(join(home, HOME_MANIFEST), HomeManifest);

export const readComputerManifest = (home: string, id: string) =>
  load(join(computerDir(home, id), COMPUTER_MANIFEST), ComputerManifest);

export const computerDir = (home: string, id: string) => join(home, 'computers', id);

/** The ids of the Computers that have files, whether or not they have a record. */
export function computersOnDisk(home: string): string[] {
  const root = join(home, 'computers');
  const parts = [COMPUTER_MANIFEST, 'profile', 'identity', 'skills'];
  const names = existsSync(root) ? readdirSync(root) : [];
  return names.filter(
    (id) => z.guid().safeParse(id).success && parts.some((part) => existsSync(join(root, id, part))),
  );
}

function load<T>(file: string, schema: z.ZodType<T>): Loaded<T> {
  const bytes = readIfPresent(file);
  const json = parseJson(bytes);
  refuseNewer(file, Versioned.safeParse(json).data?.format ?? 0, HOME_FORMAT);
  const manifest = schema.safeParse(json).data;
  return manifest ? { file, manifest } : { file, problem: problemOf(bytes) };
}
