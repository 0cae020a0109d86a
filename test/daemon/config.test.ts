import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { z } from 'zod';
import { Config } from '../../daemon/contract/config/index.ts';
import { loadConfig } from '../../daemon/store/config-file.ts';
import { runCli } from '../support/daemon.ts';

const home = mkdtempSync(join(tmpdir(), 'conifer-test-'));
afterAll(() => rmSync(home, { recursive: true }));

function load(content) {
  writeFileSync(join(home, 'conifer.yaml'), content);
  return loadConfig(home);
}

const clean = 'listen: 127.0.0.1:9000\nnetwork:\n  host_ports: [3000]\n';
const example = readFileSync('config/conifer.example.yaml', 'utf8');

test('the example holds the defaults', () => {
  expect(load(example)).toEqual(Config.parse({}));
});

test('the example names every key', () => {
  const keysOf = (schema) =>
    Object.entries(schema.properties ?? {}).flatMap(([key, value]) => [key, ...keysOf(value)]);
  const keys = keysOf(z.toJSONSchema(Config, { unrepresentable: 'any' }));
  expect(keys).toContain('host_ports');
  expect(keys.filter((key) => !new RegExp(`\\b${key}:`).test(example))).toEqual([]);
});

test.each([
  ['CRLF', clean.replaceAll('\n', '\r\n')],
  ['CR after a comment', `# mine\n${clean}`.replaceAll('\n', '\r')],
  ['a BOM', `\uFEFF${clean}`],
  ['blank lines', `\n\n${clean.replaceAll('\n', '\n\n')}`],
  ['no last line end', clean.trimEnd()],
  ['a heading with nothing under it', `${clean}desktop:\n`],
])('a config with %s reads as a clean one', (_name, content) => {
  expect(load(content)).toMatchObject({ listen: '127.0.0.1:9000', network: { host_ports: [3000] } });
});

test.each([
  ['listen: 127.0.0.1:1\n\nnetwrok: {}\n', 'line 3: unknown key "netwrok"'],
  ['network:\n  access: open\n  hostports: []\n', 'line 3: unknown key "network.hostports"'],
  ['Runtime: docker\n', 'line 1: unknown key "Runtime". Keys are in lower case'],
  ['# ports\r\nnetwork:\r\n  host_ports:\r\n    - 80\r\n    - http\r\n', 'line 5: network.host_ports[1]'],
  ['runtime: podman\n', 'line 1: runtime: Invalid option: expected one of "bubblewrap"|"docker"'],
  ['log_level: info\nruntime:\u00a0docker\n', /line 2: .*no-break space/],
  ['allowed_origins:\n  - *.example.com\n', 'line 2: put *.example.com in quotes'],
  ['```yaml\nlog_level: info\n```\n', 'line 1: Take out the lines of ```'],
  ['log_level: info\n---\nruntime: docker\n', 'line 2: A line of --- begins a second document'],
  ['network:\n  access:\n', 'line 2: network.access: it has no value'],
  ['listen: 7420\n', 'line 1: listen: expected HOST:PORT'],
  ['network:\n\thost_ports: []\n', 'line 2: Tabs are not allowed'],
  ['log_level: info\nlog_level: warn\n', 'line 2: Map keys must be unique'],
  [Buffer.from(`\uFEFF${clean}`, 'utf16le'), 'as UTF-8 text'],
])('a mistake is named with its line: %j', (content, message) => {
  expect(() => load(content)).toThrow(message);
});

test('serve ends with the mistake and no stack', async () => {
  writeFileSync(join(home, 'conifer.yaml'), 'desktop:\n  width: wide\n');
  const { code, stderr } = await runCli(['serve', '--home', home]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^conifer: \S+conifer\.yaml, line 2: desktop\.width: [^\n]+\n$/);
});
