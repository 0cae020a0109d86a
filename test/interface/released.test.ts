import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { breakingChanges } from './compare.ts';

const RELEASES = 'test/interface/releases';
const LATEST = '40144c9.jsonl';
const parse = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const release = (file) => parse(readFileSync(`${RELEASES}/${file}`, 'utf8'));

let current;
beforeAll(() => {
  const args = ['--import', 'tsx', 'test/interface/describe.ts', '.'];
  current = parse(execFileSync(process.execPath, args, { encoding: 'utf8', maxBuffer: 2 ** 26 }));
});

test.each(readdirSync(RELEASES))('a program written against %s still works', (file) => {
  expect(breakingChanges(release(file), current)).toEqual([]);
});

test("a release's record has the exports that its docs show, and no others", () => {
  const { offers } = release(LATEST).find(({ name }) => name === 'exports of conifer');
  expect(offers).toEqual(expect.arrayContaining(['the value connect', 'ConiferError', 'startRelay']));
  expect(offers).not.toContain('RecordedAction');
});

test.each(['dist/sdk.js', 'dist/web/sdk.js', 'dist/cli.cjs'])(
  '%s has the routes without their schemas',
  (file) => {
    const bundle = readFileSync(file, 'utf8');
    expect(bundle).toContain('/sessions/:session/exec');
    expect(bundle).not.toMatch(/ZodError|["']zod["']/);
  },
);

const CREATE = 'route POST /computers';
const PAGE = 'route POST /computers/{computer}/v1/sessions/{session}/page';
const info = (part) => part.reply.properties.computer;

/** What is reported when `change` is made to one part of the latest release. */
function changesAfter(name, change) {
  const changed = release(LATEST);
  change(changed.find((part) => part.name === name));
  return breakingChanges(release(LATEST), changed).map((line) => line.replace(`${name}: `, ''));
}

const remove = (part) => Object.assign(part, { name: 'another' });

test.each([
  ['is gone', CREATE, remove],
  ['is gone', 'error session-not-found', remove],
  ['is gone', 'sdk session.shell.exec', remove],
  ['is gone', 'command conifer computer create', remove],
  ['is gone', 'tool navigate', remove],
  ['needs was pk, and is ct', CREATE, (part) => Object.assign(part.same, { needs: 'ct' })],
  ['body.name is gone', CREATE, (part) => delete part.inputs.body.properties.name],
  ['body.name is newly required', CREATE, (part) => Object.assign(part.inputs.body, { required: ['name'] })],
  [
    'body.idle_timeout_seconds has a narrower maximum',
    CREATE,
    (part) => part.inputs.body.properties.idle_timeout_seconds.maximum--,
  ],
  ['body is no longer action=navigate', PAGE, (part) => part.inputs.body.oneOf.shift()],
  ['reply.computer.state is gone', CREATE, (part) => delete info(part).properties.state],
  ['reply.computer.id may now be absent', CREATE, (part) => info(part).required.shift()],
  [
    'reply.computer.id may now be null',
    CREATE,
    (part) => Object.assign(info(part).properties.id, { type: ['string', 'null'] }),
  ],
  ['argument 2 is newly required', 'sdk session.shell.exec', (part) => part.requires.push('argument 2')],
  ['--ephemeral is gone', 'command conifer computer create', (part) => part.offers.shift()],
  [
    'keys.browser.proxy is gone',
    'config',
    (part) => delete part.inputs.keys.properties.browser.properties.proxy,
  ],
])('a break is found: %s (%s)', (expected, name, change) => {
  expect(changesAfter(name, change)).toEqual([expected]);
});

test('new optional inputs and new reply fields and values are no break', () => {
  const add = (part) => {
    part.inputs.body.properties.colour = { type: 'string' };
    info(part).properties.colour = { type: 'string' };
    info(part).required.push('colour');
    info(part).properties.state.enum.push('sleeping');
  };
  expect(changesAfter(CREATE, add)).toEqual([]);
});
