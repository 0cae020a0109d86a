import { z } from 'zod';
import { FileList, FilePath, ListFilesQuery, StoredFile, WriteFileQuery } from '../files.ts';
import { sessionRoute } from './route.ts';

const PathQuery = z.object({ path: FilePath });

export const fileRoutes = {
  list: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/files/list',
    needs: 'ps',
    summary: 'List a directory',
    query: ListFilesQuery,
    returns: FileList,
  }),
  read: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/files',
    needs: 'ps',
    summary: 'Read a file',
    query: PathQuery,
    produces: 'application/octet-stream',
  }),
  attach: sessionRoute({
    method: 'PUT',
    path: '/v1/sessions/:session/files',
    needs: 'ps',
    summary: 'Store a file in attachments/, as input for the agent',
    query: z.object({ path: z.string().describe('A bare file name') }),
    upload: true,
    returns: StoredFile,
  }),
  write: sessionRoute({
    method: 'PUT',
    path: '/v1/sessions/:session/files/*',
    needs: 'ps',
    summary: 'Write a file, and the directories that it needs',
    query: WriteFileQuery,
    upload: true,
    returns: StoredFile,
  }),
  delete: sessionRoute({
    method: 'DELETE',
    path: '/v1/sessions/:session/files/*',
    needs: 'ps',
    summary: 'Delete a file, or a directory with all that it holds',
  }),
  makeDirectory: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/directories',
    needs: 'ps',
    summary: 'Make a directory, and those above it',
    body: PathQuery,
  }),
};
