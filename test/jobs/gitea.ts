import { startGitea } from '../support/gitea.ts';
import { button, check, click, count, fill, link, slug, words } from './calls.ts';
import { batchJobs } from './gitea-batches.ts';

const REPO = '/repos/ada/garden';

export async function start(front) {
  const app = await startGitea({ rootUrl: front.url() });
  const { api } = app;
  await api('POST', '/user/repos', { name: 'garden', auto_init: true });
  const issues = (query = '') => api('GET', `${REPO}/issues?state=all&limit=50&${query}`);
  const numbers = new Map();
  const makeIssue = async ({ issue: title }) =>
    numbers.set(title, (await api('POST', `${REPO}/issues`, { title })).number);
  const issueOf = ({ issue }, part = '') => api('GET', `${REPO}/issues/${numbers.get(issue)}${part}`);
  const jobs = {
    ...(await batchJobs(app)),
    'open-issue': {
      path: '/ada/garden/issues/new',
      values: (n) => ({ title: words(n, 'leaks'), body: `${words(n, 'first')}\nSecond line ${n}` }),
      calls: ({ title, body }) => [
        fill('Title', title),
        fill({ selector: 'textarea[name=content]' }, body),
        button('Create Issue'),
      ],
      found: async ({ title, body }) =>
        count(await issues(), (each) => each.title === title && each.body.replaceAll('\r', '') === body),
      awkward: { title: 'x'.repeat(300) },
    },
    'add-label': {
      path: '/ada/garden/labels',
      values: (n) => ({ name: words(n, 'label'), colour: `#3366${10 + n}` }),
      calls: ({ name, colour }) => [
        button('New Label'),
        fill('Name', name),
        fill({ selector: '.modal [name=color]' }, colour),
        button('Save'),
      ],
      found: async ({ name, colour }) =>
        count(
          await api('GET', `${REPO}/labels?limit=50`),
          (each) => each.name === name && `#${each.color}` === colour,
        ),
      awkward: { colour: 'green' },
    },
    'add-repository': {
      path: '/repo/create',
      values: (n) => ({ name: slug(n, 'plot'), about: words(n, 'notes') }),
      calls: ({ name, about }) => [
        fill('Repository Name', name),
        fill('Description', about),
        check('Make repository private'),
        button('Create Repository'),
      ],
      found: async ({ name, about }) =>
        count(
          await api('GET', '/user/repos?limit=50'),
          (each) => each.name === name && each.description === about && each.private,
        ),
      awkward: { name: 'bad name!' },
    },
    'add-milestone': {
      path: '/ada/garden/milestones/new',
      values: (n) => ({ title: words(n, 'season'), due: `2031-0${1 + (n % 9)}-1${n % 10}` }),
      calls: ({ title, due }) => [
        fill('Title', title),
        fill({ selector: '[name=deadline]' }, due),
        button('Create Milestone'),
      ],
      found: async ({ title, due }) =>
        count(
          await api('GET', `${REPO}/milestones?limit=50`),
          (each) => each.title === title && each.due_on?.startsWith(due),
        ),
      awkward: { title: 'x'.repeat(300) },
    },
    comment: {
      path: '/ada/garden/issues',
      values: (n) => ({ issue: words(n, 'question'), text: words(n + 3, 'answer') }),
      prepare: makeIssue,
      calls: ({ issue, text }) => [
        link(issue),
        fill({ selector: '#comment-form textarea' }, text),
        button('Comment'),
      ],
      found: async (values) => count(await issueOf(values, '/comments'), ({ body }) => body === values.text),
    },
    'close-issue': {
      path: '/ada/garden/issues',
      values: (n) => ({ issue: words(n, 'chore') }),
      prepare: makeIssue,
      calls: ({ issue }) => [link(issue), button('Close Issue')],
      found: async (values) => Number((await issueOf(values)).state === 'closed'),
    },
    'add-file': {
      path: '/ada/garden/_new/main/',
      values: (n) => ({ file: `${slug(n, 'list')}.txt`, text: `${words(n, 'row')}\n  (indented) {\n}` }),
      calls: ({ file, text }) => [
        fill({ selector: '#file-name' }, file),
        fill({ selector: '.monaco-editor, .cm-editor' }, text),
        button('Commit Changes'),
      ],
      found: ({ file, text }) =>
        api('GET', `${REPO}/contents/${file}`).then(
          ({ content }) => Number(Buffer.from(content, 'base64').toString() === text),
          () => 0,
        ),
      awkward: { file: 'README.md' },
    },
    'add-organization': {
      path: '/org/create',
      values: (n) => ({ name: slug(n, 'grove') }),
      calls: ({ name }) => [
        fill('Organization Name', name),
        click({ role: 'radio', name: 'Private (Visible only to organization members)' }),
        button('Create Organization'),
      ],
      found: async ({ name }) =>
        count(
          await api('GET', '/admin/orgs?limit=50'),
          (each) => each.username === name && each.visibility === 'private',
        ),
      awkward: { name: 'ada' },
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/user/login') }],
    fill({ selector: '#user_name' }, app.user),
    fill('Password', app.password, { submit: true }),
  ];
  return { app, signIn, jobs };
}
