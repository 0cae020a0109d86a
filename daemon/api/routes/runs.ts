import type { FastifyRequest } from 'fastify';
import { batchRoutes, runRoutes, scheduleRoutes, webhookRoutes } from '../../contract/routes/runs.ts';
import { resultsOf } from '../../runs/batch-results.ts';
import { shown } from '../../runs/run-store.ts';
import { type ComputerContext, implement } from '../handlers.ts';
import { sendFile } from '../send-file.ts';

const runsOf = ({ daemon, computer }: ComputerContext) => daemon.runs.of(computer);
const runOf = (call: ComputerContext & { params: { id: string } }) => runsOf(call).store.get(call.params.id);
const keyOf = ({ headers }: FastifyRequest) => ({ key: headers['idempotency-key']?.toString() || undefined });

export const runHandlers = implement(runRoutes, {
  start(call) {
    if (call.body.session) call.computer.sessions.get(call.body.session);
    return shown(runsOf(call).queue.add(call.body, keyOf(call.request)));
  },
  list: (call) => ({ runs: runsOf(call).store.list(call.query).map(shown) }),
  get: (call) => runsOf(call).run(call.params.id, call.query.wait_seconds * 1000, call.signal),
  async cancel(call) {
    await runsOf(call).queue.cancel(runOf(call));
    return shown(runOf(call));
  },
  resolve: (call) => runsOf(call).resolve(call.params.id, call.body.outcome),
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
  list: (call) => ({ batches: runsOf(call).batches.list() }),
  get: (call) => runsOf(call).batch(call.params.id, call.query.wait_seconds * 1000, call.signal),
  pause: (call) => runsOf(call).batches.pause(call.params.id),
  resume: (call) => runsOf(call).batches.resume(call.params.id, call.body),
  cancel: (call) => runsOf(call).batches.cancel(call.params.id),
  results(call) {
    const { batches, store } = runsOf(call);
    const {
      params,
      query: { format },
    } = call;
    return sendFile(call, {
      name: `results.${format}`,
      stream: resultsOf(batches.stored(params.id), store.rowsOf(params.id), format),
    });
  },
});

export const scheduleHandlers = implement(scheduleRoutes, {
  list: (call) => ({ schedules: runsOf(call).schedules.list() }),
  set: (call) => runsOf(call).schedules.set(call.params.name, call.body),
  delete: (call) => runsOf(call).schedules.delete(call.params.name),
});

export const webhookHandlers = implement(webhookRoutes, {
  list: (call) => ({ webhooks: runsOf(call).webhooks.list() }),
  add: (call) => runsOf(call).webhooks.add(call.body),
  delete: (call) => runsOf(call).webhooks.delete(call.params.id),
});
