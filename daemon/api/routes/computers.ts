import type { Computer } from '../../computer/computer.ts';
import { computerRoutes } from '../../contract/routes/computers.ts';
import { type ComputerContext, implement, type RequestContext } from '../handlers.ts';
import { bodyOf } from '../send-file.ts';

function withToken({ daemon, request }: Pick<RequestContext, 'daemon' | 'request'>, computer: Computer) {
  const token = computer.issueToken();
  request.created = { computer: computer.name, id: daemon.tokens.resolve(token)?.id };
  return { computer: { ...computer.describe(), token } };
}

const transition =
  (verb: 'stop' | 'pause' | 'resume') =>
  async ({ computer }: ComputerContext) => {
    await computer[verb]();
    return { computer: computer.describe() };
  };

export const computerHandlers = implement(computerRoutes, {
  create: async (call) => withToken(call, await call.daemon.computers.create(call.body)),
  list: ({ daemon }) => ({ computers: daemon.computers.list().map((computer) => computer.describe()) }),
  get: ({ computer }) => ({ computer: computer.describe() }),
  delete: ({ daemon, computer }) => daemon.computers.delete(computer),
  async start(call) {
    await call.computer.start();
    return withToken(call, call.computer);
  },
  export: ({ daemon, computer }) => daemon.computers.export(computer),
  async import(call) {
    const computer = await call.daemon.computers.import(bodyOf(call), call.query.name);
    call.request.created = { computer: computer.name };
    return { computer: computer.describe() };
  },
  stop: transition('stop'),
  pause: transition('pause'),
  resume: transition('resume'),
});
