import type { WebSocket } from 'ws';
import { ConiferError } from '../../contract/errors.ts';
import { shellRoutes } from '../../contract/routes/shell.ts';
import {
  type ExecEvent,
  type ExecRequest,
  type TerminalExit,
  TerminalMessage,
} from '../../contract/shell.ts';
import { linesOf, textOf } from '../../shell/output.ts';
import type { Execution } from '../../shell/shell.ts';
import type { InteractiveTerminal } from '../../shell/terminal.ts';
import { sendEvents } from '../event-stream.ts';
import { implement } from '../handlers.ts';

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
    const terminal = await session.shell.openTerminal(query);
    if (signal.aborted) terminal.close();
    signal.addEventListener('abort', () => terminal.close());
    return (socket) => relay(terminal, socket);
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

/** Each side is read only as fast as the other takes it. */
function relay(terminal: InteractiveTerminal, socket: WebSocket): void {
  const { screen } = terminal;
  screen.on('data', (bytes) => {
    screen.pause();
    socket.send(bytes, () => screen.resume());
  });
  socket.on('message', (data: Buffer, binary) => {
    const message = binary ? undefined : parseMessage(data);
    if (!binary && !message)
      return socket.close(1003, 'Send keys in binary frames, and resize or input as JSON.');
    socket.pause();
    const taken = () => socket.resume();
    if (message?.type === 'resize') terminal.resize(message, taken);
    else terminal.type(message ? Buffer.from(message.text) : data, taken);
  });
  socket.on('close', () => terminal.close());
  void terminal.exited.then((status) => {
    socket.send(JSON.stringify({ type: 'exit', exit_code: status } satisfies TerminalExit));
    socket.close(1000);
  });
}

function parseMessage(data: Buffer): TerminalMessage | undefined {
  try {
    return TerminalMessage.parse(JSON.parse(data.toString()));
  } catch {
    return undefined;
  }
}
