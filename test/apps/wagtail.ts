import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { fromPyPi, sqlite } from './python.ts';
import { run } from './unpacked.ts';

const SETTINGS = `
LANGUAGE_CODE = "nl"
WAGTAILADMIN_PERMITTED_LANGUAGES = [("nl", "Nederlands")]
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
`;

const ARTICLE = `
from wagtail.fields import RichTextField


class Artikel(Page):
    datum = models.DateField()
    prijs = models.DecimalField(max_digits=8, decimal_places=2)
    uitgelicht = models.BooleanField(default=False)
    tekst = RichTextField(blank=True)
    content_panels = Page.content_panels + ["datum", "prijs", "uitgelicht", "tekst"]
`;

/** Wagtail's own starting project in Dutch on loopback, with one more type of page. */
export async function startWagtail({ user = 'ada', password = 'correct-Horse-battery-7' } = {}) {
  const { bin, version } = fromPyPi('wagtail');
  const { dir, port, env, app, seed, start } = await prepareServer('wagtail');
  const options = { cwd: dir, env: { ...env, DJANGO_SUPERUSER_PASSWORD: password } };
  const manage = (...args) => run([bin('python'), 'manage.py', ...args], options);
  await seed([version, SETTINGS, ARTICLE, user, password], async () => {
    await run([bin('wagtail'), 'start', 'tuin', '.'], options);
    appendFileSync(join(dir, 'tuin/settings/base.py'), SETTINGS);
    appendFileSync(join(dir, 'home/models.py'), ARTICLE);
    writeFileSync(
      join(dir, 'home/templates/home/artikel.html'),
      '<h1>{{ page.title }}</h1>{{ page.tekst|safe }}',
    );
    await manage('makemigrations');
    await manage('migrate');
    await manage('createsuperuser', '--noinput', '--username', user, '--email', 'ada@example.com');
  });
  await start([bin('python'), 'manage.py', 'runserver', '--noreload', `127.0.0.1:${port}`], '/admin/login/');
  const python = (code) => manage('shell', '-c', code);
  return { ...app, user, password, python, media: join(dir, 'media'), sql: sqlite(join(dir, 'db.sqlite3')) };
}
