import { once } from 'node:events';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { Endpoint } from '../sdk/endpoint.ts';
import { RouteClient } from '../sdk/route-client.ts';
import { type Cli, splitSession } from './cli.ts';

const INTERNAL_ERROR = -32603;

/** Carries each message to the daemon's MCP endpoint and its answer back, until the client leaves. */
async function bridge(cli: Cli, endpoint: Endpoint): Promise<void> {
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  const stdio = new StdioServerTransport();
  const headers = { accept: 'application/json, text/event-stream', 'mcp-session-id': crypto.randomUUID() };
  const underWay = new Set<Promise<void>>();
  const stop = new AbortController();

  async function forward(json: JSONRPCMessage): Promise<void> {
    try {
      if ('params' in json && json.params?._meta?.progressToken !== undefined) {
        for await (const { data } of endpoint.events<JSONRPCMessage>('POST', '', {
          json,
          headers,
          signal: stop.signal,
        }))
          await stdio.send(data);
        return;
      }
      const answer = await endpoint.call<JSONRPCMessage | undefined>('POST', '', {
        json,
        headers,
        signal: stop.signal,
      });
      if (answer) await stdio.send(answer);
    } catch (error) {
      if (stop.signal.aborted) return;
      const message = error instanceof ConiferError ? `${error.slug}: ${error.message}` : messageOf(error);
      cli.note(`conifer: ${message}`);
      if ('method' in json && 'id' in json)
        await stdio.send({ jsonrpc: '2.0', id: json.id, error: { code: INTERNAL_ERROR, message } });
    }
  }

  stdio.onmessage = (message) => {
    const forwarded = forward(message).finally(() => underWay.delete(forwarded));
    underWay.add(forwarded);
  };
  stdio.onerror = () => cli.note('conifer: a line of input is not an MCP message');
  await stdio.start();
  const finished = once(process.stdin, 'end').then(() => Promise.all(underWay));
  await Promise.race([finished, once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  stop.abort();
  await stdio.close();
  process.stdin.destroy();
}

export function addCommands(cli: Cli): void {
  cli.program
    .command('mcp')
    .description(
      "serve a session's page, shell and file tools to an MCP client, over standard input and output",
    )
    .argument(
      '<session>',
      'COMPUTER/SESSION, created if need be; or COMPUTER alone, for a session that ends with the client',
    )
    .addHelpText('after', '\nExample:\n  claude mcp add conifer -- conifer mcp work/claude')
    .action(async (reference: string) => {
      const [computerName, name] = reference.includes('/') ? splitSession(reference) : [reference];
      const computer = cli.client().computer(computerName);
      const session = name ? computer.session(name) : await computer.sessions.create({ label: 'MCP' });
      try {
        const routes = new RouteClient<'session'>(computer.api, { session: session.name });
        await bridge(cli, routes.endpointOf('mcp.post'));
      } finally {
        if (!name) await session.destroy({ clean: true });
      }
    });
}
