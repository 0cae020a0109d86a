import * as current from '@modelcontextprotocol/client';
import { StdioClientTransport as CurrentStdio } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished } from 'vitest';
import { CLI } from '../support/daemon.ts';

/** The SDK of the current revision, pinned to it, and one that knows only the older ones. */
const SDKS = {
  current: {
    ...current,
    StdioClientTransport: CurrentStdio,
    options: { versionNegotiation: { mode: { pin: '2026-07-28' } } },
  },
  older: { Client, StdioClientTransport, StreamableHTTPClientTransport, options: {} },
};

async function connected(transport, { Client, options }) {
  const client = new Client({ name: 'tests', version: '1' }, options);
  onTestFinished(() => client.close());
  await client.connect(transport);

  /** Calls a tool that must succeed. */
  async function call(name, input = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    expect(isError, `${name}: ${content[0].text}`).toBeFalsy();
    return { text: content[0].text, image: content[1] };
  }
  return { client, call };
}

/** The official client on a session of the Computer `work`, until the test ends. */
export function overHttp(daemon, session, token = daemon.key, revision = 'older') {
  const url = new URL(`/computers/work/v1/sessions/${session}/mcp`, daemon.url);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connected(new SDKS[revision].StreamableHTTPClientTransport(url, { requestInit }), SDKS[revision]);
}

export function overStdio(daemon, reference, revision = 'older') {
  const args = [CLI, '--home', daemon.home, 'mcp', reference];
  return connected(
    new SDKS[revision].StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }),
    SDKS[revision],
  );
}
