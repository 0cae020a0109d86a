// What an ended session was, kept with its files, so that it is reopened as that and never as less.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CreateSession } from '../contract/sessions.ts';
import { parseJson, readIfPresent } from '../store/damage.ts';

const fileIn = (sessionDir: string) => join(sessionDir, 'state', 'request.json');

/** Not its first page: a blind session's addresses are never stored. */
export function keepRequest(sessionDir: string, request: CreateSession): Promise<void> {
  return writeFile(fileIn(sessionDir), JSON.stringify({ ...request, url: undefined }));
}

export function keptRequest(sessionDir: string): CreateSession | undefined {
  return CreateSession.safeParse(parseJson(readIfPresent(fileIn(sessionDir)))).data;
}
