import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { runCli } from '../support/daemon.ts';

const cwd = mkdtempSync(join(tmpdir(), 'conifer-docs-'));
afterAll(() => rmSync(cwd, { recursive: true }));

/** These would act on the host. Every other command stops at the missing daemon. */
const NEEDS_NO_DAEMON = /^(serve|doctor|image|service)\b/;
const USAGE_ERROR = /^error: /m;

const pages = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)];
const commands = pages
  .filter((page) => page.endsWith('.md'))
  .flatMap((page) => [...readFileSync(page, 'utf8').matchAll(/```(?:sh|console)\n(.*?)```/gs)])
  .flatMap(([, block]) => [
    ...block.replaceAll('\\\n', '').matchAll(/(?:^|[ (])conifer ([a-z][a-z-]*(?: .*|$))/gm),
  ])
  .map(([, rest]) => /^(?:'[^']*'|"[^"]*"|[^#|<>&)])*/.exec(rest)[0].trim())
  .filter((command) => !NEEDS_NO_DAEMON.test(command));

async function complaint(command) {
  const words = command.match(/(?:'[^']*'|"[^"]*"|\S)+/g).map((word) => word.replace(/(['"])(.*?)\1/g, '$2'));
  return (await runCli(words, { cwd, env: { CONIFER_HOME: cwd } })).stderr;
}

test('a command that is written wrong is told apart', async () => {
  expect(commands).toContain('computer create work');
  expect(await complaint('page work/inbox snapshot')).toMatch(USAGE_ERROR);
});

test.each([...new Set(commands)])('the docs write `conifer %s` as the CLI takes it', async (command) => {
  // That flag would send the command to another host.
  expect(command).not.toContain('--url');
  expect(await complaint(command)).not.toMatch(USAGE_ERROR);
});
