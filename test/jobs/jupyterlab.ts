import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startJupyterLab } from '../apps/jupyterlab.ts';
import { button, click, fill, press, slug, words } from './calls.ts';

export async function start(front) {
  const app = await startJupyterLab();
  const at = (name) => join(app.files, name);
  const path = '/lab?reset';
  const listed = (name, more) =>
    click({ name, within: 'File Browser Section' }, { timeout_ms: 30_000, ...more });
  const rename = (name) => fill({ selector: '.jp-DirListing-editor' }, name, { submit: true });
  const make = ({ file }) => writeFileSync(at(file), 'old');
  const jobs = {
    'rename-file': {
      path,
      values: (n) => ({ file: `${slug(n, 'draft')}.txt`, to: `${slug(n + 1, 'final')}.txt` }),
      prepare: make,
      calls: ({ file, to }) => [listed(file, { button: 'right' }), click('Rename'), rename(to)],
      found: ({ file, to }) => Number(existsSync(at(to)) && !existsSync(at(file))),
      awkward: { to: 'a:b/c.txt' },
    },
    'delete-file': {
      path,
      values: (n) => ({ file: `${slug(n, 'junk')}.txt` }),
      prepare: make,
      calls: ({ file }) => [
        listed(file, { button: 'right' }),
        click('Move to Trash'),
        button('Move to Trash'),
      ],
      found: ({ file }) => Number(!existsSync(at(file))),
    },
    'edit-file': {
      path,
      values: (n) => ({
        file: `${slug(n, 'code')}.py`,
        text: `def grow():\n    return '${words(n, 'x').replace(/\W/g, '')}'`,
      }),
      prepare: make,
      calls: ({ file, text }) => [
        listed(file, { count: 2 }),
        fill({ selector: '.jp-FileEditor .cm-content' }, text),
        press('Control+s'),
      ],
      found: ({ file, text }) => Number(readFileSync(at(file), 'utf8') === text),
    },
    'add-folder': {
      path,
      values: (n) => ({ folder: slug(n, 'bed') }),
      calls: ({ folder }) => [button('New Folder', { timeout_ms: 30_000 }), rename(folder)],
      found: ({ folder }) => Number(existsSync(at(folder))),
      awkward: { folder: 'a:b/c' },
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/login?next=/api') }],
    fill({ selector: '#password_input' }, app.password, { submit: true }),
  ];
  return { app, signIn, jobs };
}
