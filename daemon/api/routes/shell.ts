import { ConiferError } from '../../contract/errors.ts';
import { shellRoutes } from '../../contract/routes/shell.ts';
import type { ExecEvent, ExecRequest } from '../../contract/shell.ts';
import { linesOf, textOf } from '../../shell/output.ts';
import type { Execution } from '../../shell/shell.ts';
import { sendEvents } from '../event-stream.ts';
import { implement } from '../handlers.ts';
import { attachToTerminal, serveTerminal } from '../terminal-socket.ts';

const done = { ok: true } as const;

export const shellHandlers = implement(shellRoutes, {
  async exec({ session, body, request, reply, signal }) {
    if (body.encoding === 'base64' && !body.raw)
      throw new ConiferError('invalid-field', 'encoding: base64 is for chunks. Add raw: true.');
    const options = {
      command: body.command,
      cwd: body.cwd ?? undefined,
      timeoutMs: body.timeout_ms ?? undefined,
      signal,
    };
    const accept = request.headers.accept?.toLowerCase() ?? '';
    if (accept.includes('application/json') && !accept.includes('text/event-stream')) {
      const result = await session.shell.exec(options);
      // The end of its session or token is what stopped it, and is no status of the command's.
      signal.throwIfAborted();
      return result;
    }
    const execution = await session.shell.start(options);
    return sendEvents({ reply, signal }, serverEventsOf(execution, body, signal));
  },
  status: ({ session }) => session.shell.status,
  input: ({ session, body }) => session.shell.input(body.text).then(() => done),
  interrupt: ({ session }) => session.shell.interrupt().then(() => done),
  recreate: ({ session, body }) => session.shell.recreate(body).then(() => done),
  async terminal({ session, query, signal }) {
    if (query.name) {
      const named = await session.shell.namedTerminal(query.name, query);
      named.terminal.resize(query);
      return (socket) => attachToTerminal(named, socket);
    }
    const terminal = await session.shell.openTerminal(query);
    if (signal.aborted) terminal.close();
    signal.addEventListener('abort', () => terminal.close());
    return (socket) => serveTerminal(terminal, socket);
  },
});

async function* serverEventsOf(
  { output, outcome }: Execution,
  { raw, encoding }: ExecRequest,
  signal: AbortSignal,
): AsyncGenerator<{ data: ExecEvent }> {
  const started = performance.now();
  yield { data: { type: 'init' } };
  const pieces = encoding === 'base64' ? base64Of(output) : raw ? textOf(output) : linesOf(output);
  for await (const text of pieces) yield { data: { type: 'stdout', text } };
  const ending = await outcome;
  signal.throwIfAborted();
  if (ending.exit_code) {
    const traceback = [ending.timed_out ? 'the command timed out' : `exit status ${ending.exit_code}`];
    yield {
      data: { type: 'error', error: { ename: 'CommandExecError', evalue: `${ending.exit_code}`, traceback } },
    };
  }
  yield {
    data: { type: 'execution_complete', execution_time: Math.round(performance.now() - started), ...ending },
  };
}

async function* base64Of(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  for await (const chunk of chunks) yield chunk.toString('base64');
}
