import { z } from 'zod';
import {
  AddedWebhook,
  AddWebhook,
  Batch,
  ResolveRun,
  ResultsQuery,
  ResumeBatch,
  Run,
  RunsQuery,
  Schedule,
  SetSchedule,
  StartBatch,
  StartRun,
  TraceStep,
  WaitQuery,
  Webhook,
} from '../runs.ts';
import { computerRoute } from './route.ts';

const operator = { needs: 'ct', anyState: true } as const;

export const runRoutes = {
  start: computerRoute({
    method: 'POST',
    path: '/runs',
    needs: 'ct',
    summary: 'Queue a skill or a goal. A repeated Idempotency-Key gives the same run',
    body: StartRun,
    returns: Run,
    status: 202,
  }),
  list: computerRoute({
    method: 'GET',
    path: '/runs',
    ...operator,
    summary: 'List runs, agent turns and MCP sessions, newest first',
    query: RunsQuery,
    returns: z.object({ runs: z.array(Run) }),
  }),
  get: computerRoute({
    method: 'GET',
    path: '/runs/:id',
    ...operator,
    summary: 'Read a run, or wait for its end',
    query: WaitQuery,
    returns: Run,
  }),
  cancel: computerRoute({
    method: 'POST',
    path: '/runs/:id/cancel',
    ...operator,
    summary: 'Cancel a run. What it has sent is not undone',
    returns: Run,
  }),
  resolve: computerRoute({
    method: 'POST',
    path: '/runs/:id/resolve',
    ...operator,
    summary: 'Say what became of an unknown run',
    body: ResolveRun,
    returns: Run,
  }),
  trace: computerRoute({
    method: 'GET',
    path: '/runs/:id/trace',
    ...operator,
    summary: "A run's actions",
    returns: z.object({ steps: z.array(TraceStep) }),
  }),
  picture: computerRoute({
    method: 'GET',
    path: '/runs/:id/trace/:step',
    ...operator,
    summary: 'The page after one action',
    produces: 'image/jpeg',
  }),
  export: computerRoute({
    method: 'GET',
    path: '/runs/:id/export',
    ...operator,
    summary: 'A run with its trace and pictures, as a zip file',
    produces: 'application/zip',
  }),
};

export const batchRoutes = {
  start: computerRoute({
    method: 'POST',
    path: '/batches',
    needs: 'ct',
    summary: 'Check every row of a file, and run a skill for each. It takes an Idempotency-Key',
    body: StartBatch,
    returns: Batch,
    status: 202,
  }),
  list: computerRoute({
    method: 'GET',
    path: '/batches',
    ...operator,
    summary: 'List the latest 100 batches',
    returns: z.object({ batches: z.array(Batch) }),
  }),
  get: computerRoute({
    method: 'GET',
    path: '/batches/:id',
    ...operator,
    summary: "Read a batch's progress, or wait until it ends or pauses",
    query: WaitQuery,
    returns: Batch,
  }),
  pause: computerRoute({
    method: 'POST',
    path: '/batches/:id/pause',
    ...operator,
    summary: 'Start no more rows for now',
    returns: Batch,
  }),
  resume: computerRoute({
    method: 'POST',
    path: '/batches/:id/resume',
    needs: 'ct',
    summary: 'Go on, or retry the rows that sent nothing',
    body: ResumeBatch,
    returns: Batch,
  }),
  cancel: computerRoute({
    method: 'POST',
    path: '/batches/:id/cancel',
    ...operator,
    summary: 'Cancel the rows that are not yet under way',
    returns: Batch,
  }),
  results: computerRoute({
    method: 'GET',
    path: '/batches/:id/results',
    ...operator,
    summary: 'Each row with its state, outputs and reason',
    query: ResultsQuery,
    produces: 'text/csv',
  }),
};

export const scheduleRoutes = {
  list: computerRoute({
    method: 'GET',
    path: '/schedules',
    ...operator,
    summary: 'List schedules',
    returns: z.object({ schedules: z.array(Schedule) }),
  }),
  set: computerRoute({
    method: 'PUT',
    path: '/schedules/:name',
    needs: 'pk',
    anyState: true,
    summary: 'Make or replace a schedule, which can start the Computer',
    body: SetSchedule,
    returns: Schedule,
  }),
  delete: computerRoute({
    method: 'DELETE',
    path: '/schedules/:name',
    ...operator,
    summary: 'Delete a schedule',
  }),
};

export const webhookRoutes = {
  list: computerRoute({
    method: 'GET',
    path: '/webhooks',
    needs: 'pk',
    anyState: true,
    summary: 'List webhooks',
    returns: z.object({ webhooks: z.array(Webhook) }),
  }),
  add: computerRoute({
    method: 'POST',
    path: '/webhooks',
    needs: 'pk',
    anyState: true,
    summary: 'Add an address that is told of runs, questions and needed sign-ins',
    body: AddWebhook,
    returns: AddedWebhook,
    status: 201,
  }),
  delete: computerRoute({
    method: 'DELETE',
    path: '/webhooks/:id',
    needs: 'pk',
    anyState: true,
    summary: 'Delete a webhook, with its undelivered messages',
  }),
};
