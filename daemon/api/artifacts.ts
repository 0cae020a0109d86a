import { z } from 'zod';
import { Artifact, ArtifactList, ArtifactsQuery } from '../contract/files.ts';
import { computerRoute, type Route, sessionRoute } from './route.ts';
import { announcedSize, bodyOf, sendFile } from './send-file.ts';

const ZIP_NAME = 'artifacts.zip';

export const artifactsRoutes: Route[] = [
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/artifacts',
    needs: 'ps',
    summary: "List the session's artifacts",
    query: ArtifactsQuery,
    returns: ArtifactList,
    handle: ({ computer, session, query }) => ({
      artifacts: computer.artifacts.list({ sessionId: session.id, turnId: query.turn_id }),
    }),
  }),
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/artifacts',
    needs: 'ps',
    summary: 'Store an artifact',
    query: z.object({ filename: z.string() }),
    upload: true,
    returns: Artifact,
    status: 201,
    handle: ({ computer, session, query, ...call }) =>
      computer.artifacts.add({
        session,
        filename: query.filename,
        createdBy: 'upload',
        source: bodyOf(call),
        size: announcedSize(call.request),
      }),
  }),
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/artifacts/zip',
    needs: 'ps',
    summary: "Read the session's artifacts as one zip file",
    query: ArtifactsQuery,
    produces: 'application/zip',
    handle: ({ computer, session, query, ...call }) =>
      sendFile(call, {
        name: ZIP_NAME,
        stream: computer.artifacts.zip({ sessionId: session.id, turnId: query.turn_id }),
      }),
  }),
  sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/artifacts/:id',
    needs: 'ps',
    summary: "Read one of the session's artifacts",
    produces: 'application/octet-stream',
    handle: async ({ computer, session, params, ...call }) =>
      sendFile(call, await computer.artifacts.read(params.id, session.id)),
  }),
  computerRoute({
    method: 'GET',
    path: '/v1/artifacts',
    needs: 'ct',
    anyState: true,
    summary: "List the Computer's artifacts",
    query: ArtifactsQuery,
    returns: ArtifactList,
    handle: ({ computer, query }) => ({ artifacts: computer.artifacts.list({ turnId: query.turn_id }) }),
  }),
  computerRoute({
    method: 'GET',
    path: '/v1/artifacts/zip',
    needs: 'ct',
    anyState: true,
    summary: "Read the Computer's artifacts as one zip file",
    query: ArtifactsQuery,
    produces: 'application/zip',
    handle: ({ computer, query, ...call }) =>
      sendFile(call, { name: ZIP_NAME, stream: computer.artifacts.zip({ turnId: query.turn_id }) }),
  }),
  computerRoute({
    method: 'GET',
    path: '/v1/artifacts/:id',
    needs: 'ct',
    anyState: true,
    summary: 'Read an artifact',
    produces: 'application/octet-stream',
    handle: async ({ computer, params, ...call }) => sendFile(call, await computer.artifacts.read(params.id)),
  }),
  computerRoute({
    method: 'DELETE',
    path: '/v1/artifacts/:id',
    needs: 'ct',
    anyState: true,
    summary: 'Delete an artifact',
    handle: ({ computer, params }) => computer.artifacts.delete(params.id),
  }),
];
