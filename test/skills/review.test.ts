import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { completed, folderOf, skillMd, useStage } from './stage.ts';

const stage = useStage();
const call = (method, path, options = {}) => stage.daemon.request(method, `/computers/work${path}`, options);
const press = (name) => `steps:\n  - action: click\n    target: { role: button, name: ${name} }\n`;

test("a draft runs only as an operator's trial, until it is activated", async () => {
  const page = stage.page(
    `<button onclick="did('one')">One</button><button onclick="did('two')">Two</button>`,
  );
  const session = await stage.session();
  const own = await session.createToken();
  await session.page.navigate(page.url);
  const { skills } = stage.computer;
  const run = (json, token = own) =>
    call('POST', `/v1/sessions/${session.name}/skills/press/run`, { json, token });
  await skills.import(folderOf('press', press('One')));

  expect(await session.skills.list()).toEqual([]);
  expect((await run({})).json.type).toBe('/errors/skill-not-active');
  expect((await run({ version: 1 }, stage.daemon.key)).json.type).toBe('/errors/skill-not-active');
  expect((await run({ trial: true })).status).toBe(403);
  expect((await call('GET', `/v1/sessions/${session.name}/skills/press`, { token: own })).status).toBe(409);
  for (const [method, path] of [
    ['GET', '/v1/skills/drafts'],
    ['POST', '/v1/skills/press/deactivate'],
  ])
    expect((await call(method, path, { token: own })).status).toBe(403);
  completed((await run({ trial: true }, stage.daemon.key)).json);

  expect((await call('POST', '/v1/skills/press/activate', { json: { version: '1' } })).json.active).toBe(1);
  await skills.import(folderOf('press', press('Two')));
  expect((await run({ params: {} })).json).toMatchObject({ status: 'completed', version: 1 });
  await skills.activate('press', 2);
  completed((await run({})).json);
  expect(page.done).toEqual(['one', 'one', 'two']);

  expect((await call('POST', '/v1/skills/press/deactivate', { json: {} })).json.active).toBeNull();
  expect((await run({})).status).toBe(409);
});

test('versions never change, can be compared, and keep their numbers after a deletion', async () => {
  const { skills } = stage.computer;
  const states = async () =>
    (await skills.versions('counted')).map(({ version, status }) => `${version} ${status}`);
  for (const name of ['One', 'Two', 'Three']) await skills.import(folderOf('counted', press(name)));
  await skills.activate('counted', 1);
  await skills.activate('counted', 2);
  expect(await states()).toEqual(['1 inactive', '2 active', '3 pending']);
  expect((await skills.drafts()).find(({ name }) => name === 'counted')).toMatchObject({
    version: 3,
    body: skillMd('counted'),
  });
  expect((await skills.get('counted', 1)).steps_yaml).toBe(press('One'));

  const { from, to, diff } = await skills.diff('counted');
  expect([from, to]).toEqual([2, 3]);
  expect(diff).toContain(
    '-    target: { role: button, name: Two }\n+    target: { role: button, name: Three }',
  );
  expect(diff).not.toContain('SKILL.md');

  for (const version of [2, 3]) await skills.delete('counted', version);
  await skills.import(folderOf('counted', press('Four')));
  expect(await states()).toEqual(['1 inactive', '4 pending']);
  expect((await skills.list()).map(({ name }) => name)).not.toContain('counted');
  await expect(skills.activate('counted', 2)).rejects.toMatchObject({ slug: 'skill-not-found' });
  expect((await call('GET', '/v1/skills/counted/versions/..%2F1')).status).toBe(400);
});

test('a shell reads active skills, sees no draft, and changes nothing', async () => {
  const { shell } = await stage.session({ browser: false });
  const { skills } = stage.computer;
  const folder = folderOf('shelved');
  folder.files.push({ path: 'scripts/greet.sh', content: '#!/bin/sh\necho hello\n', executable: true });
  await skills.import(folder);
  expect((await shell.exec('ls /skills/shelved')).exit_code).not.toBe(0);

  await skills.activate('shelved', 1);
  expect((await shell.exec('cat /skills/shelved/SKILL.md; /skills/shelved/scripts/greet.sh')).output).toBe(
    `${skillMd('shelved')}hello\n`,
  );
  for (const command of [
    'echo x >> /skills/shelved/SKILL.md',
    'rm -rf /skills/shelved',
    'mkdir /skills/mine',
  ])
    expect((await shell.exec(command)).output).toMatch(/Read-only file system|Permission denied/);

  await skills.deactivate('shelved');
  expect((await shell.exec('ls /skills/shelved')).exit_code).not.toBe(0);
});

describe('a hand-edited folder', () => {
  const head =
    'params:\n  title: { type: string }\nsecrets:\n  pin: {}\nsteps:\n  - action: open\n    url: https://example.com/\n';

  test.each([
    ['  - action: clik\n    target: { name: A }', 8, "Write one of 'open'"],
    ['  - action: type\n    value:\u00a0A', 9, 'no-break space'],
    ['  - action: back\n---\nsteps: []', 9, 'second document'],
    ['  - action: back\n```', 9, 'lines of ```'],
    ['  - action: back\r  - action: click\r    target: {}', 10, 'Say which element'],
    ['  - action: click\n    target:\n      nmae: A\n      role: link', 10, '"nmae" is not a key'],
    ['  - action: fill\n    target: { name: A }', 8, '"value" is missing'],
    ['  - action: fill\n    target: { name: A }\n    value: {{title}}', 10, 'Put quotes round'],
    ['  - action: fill\n    target: { name: A }\n    value: "{{titel}}"', 10, '{{titel}} is not a parameter'],
    ['  - action: fill\n    target: { name: A }\n    value: "{{title}"', 10, 'Write a placeholder'],
    ['  - action: open\n    url: https://example.com/?pin={{pin}}', 9, 'can only be entered'],
    ['  - action: open\n    url: file:///etc/passwd', 9, 'begins with http'],
    ['  - action: click\n\ttarget: { name: A }', 9, 'Tabs'],
    ['  - action: click\n    action: hover', 9, 'unique'],
    ['  - action: click\n    target: {}', 9, 'Say which element'],
    ['  - action: back\n    each: title', 9, 'not a parameter of the type list'],
    ['  - action: click\n    target: { date: 25.4.2031 }', 9, 'Write a date like'],
  ])('names the line of the mistake in %j', async (step, line, message) => {
    const { status, json } = await call('POST', '/v1/skills', {
      json: folderOf('edited', `${head}${step}\n`),
    });
    expect({ status, ...json }).toMatchObject({
      status: 422,
      type: '/errors/invalid-skill',
      file: 'steps.yaml',
      line,
    });
    expect(json.detail).toContain(`steps.yaml:${line}: `);
    expect(json.detail).toContain(message);
  });

  test.each([
    ['# Only prose\n', 'SKILL.md:1: It must begin with front matter'],
    ['---\ndescription: D\nname: Bad Name\n---\n', 'SKILL.md:3: name: A skill name is'],
    ['---\nname: fine\n---\n', 'SKILL.md:2: "description" is missing'],
  ])('names the mistake in the SKILL.md %j', async (content, message) => {
    await expect(stage.computer.skills.import({ files: [{ path: 'SKILL.md', content }] })).rejects.toThrow(
      message,
    );
  });

  test.each(['../up', '/etc/cron', 'a//b', 'SKILL.md/inner'])('may not hold the path %s', async (path) => {
    const { files } = folderOf('edited');
    await expect(
      stage.computer.skills.import({ files: [...files, { path, content: '' }] }),
    ).rejects.toMatchObject({ slug: 'invalid-filename' });
    await expect(stage.computer.skills.versions('edited')).rejects.toMatchObject({ slug: 'skill-not-found' });
  });

  test('reads the same as Windows saves it, and keeps codes and prices as they are written', async () => {
    const steps = ['007', '1.50', 'no', '12']
      .map((value) => `  - { action: type, value: ${value} }\n`)
      .join('');
    const windows = ({ path, content }) => ({
      path: path.toLowerCase().replace('yaml', 'yml'),
      content: `\uFEFF${content.replaceAll('\n', '\r\n')}`,
    });
    const draft = await stage.computer.skills.import({
      files: folderOf('windows', `steps:\n${steps}`).files.map(windows),
    });
    expect(draft.description).toBe('Does a thing.');
    expect(draft.steps.map(({ summary }) => summary)).toEqual([
      'Type "007"',
      'Type "1.50"',
      'Type "no"',
      'Type "12"',
    ]);
  });
});

test('a draft that holds a secret is refused, without being quoted', async () => {
  const session = await stage.session({ browser: false });
  const register = (json) =>
    call('POST', `/v1/sessions/${session.name}/skills`, { json: { name: 'leaky', reason: 'test', ...json } });
  const prose = (text) => ({ skill_md: `${skillMd('leaky')}${text}\n` });
  const leaks = [
    ['SKILL.md:7', stage.daemon.key, prose(`Use ${stage.daemon.key}`)],
    ['SKILL.md:7', 'hunter2', prose('Open https://ada:hunter2@example.com/')],
    ['SKILL.md:7', 'hunter22x', prose('password: hunter22x')],
    [
      'steps.yaml:4',
      'swordfish',
      {
        ...prose(''),
        steps_yaml: 'steps:\n  - action: fill\n    target: { label: Password }\n    value: swordfish\n',
      },
    ],
  ];
  for (const [place, secret, json] of leaks) {
    const { status, json: problem, text } = await register(json);
    expect([status, problem.type]).toEqual([422, '/errors/secret-in-skill']);
    expect(problem.detail).toContain(place);
    expect(text).not.toContain(secret);
  }
  const { json: draft } = await register({
    ...prose('The password: ask its owner.'),
    origin: 'byoa',
    tainted: true,
  });
  expect(draft).toMatchObject({
    version: 1,
    status: 'pending',
    origin: 'byoa',
    tainted: true,
    runnable: false,
  });
});

test('the command line records, exports, imports an edit, and runs it', async () => {
  const page = stage.page(
    `<input aria-label="Name"><button onclick="did(this.previousSibling.value)">Greet</button>`,
  );
  const session = await stage.session();
  const dir = mkdtempSync(join(tmpdir(), 'conifer-skill-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const skill = (...args) => stage.daemon.cli(['skill', ...args], { cwd: dir });
  const reference = `work/${session.name}`;

  await skill('record', reference);
  await session.page.navigate(page.url);
  await session.page.fill({ name: 'Name' }, 'Ada L');
  await session.page.click({ name: 'Greet' });
  expect((await skill('finish', reference, 'greet', 'name=Ada L')).stdout).toContain(
    '2. Fill the textbox labelled "Name" with "{{name}}"',
  );

  await skill('export', 'work', 'greet');
  const steps = join(dir, 'greet/steps.yaml');
  const image = Buffer.from([0x89, 0xff, 0, 1]);
  writeFileSync(steps, readFileSync(steps, 'utf8').replace('{{name}}', 'Dr {{name}}'));
  mkdirSync(join(dir, 'greet/assets'));
  writeFileSync(join(dir, 'greet/assets/mark.png'), image, { mode: 0o755 });
  expect((await skill('import', 'work', 'greet')).stdout).toContain('conifer skill activate work greet 2');
  await skill('activate', 'work', 'greet', '2');
  await skill('export', 'work', 'greet', '-o', 'again');
  expect(readFileSync(join(dir, 'again/assets/mark.png'))).toEqual(image);
  expect(statSync(join(dir, 'again/assets/mark.png')).mode & 0o100).toBe(0o100);

  expect((await skill('run', reference, 'greet', 'name=Bo=B')).code).toBe(0);
  expect(page.done).toEqual(['Ada L', 'Dr Bo=B']);
  page.html = '<p>Closed';
  const stopped = await skill(
    'run',
    reference,
    'greet',
    'name=Bo',
    '--timeout',
    '1',
    '--screenshot',
    'stop.png',
  );
  expect(stopped).toMatchObject({ code: 1, stderr: expect.stringContaining('Stopped at step 2 of 3') });
  expect(readFileSync(join(dir, 'stop.png'), 'latin1')).toContain('PNG');
});

test('refining says that it needs a model', async () => {
  const session = await stage.session({ browser: false });
  await stage.computer.skills.import(folderOf('plain'));
  await expect(
    session.skills.refine({ name: 'plain', version: 1, guidance: 'Shorter' }),
  ).rejects.toMatchObject({ status: 501 });
});

describe('review at the command line', () => {
  const skill = (...args) => stage.daemon.cli(['skill', ...args]);
  const steps = `format: 3
params: { tree: { example: Cedar }, note: { optional: true } }
steps:
  - { action: fill, target: { label: Note }, value: '{{note}}' }
  - action: repeat
    times: '2'
    steps:
      - { action: hover, target: { name: One } }
      - { action: click, target: { name: '{{tree}}', row: Cedar }, commit: true }
  - { action: hover, target: { name: Two } }
requests: { reads: [POST /search] }`;

  test('shows what a dry run would send, and the steps in a loop by the numbers that edits take', async () => {
    await stage.computer.skills.import(folderOf('looped', steps));
    const { stdout } = await skill('show', 'work', 'looped');
    expect(stdout).toContain('note (string, optional)');
    expect(stdout).toMatch(/ 2\.2\. Click .* \[commits\].*\n +It still holds the example's "Cedar"/);
    expect(stdout).toContain('a dry run may send them too: POST /search');

    await skill('edit', 'work', 'looped', '1', '--drop', '2.1', '--drop', '3');
    const { outline } = await stage.computer.skills.get('looped', 2);
    expect(outline.map(({ keys }) => keys.action)).toEqual(['fill', 'repeat', 'click']);
  });

  test.each([
    ['edit work looped 1 --edits {op:drop}', 'Give JSON'],
    ['edit work looped 1 --drop 0', 'such as 3 or 3.1'],
    ['point work/any value 10', 'Say where it is'],
    ['run work/any looped tree=Ash tree=Elm', 'tree is given twice'],
  ])('refuses `%s`', async (command, message) => {
    expect(await skill(...command.split(' '))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  });
});
