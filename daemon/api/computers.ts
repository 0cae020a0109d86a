import type { Computer } from '../computer/computer.ts';
import {
  ComputerList,
  ComputerReply,
  CreateComputer,
  ImportQuery,
  StartedReply,
} from '../contract/computers.ts';
import { type Call, computerRoute, daemonRoute } from './route.ts';
import { bodyOf } from './send-file.ts';

function withToken({ daemon, request }: Pick<Call, 'daemon' | 'request'>, computer: Computer) {
  const token = computer.issueToken();
  request.made = { computer: computer.name, id: daemon.tokens.resolve(token)?.id };
  return { computer: { ...computer.describe(), token } };
}

const transition = (verb: 'stop' | 'pause' | 'resume', summary: string) =>
  computerRoute({
    method: 'POST',
    path: `/${verb}`,
    needs: 'pk',
    summary,
    returns: ComputerReply,
    anyState: true,
    async handle({ computer }) {
      await computer[verb]();
      return { computer: computer.describe() };
    },
  });

export const computersRoutes = [
  daemonRoute({
    method: 'POST',
    path: '/computers',
    needs: 'pk',
    summary: 'Create a Computer and start it',
    body: CreateComputer,
    returns: StartedReply,
    status: 201,
    handle: async (call) => withToken(call, await call.daemon.computers.create(call.body)),
  }),
  daemonRoute({
    method: 'GET',
    path: '/computers',
    needs: 'pk',
    summary: 'List Computers',
    returns: ComputerList,
    handle: ({ daemon }) => ({ computers: daemon.computers.list().map((computer) => computer.describe()) }),
  }),
  computerRoute({
    method: 'GET',
    path: '',
    needs: 'ct',
    summary: 'Describe a Computer',
    returns: ComputerReply,
    anyState: true,
    handle: ({ computer }) => ({ computer: computer.describe() }),
  }),
  computerRoute({
    method: 'DELETE',
    path: '',
    needs: 'pk',
    summary: 'Delete a Computer with its identity, skills and artifacts',
    anyState: true,
    handle: ({ daemon, computer }) => daemon.computers.delete(computer),
  }),
  computerRoute({
    method: 'POST',
    path: '/start',
    needs: 'pk',
    summary: 'Start a Computer, or leave it running, and get a new ct_ token',
    returns: StartedReply,
    anyState: true,
    async handle(call) {
      await call.computer.start();
      return withToken(call, call.computer);
    },
  }),
  computerRoute({
    method: 'POST',
    path: '/export',
    needs: 'pk',
    summary: "A Computer's sign-ins and skills as a gzipped tar, not encrypted; it must have no sessions",
    produces: 'application/gzip',
    anyState: true,
    handle: ({ daemon, computer }) => daemon.computers.export(computer),
  }),
  daemonRoute({
    method: 'POST',
    path: '/computer-imports',
    needs: 'pk',
    summary: 'Make a stopped Computer from an export',
    query: ImportQuery,
    upload: true,
    returns: ComputerReply,
    status: 201,
    async handle(call) {
      const computer = await call.daemon.computers.import(bodyOf(call), call.query.name);
      call.request.made = { computer: computer.name };
      return { computer: computer.describe() };
    },
  }),
  transition('stop', 'Stop a Computer: its sessions end and their files are removed'),
  transition('pause', "Freeze a Computer's processes; its sessions and tokens stay"),
  transition('resume', 'Thaw a paused Computer'),
];
