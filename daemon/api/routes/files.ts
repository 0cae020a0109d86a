import { fileRoutes } from '../../contract/routes/files.ts';
import { implement } from '../handlers.ts';
import { announcedSize, bodyOf, sendFile } from '../send-file.ts';

export const fileHandlers = implement(fileRoutes, {
  list: ({ session, query }) => session.workdir.list(query),
  read: async ({ session, query, ...call }) => sendFile(call, await session.workdir.read(query.path)),
  attach: ({ session, query, ...call }) =>
    session.workdir.attach([query.path], bodyOf(call), announcedSize(call.request)),
  write: ({ session, params, query, ...call }) =>
    session.workdir.write(params['*'], bodyOf(call), {
      size: announcedSize(call.request),
      mode: query.mode ? Number.parseInt(query.mode, 8) : undefined,
    }),
  delete: ({ session, params }) => session.workdir.delete(params['*']),
  makeDirectory: ({ session, body }) => session.workdir.makeDirectory(body.path),
});
