import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { prepareServer } from '../support/server-process.ts';
import { run, unpacked } from './unpacked.ts';

const HOME = '/usr/share/wordpress';
const PHP = 'php -d extension=mysqlnd -d extension=mysqli -d opcache.enable_cli=1 -d sendmail_path=true';
const MARIADB =
  '--no-defaults --datadir="$PWD/data" --innodb-log-file-size=4M --innodb-flush-log-at-trx-commit=0';

/** WordPress in Spanish on loopback, over a MariaDB that has only a socket. It makes no request of its own. */
export async function startWordPress({ user = 'ada', password = 'correct-Horse-battery-7' } = {}) {
  const { dir, port, env, app, seed, start } = await prepareServer('wordpress');
  const { root, version, inside, put } = unpacked('wordpress', dir);
  const content = join(dir, 'wp-content');
  await seed([version], async () => {
    await run(inside('sh', '-c', `mariadb-install-db ${MARIADB} --skip-test-db`), { env, cwd: dir });
    mkdirSync(join(dir, 'data/wordpress'));
    for (const part of ['themes', 'languages/es_ES.mo', 'languages/admin-es_ES.mo'])
      cpSync(join(root, HOME, 'wp-content', part), join(content, part), { recursive: true });
  });
  const settings = {
    DB_HOST: `localhost:${dir}/socket`,
    DB_PASSWORD: '',
    DB_CHARSET: 'utf8mb4',
    WP_CONTENT_DIR: content,
    WP_HTTP_BLOCK_EXTERNAL: true,
    DISABLE_WP_CRON: true,
  };
  const lines = Object.entries(settings).map(([key, value]) => `define('${key}', ${JSON.stringify(value)});`);
  const address = ['WP_HOME', 'WP_SITEURL'].map(
    (key) => `define('${key}', 'http://' . $_SERVER['HTTP_HOST']);`,
  );
  put('etc/wordpress/config-default.php', `<?php\n${[...lines, ...address].join('\n')}\n`);
  const script = `mariadbd ${MARIADB} --user=root --socket="$PWD/socket" --skip-networking --skip-grant-tables &
    exec ${PHP} -S 127.0.0.1:${port} -t ${HOME}`;
  await start(inside('sh', '-c', script), '/wp-admin/install.php', { env: { PHP_CLI_SERVER_WORKERS: '3' } });

  /** Runs PHP inside WordPress, and gives what it returns. */
  async function php(code, first = '') {
    const program = `$_SERVER['HTTP_HOST'] = '127.0.0.1:${port}'; ${first} require '${HOME}/wp-load.php';
      echo json_encode((function () { ${code} })());`;
    return JSON.parse((await run(inside(...PHP.split(' '), '-r', program), { env })).stdout);
  }
  await php(
    `require ABSPATH . 'wp-admin/includes/upgrade.php';
    wp_install('Jardín', '${user}', 'ada@example.com', false, '', '${password}', 'es_ES');
    update_option('show_avatars', 0); update_option('permalink_structure', ''); update_option('default_pingback_flag', 0);`,
    "define('WP_INSTALLING', true);",
  );
  return { ...app, user, password, php };
}
