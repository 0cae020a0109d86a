import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { fromPyPi, sqlite } from './python.ts';
import { run } from './unpacked.ts';

/** Django's admin in French on loopback, over a shop's products. Uploads are in `media`. */
export async function startDjango({ user = 'ada', password = 'correct-Horse-battery-7' } = {}) {
  const admin = fromPyPi('django').bin('django-admin');
  const { dir, port, env, app, start } = await prepareServer('django');
  Object.assign(env, {
    PYTHONPATH: join(import.meta.dirname, 'django-site'),
    PYTHONDONTWRITEBYTECODE: '1',
    DJANGO_SETTINGS_MODULE: 'settings',
    DJANGO_SUPERUSER_PASSWORD: password,
  });
  await run([admin, 'migrate', '--run-syncdb'], { env, cwd: dir });
  await run([admin, 'createsuperuser', '--noinput', '--username', user, '--email', 'ada@example.com'], {
    env,
    cwd: dir,
  });
  await start([admin, 'runserver', '--noreload', `127.0.0.1:${port}`], '/admin/login/');
  return { ...app, user, password, media: join(dir, 'media'), sql: sqlite(join(dir, 'data.sqlite')) };
}
