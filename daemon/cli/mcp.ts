import { addAbortListener, once, setMaxListeners } from 'node:events';
import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { Endpoint } from '../sdk/endpoint.ts';
import { RouteClient } from '../sdk/route-client.ts';
import { type Cli, splitSession } from './cli.ts';
import { type LimitFlags, limitsOf, withLimits } from './session.ts';

const INTERNAL_ERROR = -32603;

/** From 2026-07-28 on, HTTP repeats in headers what each request says of itself. */
function headersOf(message: JSONRPCMessage): Record<string, string> {
  if (!('method' in message)) return {};
  const { _meta, name } = message.params ?? {};
  const version = _meta?.['io.modelcontextprotocol/protocolVersion'];
  if (typeof version !== 'string') return {};
  const named = typeof name === 'string' && {
    'mcp-name': `=?base64?${Buffer.from(name).toString('base64')}?=`,
  };
  return { 'mcp-protocol-version': version, 'mcp-method': message.method, ...named };
}

/** Carries each message to the daemon's MCP endpoint and its answer back, until the client leaves. */
async function bridge(cli: Cli, endpoint: Endpoint): Promise<void> {
  const { StdioServerTransport } = await import('@modelcontextprotocol/server/stdio');
  const stdio = new StdioServerTransport();
  const usual = { accept: 'application/json, text/event-stream', 'mcp-session-id': crypto.randomUUID() };
  const underWay = new Set<Promise<void>>();
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  /** A request is canceled by closing it, which every revision's call ends on. */
  const cancels = new Map<unknown, AbortController>();

  async function forward(json: JSONRPCMessage): Promise<void> {
    const canceled =
      'method' in json && json.method === 'notifications/cancelled' && cancels.get(json.params?.requestId);
    if (canceled) return canceled.abort();
    const cancel = new AbortController();
    const link = addAbortListener(stop.signal, () => cancel.abort());
    const id = 'id' in json ? json.id : undefined;
    if (id !== undefined) cancels.set(id, cancel);
    try {
      const options = { json, headers: { ...usual, ...headersOf(json) }, signal: cancel.signal };
      for await (const answer of endpoint.messages<JSONRPCMessage>(options)) await stdio.send(answer);
    } catch (error) {
      if (cancel.signal.aborted) return;
      const message = error instanceof ConiferError ? `${error.slug}: ${error.message}` : messageOf(error);
      cli.note(`conifer: ${message}`);
      if ('method' in json && 'id' in json)
        await stdio.send({ jsonrpc: '2.0', id: json.id, error: { code: INTERNAL_ERROR, message } });
    } finally {
      link[Symbol.dispose]();
      cancels.delete(id);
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
  withLimits(cli.program.command('mcp'))
    .description(
      "serve a session's page, shell and file tools to an MCP client, over standard input and output",
    )
    .argument(
      '<session>',
      'COMPUTER/SESSION, created if need be; or COMPUTER alone, for a session that ends with the client',
    )
    .addHelpText('after', '\nExample:\n  claude mcp add conifer -- conifer mcp work/claude')
    .action(async (reference: string, flags: LimitFlags) => {
      const [computerName, name] = reference.includes('/') ? splitSession(reference) : [reference];
      const computer = cli.client().computer(computerName);
      if (name && (flags.allowSite || flags.changes))
        throw new Error(
          `A named session has the limits that it was created with. Give them to: conifer session create ${reference}`,
        );
      const session = name
        ? computer.session(name)
        : await computer.sessions.create({ label: 'MCP', ...limitsOf(flags) });
      try {
        const routes = new RouteClient<'session'>(computer.api, { session: session.name });
        await bridge(cli, routes.endpointOf('mcp.post'));
      } finally {
        if (!name) await session.destroy({ clean: true });
      }
    });
}
