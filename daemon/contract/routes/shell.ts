import { z } from 'zod';
import {
  type ExecEvent,
  ExecInput,
  ExecRequest,
  ExecResult,
  RecreateRequest,
  ShellStatus,
  TerminalQuery,
} from '../shell.ts';
import { eventsOf, sessionRoute } from './route.ts';

const Done = z.object({ ok: z.literal(true) });

export const shellRoutes = {
  exec: sessionRoute({
    method: 'POST',
    path: '/sessions/:session/exec',
    needs: 'ps',
    summary: 'Run a command: as JSON with `Accept: application/json`, otherwise as server-sent events',
    body: ExecRequest,
    returns: ExecResult,
    events: eventsOf<ExecEvent>(),
  }),
  status: sessionRoute({
    method: 'GET',
    path: '/sessions/:session/exec',
    needs: 'ps',
    summary: 'Say whether a command is running',
    returns: ShellStatus,
  }),
  input: sessionRoute({
    method: 'POST',
    path: '/sessions/:session/exec/input',
    needs: 'ps',
    summary: 'Type into the running command',
    body: ExecInput,
    returns: Done,
  }),
  interrupt: sessionRoute({
    method: 'POST',
    path: '/sessions/:session/exec/interrupt',
    needs: 'ps',
    summary: 'End the running command',
    returns: Done,
  }),
  recreate: sessionRoute({
    method: 'POST',
    path: '/sessions/:session/terminal/recreate',
    needs: 'ps',
    summary: "End the session's processes and start a new shell",
    body: RecreateRequest,
    returns: Done,
  }),
  terminal: sessionRoute({
    method: 'GET',
    path: '/sessions/:session/terminal',
    needs: 'ps',
    summary: 'Open an interactive terminal (WebSocket)',
    query: TerminalQuery,
    websocket: true,
  }),
};
