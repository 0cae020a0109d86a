// The applications of the whole jobs. Conifer's speed was not tuned on Redmine or Django.
import { startDjango } from '../../test/apps/django.ts';
import { startDokuWiki } from '../../test/apps/dokuwiki.ts';
import { startMediaWiki } from '../../test/apps/mediawiki.ts';
import { startRedmine } from '../../test/apps/redmine.ts';
import { startGitea } from '../../test/support/gitea.ts';
import { startWidgets } from '../../test/widgets/index.ts';

/** With a text it is a fill, and otherwise a click. `name` is a pattern, and only the floor knows `css`. */
export type Step = [role: string, name: string, css: string, text?: string];

export interface Job {
  path: string;
  steps: Step[];
  confirmation: string;
}

export interface Application {
  name: string;
  app: { port: number; close(): unknown };
  signIn?: Job;
  job(word: string): Job;
  /** By the application's own data. */
  holds(word: string): Promise<boolean> | boolean;
}

async function gitea(rootUrl: string): Promise<Application> {
  const app = await startGitea({ rootUrl });
  await app.api('POST', '/user/repos', { name: 'notes', auto_init: true });
  const issues = () => app.api('GET', '/repos/ada/notes/issues?limit=1');
  return {
    name: 'Gitea, opening an issue',
    app,
    signIn: {
      path: '/user/login',
      steps: [
        ['textbox', 'Username', '#user_name', app.user],
        ['textbox', 'Password', '#password', app.password],
        ['button', 'Sign In', 'form button.primary'],
      ],
      confirmation: 'Repositories',
    },
    job: (word) => ({
      path: '/ada/notes/issues',
      steps: [
        ['link', 'New Issue', '.issue-list-new'],
        ['textbox', 'Title', '#issue_title', word],
        ['textbox', 'Leave a comment', '#new-issue textarea', 'It drips by the shed.'],
        ['button', 'Create Issue', '#new-issue button.primary'],
      ],
      confirmation: 'Close Issue',
    }),
    holds: async (word) => (await issues())[0].title === word,
  };
}

async function mediaWiki(): Promise<Application> {
  const app = await startMediaWiki();
  await app.write('Garden', 'Wild');
  return {
    name: 'MediaWiki, editing a page',
    app,
    signIn: {
      path: '/index.php?title=Special:UserLogin',
      steps: [
        ['textbox', 'Username', '#wpName1', app.user],
        ['textbox', 'Password', '#wpPassword1', app.password],
        ['button', 'Log in', '#wpLoginAttempt'],
      ],
      confirmation: 'Main Page',
    },
    job: (word) => ({
      path: '/index.php?title=Garden',
      steps: [
        ['link', 'Edit source', '#ca-edit a'],
        ['textbox', 'Wikitext source editor', '#wpTextbox1', word],
        ['textbox', 'Summary', '#wpSummary', 'Pruned'],
        ['button', 'Save changes', '#wpSave'],
      ],
      confirmation: word,
    }),
    holds: async (word) => (await app.read('Garden')).text === word,
  };
}

async function antDesign(): Promise<Application> {
  const app = await startWidgets();
  return {
    name: 'Ant Design, adding an invoice',
    app,
    job: (word) => ({
      path: '/widgets/antd',
      steps: [
        ['button', 'New invoice', '.ant-btn-primary'],
        ['textbox', 'Number', '#invoice_number', word],
        ['spinbutton', 'Amount', '#invoice_amount', '250'],
        ['textbox', 'Notes', '#invoice_notes', 'By post.'],
        ['button', 'Create', '[role=dialog] .ant-btn-primary'],
      ],
      confirmation: 'Invoice created',
    }),
    holds: (word) => app.data.invoices.some(({ number, amount }) => number === word && amount === 250),
  };
}

async function redmine(): Promise<Application> {
  const app = await startRedmine();
  await app.api('POST', '/projects.json', { project: { name: '庭園', identifier: 'garden' } });
  return {
    name: 'Redmine, opening an issue',
    app,
    signIn: {
      path: '/login',
      steps: [
        ['textbox', 'Login', '#username', app.user],
        ['textbox', 'Password', '#password', app.password],
        ['button', 'Login', '#login-submit'],
      ],
      confirmation: 'ログイン中',
    },
    job: (word) => ({
      path: '/projects/garden/issues',
      steps: [
        ['link', '新しいチケット', '.contextual a.new-issue'],
        ['textbox', '題名', '#issue_subject', word],
        ['textbox', '説明', '#issue_description', 'It drips by the shed.'],
        ['button', '作成"', '#issue-form [name=commit]'],
      ],
      confirmation: 'が作成されました',
    }),
    holds: async (word) => (await app.api('GET', '/issues.json?limit=1')).issues[0].subject === word,
  };
}

async function dokuWiki(): Promise<Application> {
  const app = await startDokuWiki();
  await app.write({ lale: 'Henüz not yok.' });
  return {
    name: 'DokuWiki, editing a page',
    app,
    signIn: {
      path: '/doku.php?do=login',
      steps: [
        ['textbox', 'Kullanıcı ismi', '[name=u]', app.user],
        ['textbox', 'Parola', '[name=p]', app.password],
        ['button', 'Giriş yap', '#dw__login button'],
      ],
      confirmation: 'Çıkış yap',
    },
    job: (word) => ({
      path: '/doku.php?id=lale',
      steps: [
        ['link', 'Sayfayı düzenle', '#dokuwiki__pagetools a[accesskey=e]'],
        ['textbox', 'Özeti düzenle', '#edit__summary', word],
        ['textbox', '', '#wiki__text', word],
        ['button', 'Kaydet', '#edbtn__save'],
      ],
      confirmation: word,
    }),
    holds: (word) => app.pages().some(({ text, summary }) => text === word && summary === word),
  };
}

async function django(): Promise<Application> {
  const app = await startDjango();
  return {
    name: "Django's admin, adding a group",
    app,
    signIn: {
      path: '/admin/',
      steps: [
        ['textbox', 'Nom d', '#id_username', app.user],
        ['textbox', 'Mot de passe', '#id_password', app.password],
        ['button', 'Connexion', '[type=submit]'],
      ],
      confirmation: 'Produits',
    },
    job: (word) => ({
      path: '/admin/auth/group/',
      steps: [
        ['link', '(Ajouter groupe|AJOUTER GROUPE)', '.object-tools .addlink'],
        ['textbox', 'Nom', '#id_name', word],
        ['button', '(Enregistrer|ENREGISTRER)"', '[name=_save]'],
      ],
      confirmation: 'avec succès',
    }),
    holds: async (word) => JSON.stringify(await app.sql('SELECT name FROM auth_group')).includes(`"${word}"`),
  };
}

export const APPLICATIONS = {
  gitea,
  mediawiki: mediaWiki,
  antd: antDesign,
  dokuwiki: dokuWiki,
  redmine,
  django,
};
