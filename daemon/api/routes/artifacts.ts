import { artifactRoutes } from '../../contract/routes/artifacts.ts';
import { implement } from '../handlers.ts';
import { announcedSize, bodyOf, sendFile } from '../send-file.ts';

const ZIP_NAME = 'artifacts.zip';

export const artifactHandlers = implement(artifactRoutes, {
  listOfSession: ({ computer, session, query }) => ({
    artifacts: computer.artifacts.list({ sessionId: session.id, turnId: query.turn_id }),
  }),
  upload: ({ computer, session, query, ...call }) =>
    computer.artifacts.add({
      session,
      filename: query.filename,
      createdBy: 'upload',
      source: bodyOf(call),
      size: announcedSize(call.request),
    }),
  zipOfSession: ({ computer, session, query, ...call }) =>
    sendFile(call, {
      name: ZIP_NAME,
      stream: computer.artifacts.zip({ sessionId: session.id, turnId: query.turn_id }),
    }),
  readOfSession: async ({ computer, session, params, ...call }) =>
    sendFile(call, await computer.artifacts.read(params.id, session.id)),
  list: ({ computer, query }) => ({ artifacts: computer.artifacts.list({ turnId: query.turn_id }) }),
  zip: ({ computer, query, ...call }) =>
    sendFile(call, { name: ZIP_NAME, stream: computer.artifacts.zip({ turnId: query.turn_id }) }),
  read: async ({ computer, params, ...call }) => sendFile(call, await computer.artifacts.read(params.id)),
  delete: ({ computer, params }) => computer.artifacts.delete(params.id),
});
