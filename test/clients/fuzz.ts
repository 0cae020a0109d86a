// Runs schemathesis against the OpenAPI document. Its requests name other hosts, so there must be no way out.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { startDaemon } from '../support/daemon.ts';
import { TOOLS } from '../support/tools.ts';

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('Run this as: scripts/clients --fuzz');

const daemon = await startDaemon({ config: { log_level: 'info', network: { access: 'none' } } });
const computer = await daemon.conifer.computers.create({ name: 'work' });
await computer.sessions.create({ name: 'main' });

// Left out: what never ends, and what would take away the Computer, the session or the key that the rest need.
const LEFT_OUT =
  /^(deleteComputersComputer(SessionsSession)?|delete(Keys|V1Computers)Id|patch.*Control|post.*(Stop|Pause|Export)|postComputers|postComputerSandboxes)$/;
const document = (await daemon.request('GET', '/openapi.json')).json;
for (const operations of Object.values(document.paths))
  for (const [method, { operationId, responses }] of Object.entries(operations))
    if (
      LEFT_OUT.test(operationId) ||
      responses[101] ||
      JSON.stringify(responses[200] ?? '').includes('event-stream')
    )
      delete operations[method];
writeFileSync(join(daemon.home, 'openapi.json'), JSON.stringify(document));
writeFileSync(
  join(daemon.home, 'schemathesis.toml'),
  `checks.not_a_server_error.expected-statuses = ["2xx", "3xx", "4xx", "501"]
parameters = { "path.computer" = "work", "path.session" = "main" }`,
);

const checks =
  'not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance';
const flags = `--url ${daemon.url} --checks ${checks} --phases fuzzing --max-examples 10 --seed 1 --request-timeout 45`;
const fuzzer = spawn(
  join(TOOLS, 'python/bin/schemathesis'),
  [
    'run',
    'openapi.json',
    ...flags.split(' '),
    '--no-shrink',
    '--header',
    `Authorization: Bearer ${daemon.key}`,
  ],
  { cwd: daemon.home, stdio: 'inherit' },
);
[process.exitCode] = await once(fuzzer, 'exit');
console.error(daemon.log.match(/^.*"level":(50|"error").*$/gm)?.join('\n') ?? 'The daemon logged no error.');
await daemon.close();
