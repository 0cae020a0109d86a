import { z } from 'zod';
import { Artifact, ArtifactList, ArtifactsQuery } from '../files.ts';
import { computerRoute, sessionRoute } from './route.ts';

export const artifactRoutes = {
  listOfSession: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/artifacts',
    needs: 'ps',
    summary: "List the session's artifacts",
    query: ArtifactsQuery,
    returns: ArtifactList,
  }),
  upload: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/artifacts',
    needs: 'ps',
    summary: 'Store an artifact',
    query: z.object({ filename: z.string() }),
    upload: true,
    returns: Artifact,
    status: 201,
  }),
  zipOfSession: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/artifacts/zip',
    needs: 'ps',
    summary: "Read the session's artifacts as one zip file",
    query: ArtifactsQuery,
    produces: 'application/zip',
  }),
  readOfSession: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/artifacts/:id',
    needs: 'ps',
    summary: "Read one of the session's artifacts",
    produces: 'application/octet-stream',
  }),
  list: computerRoute({
    method: 'GET',
    path: '/v1/artifacts',
    needs: 'ct',
    anyState: true,
    summary: "List the Computer's artifacts",
    query: ArtifactsQuery,
    returns: ArtifactList,
  }),
  zip: computerRoute({
    method: 'GET',
    path: '/v1/artifacts/zip',
    needs: 'ct',
    anyState: true,
    summary: "Read the Computer's artifacts as one zip file",
    query: ArtifactsQuery,
    produces: 'application/zip',
  }),
  read: computerRoute({
    method: 'GET',
    path: '/v1/artifacts/:id',
    needs: 'ct',
    anyState: true,
    summary: 'Read an artifact',
    produces: 'application/octet-stream',
  }),
  delete: computerRoute({
    method: 'DELETE',
    path: '/v1/artifacts/:id',
    needs: 'ct',
    anyState: true,
    summary: 'Delete an artifact',
  }),
};
