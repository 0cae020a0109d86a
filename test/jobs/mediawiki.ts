import { startMediaWiki } from '../apps/mediawiki.ts';
import { button, check, click, fill, slug, words } from './calls.ts';

export async function start(front) {
  const app = await startMediaWiki();

  const holds = async (page, text) => Number((await app.read(page))?.text === text);
  const jobs = {
    'create-page': {
      path: '/index.php?title=Main_Page',
      values: (n) => ({ page: slug(n, 'Plot'), text: `${words(n, 'grows')}\n\n* one\n* ${n}` }),
      calls: ({ page, text }) => [
        ['navigate', { url: front.url(`/index.php?title=${page}&action=edit`) }],
        fill({ selector: '#wpTextbox1' }, text),
        button('Save page'),
      ],
      found: ({ page, text }) => holds(page, text),
      awkward: { page: 'Bad[title' },
    },
    'edit-visually': {
      path: '/index.php?title=Main_Page',
      values: (n) => ({ page: slug(n, 'Bed'), text: slug(n, 'Watered') }),
      prepare: ({ page }) => app.write(page, 'Dry'),
      calls: ({ page, text }) => [
        ['navigate', { url: front.url(`/index.php?title=${page}&veaction=edit&vehidebetadialog=1`) }],
        fill({ selector: '.ve-ce-documentNode[contenteditable=true]' }, text, { timeout_ms: 30_000 }),
        button('Save changes…'),
        button('Save changes'),
        ['wait', { text: 'Your edit was saved' }],
      ],
      found: ({ page, text }) => holds(page, text),
    },
    'move-page': {
      path: '/index.php?title=Main_Page',
      values: (n) => ({ page: slug(n, 'Old'), to: slug(n + 1, 'New') }),
      prepare: ({ page }) => app.write(page, `Was ${page}`),
      calls: ({ page, to }) => [
        ['navigate', { url: front.url(`/index.php?title=Special:MovePage/${page}`) }],
        fill({ selector: '[name=wpNewTitleMain]' }, to),
        button('Move page'),
      ],
      found: ({ page, to }) => holds(to, `Was ${page}`),
      awkward: { to: 'Main Page' },
    },
    'minor-edit': {
      path: '/index.php?title=Special:SpecialPages',
      values: (n) => ({ page: slug(n, 'Row'), text: words(n, 'pruned'), summary: words(n + 2, 'typo') }),
      prepare: ({ page }) => app.write(page, 'Wild'),
      calls: ({ page, text, summary }) => [
        ['navigate', { url: front.url(`/index.php?title=${page}`) }],
        click({ selector: '#ca-edit a' }),
        fill({ selector: '#wpTextbox1' }, text),
        fill('Summary', summary),
        check('This is a minor edit'),
        button('Save changes'),
      ],
      found: async ({ page, text, summary }) => {
        const revision = await app.read(page);
        return Number(revision.text === text && revision.comment === summary && revision.minor);
      },
      awkward: { text: 'Signed ~~~' },
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/index.php?title=Special:UserLogin') }],
    fill('Username', app.user),
    fill('Password', app.password, { submit: true }),
  ];
  return { app, signIn, jobs };
}
