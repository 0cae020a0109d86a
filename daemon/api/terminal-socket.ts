import type { Readable } from 'node:stream';
import type { WebSocket } from 'ws';
import { type TerminalExit, TerminalMessage } from '../contract/shell.ts';
import type { NamedTerminal } from '../shell/named-terminal.ts';
import type { InteractiveTerminal } from '../shell/terminal.ts';

/** The terminal ends with the socket. */
export function serveTerminal(terminal: InteractiveTerminal, socket: WebSocket): void {
  relay(terminal, terminal.screen, socket);
  socket.on('close', () => terminal.close());
  void terminal.exited.then((exit_code) => end(socket, { type: 'exit', exit_code }));
}

export function attachToTerminal(named: NamedTerminal, socket: WebSocket): void {
  const screen = named.attach();
  relay(named.terminal, screen, socket);
  socket.on('close', () => screen.destroy());
  screen.once('end', async () =>
    end(
      socket,
      named.isWatchedBy(screen)
        ? { type: 'exit', exit_code: await named.terminal.exited }
        : { type: 'detached' },
    ),
  );
}

function end(socket: WebSocket, ending: TerminalExit): void {
  socket.send(JSON.stringify(ending));
  socket.close(1000);
}

/** Each side is read only as fast as the other takes it. */
function relay(terminal: InteractiveTerminal, screen: Readable, socket: WebSocket): void {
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
}

function parseMessage(data: Buffer): TerminalMessage | undefined {
  try {
    return TerminalMessage.parse(JSON.parse(data.toString()));
  } catch {
    return undefined;
  }
}
