import { z } from 'zod';
import { FileList, FilePath, ListFilesQuery, StoredFile, WriteFileQuery } from '../contract/files.ts';
import { type Route, sessionRoute } from './route.ts';
import { announcedSize, bodyOf, sendFile } from './send-file.ts';

const PathQuery = z.object({ path: FilePath });

export const filesRoutes: Route[] = [
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/files/list',
    needs: 'ps',
    summary: 'List a directory',
    query: ListFilesQuery,
    returns: FileList,
    handle: ({ session, query }) => session.workdir.list(query),
  }),
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/files',
    needs: 'ps',
    summary: 'Read a file',
    query: PathQuery,
    produces: 'application/octet-stream',
    handle: async ({ session, query, ...call }) => sendFile(call, await session.workdir.read(query.path)),
  }),
  sessionRoute({
    method: 'PUT',
    path: '/v1/sessions/:session/files',
    needs: 'ps',
    summary: 'Store a file in attachments/, as input for the agent',
    query: z.object({ path: z.string().describe('A bare file name') }),
    upload: true,
    returns: StoredFile,
    handle: ({ session, query, ...call }) =>
      session.workdir.attach(query.path, bodyOf(call), announcedSize(call.request)),
  }),
  sessionRoute({
    method: 'PUT',
    path: '/v1/sessions/:session/files/*',
    needs: 'ps',
    summary: 'Write a file, and the directories that it needs',
    query: WriteFileQuery,
    upload: true,
    returns: StoredFile,
    handle: ({ session, params, query, ...call }) =>
      session.workdir.write(params['*'], bodyOf(call), {
        size: announcedSize(call.request),
        mode: query.mode ? Number.parseInt(query.mode, 8) : undefined,
      }),
  }),
  sessionRoute({
    method: 'DELETE',
    path: '/v1/sessions/:session/files/*',
    needs: 'ps',
    summary: 'Delete a file, or a directory with all that it holds',
    handle: ({ session, params }) => session.workdir.delete(params['*']),
  }),
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/directories',
    needs: 'ps',
    summary: 'Make a directory, and those above it',
    body: PathQuery,
    handle: ({ session, body }) => session.workdir.makeDirectory(body.path),
  }),
];
