import { afterAll, beforeAll, expect, test } from 'vitest';
import { refOf } from '../page/stage.ts';
import { startDaemon } from '../support/daemon.ts';
import { startGitea } from '../support/gitea.ts';
import { overStdio } from './client.ts';

let gitea;
let daemon;
beforeAll(async () => {
  gitea = await startGitea();
  daemon = await startDaemon({ config: { network: { host_ports: [gitea.port] } } });
  await daemon.conifer.computers.create({ name: 'work' });
});
afterAll(() => Promise.all([daemon?.close(), gitea?.close()]));

const README = '# Trees\n\n- ash (tall)\n  - yew\n- cedar 🌲\n';

test('an MCP client makes a repository, edits it, files a labelled issue and downloads an archive', async () => {
  const mcp = await overStdio(daemon, 'work/forester');
  const call = (name, input) => mcp.call(name, { timeout_ms: 60_000, ...input });
  await mcp.call('write_file', { path: 'plan.txt', content: 'Dig in March.' });

  const signIn = await call('navigate', { url: gitea.url('/user/login') });
  await call('fill', { ref: refOf(signIn, 'textbox "Username'), text: gitea.user });
  await call('fill', { ref: refOf(signIn, 'textbox "Password"'), text: gitea.password, submit: true });

  const menu = await call('click', { name: 'Create…' });
  const form = await call('click', { ref: refOf(menu, 'menuitem "New Repository"') });
  await call('fill', { ref: refOf(form, '"Repository Name"'), text: 'notes' });
  await call('check', { ref: refOf(form, 'checkbox "Initialize Repository') });
  const [, labelSets] = /combobox \[ref=(\w+)\].*\n.*Select an issue label set/.exec(form.text);
  await call('click', { ref: labelSets });
  await call('click', { ref: refOf(await call('find', { role: 'option', text: 'Default (bug' }), 'option') });
  await call('click', { name: 'Create Repository' });

  await call('click', { name: 'Edit File' });
  await call('fill', { name: 'Editor content', text: README });
  await call('click', { name: 'Commit Changes', role: 'button' });
  await call('wait', { url: '/src/branch/main' });

  await call('navigate', { url: gitea.url('/ada/notes/issues') });
  await call('click', { name: 'New Issue' });
  await call('fill', { name: 'Title', text: 'Plant a yew' });
  await call('fill', { name: 'Leave a comment', text: 'See the plan.' });
  await call('upload', { name: 'Drop files or click here to upload.', paths: ['plan.txt'] });
  await call('wait', { name: 'Copy link' });
  await call('click', { name: 'Labels', role: 'combobox' });
  await call('click', { name: 'enhancement' });
  await call('click', { name: 'Create Issue' });
  await call('wait', { text: 'Plant a yew #1' });

  await call('click', { name: 'Code', role: 'link' });
  await call('click', { name: 'Code', role: 'button' });
  await call('click', { name: 'Download TAR.GZ' });
  await call('wait', { download: true });

  expect(await gitea.api('GET', '/repos/ada/notes/issues/1')).toMatchObject({
    title: 'Plant a yew',
    body: 'See the plan.',
    labels: [{ name: 'enhancement' }],
    assets: [{ name: 'plan.txt', size: 13 }],
  });
  const { shell } = daemon.conifer.computer('work').session('forester');
  expect((await shell.exec('tar -xzOf downloads/notes-main.tar.gz notes/README.md')).output).toBe(README);
});
