import type { FastifyRequest } from 'fastify';
import { batchRoutes, runRoutes, scheduleRoutes, webhookRoutes } from '../../contract/routes/runs.ts';
import { attentionOf } from '../../runs/attention.ts';
import { resultsOf } from '../../runs/rows/results.ts';
import { shown } from '../../runs/run-store.ts';
import { type ComputerContext, implement } from '../handlers.ts';
import { announcedSize, bodyOf, sendFile } from '../send-file.ts';

const runsOf = ({ daemon, computer }: ComputerContext) => daemon.runs.of(computer);
const runOf = (call: ComputerContext & { params: { id: string } }) => runsOf(call).store.get(call.params.id);
const keyOf = ({ headers }: FastifyRequest) => ({ key: headers['idempotency-key']?.toString() || undefined });

export const runHandlers = implement(runRoutes, {
  start(call) {
    if (call.body.session) call.computer.sessions.get(call.body.session);
    return shown(runsOf(call).requests.start(call.body, keyOf(call.request)));
  },
  list: (call) => ({ runs: runsOf(call).store.list(call.query).map(shown) }),
  get: (call) => runsOf(call).run(call.params.id, call.query.wait_seconds * 1000, call.signal),
  async cancel(call) {
    await runsOf(call).requests.cancel(call.params.id);
    return shown(runOf(call));
  },
  resolve: (call) => shown(runsOf(call).requests.resolve(call.params.id, call.body.outcome)),
  retry: (call) => shown(runsOf(call).requests.retry(call.params.id, call.body)),
  dismiss: (call) => shown(runsOf(call).requests.dismiss(call.params.id)),
  attention: (call) => ({ attention: attentionOf(runsOf(call)) }),
  trace: async (call) => ({ steps: await runsOf(call).traces.steps(runOf(call).id) }),
  picture: (call) =>
    sendFile(call, {
      name: 'step.jpg',
      stream: runsOf(call).traces.picture(runOf(call), Number(call.params.step)),
    }),
  export: async (call) =>
    sendFile(call, { name: 'trace.zip', stream: await runsOf(call).traces.export(shown(runOf(call))) }),
});

export const batchHandlers = implement(batchRoutes, {
  start: (call) => runsOf(call).batches.start(call.body, keyOf(call.request)),
  preview: (call) => runsOf(call).intake.preview(call.body),
  upload: (call) =>
    call.computer.artifacts.add({
      session: { id: '', name: '' },
      filename: call.query.filename,
      createdBy: 'upload',
      source: bodyOf(call),
      size: announcedSize(call.request),
    }),
  list: (call) => ({ batches: runsOf(call).batches.list() }),
  get: (call) => runsOf(call).batch(call.params.id, call.query.wait_seconds * 1000, call.signal),
  pause: (call) => runsOf(call).batches.pause(call.params.id),
  resume: (call) => runsOf(call).batches.resume(call.params.id, call.body),
  cancel: (call) => runsOf(call).batches.cancel(call.params.id),
  runForReal: async (call) =>
    runsOf(call).batches.get(await runsOf(call).intake.forReal(call.params.id, call.body.secrets)),
  dismiss: (call) => runsOf(call).batches.dismiss(call.params.id),
  async results(call) {
    const { batchStore, store } = runsOf(call);
    const { params, query, computer } = call;
    const stream = await resultsOf(batchStore.get(params.id), store, computer.artifacts, query.format);
    return sendFile(call, { name: `results.${query.format}`, stream });
  },
});

export const scheduleHandlers = implement(scheduleRoutes, {
  list: (call) => ({ schedules: runsOf(call).schedules.list() }),
  set: (call) => runsOf(call).schedules.set(call.params.name, call.body),
  edit: (call) => runsOf(call).schedules.edit(call.params.name, call.body),
  runNow: (call) => runsOf(call).schedules.runNow(call.params.name),
  delete: (call) => runsOf(call).schedules.delete(call.params.name),
});

export const webhookHandlers = implement(webhookRoutes, {
  list: (call) => ({ webhooks: runsOf(call).webhooks.list() }),
  add: (call) => runsOf(call).webhooks.add(call.body),
  delete: (call) => runsOf(call).webhooks.delete(call.params.id),
});
