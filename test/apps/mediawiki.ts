import { execFile } from 'node:child_process';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { prepareServer } from '../support/server-process.ts';
import { TOOLS } from '../support/tools.ts';

const ROOT = join(TOOLS, 'mediawiki/usr/share/mediawiki');

const SETTINGS = `
$wgCanonicalServer = getenv('WIKI_SERVER');
$wgServer = isset($_SERVER['HTTP_HOST']) ? "http://{$_SERVER['HTTP_HOST']}" : $wgCanonicalServer;
$wgArticlePath = '/index.php?title=$1';
$wgCacheDirectory = __DIR__ . '/cache';
$wgDBerrorLog = false;
$wgDebugLogGroups = [];
$wgPingback = false;
$wgUseInstantCommons = false;
$wgEnableEmail = false;
$wgVisualEditorShowBetaWelcome = false;
$wgGroupPermissions['*']['edit'] = false;
$wgExtensionDirectory = "$IP/extensions-core";
$wgExtensionAssetsPath = '/extensions-core';
wfLoadExtensions(['VisualEditor', 'Cite']);
`;

/** MediaWiki with VisualEditor on loopback, with one administrator. Sign in at /index.php?title=Special:UserLogin. */
export async function startMediaWiki({ user = 'Ada', password = 'correct-Horse-battery-7' } = {}) {
  if (!existsSync(ROOT)) throw new Error('MediaWiki is missing. Run scripts/apps --install mediawiki.');
  const { dir, port, env, app, seed, start, request } = await prepareServer('mediawiki');
  const config = join(dir, 'LocalSettings.php');
  const options = { env: { ...env, MW_CONFIG_FILE: config, WIKI_SERVER: app.hostUrl('') } };
  function maintain(script, args, input = '') {
    const done = promisify(execFile)('php', [join(ROOT, 'maintenance', script), ...args], options);
    done.child.stdin.end(input);
    return done;
  }

  await seed([statSync(ROOT).mtimeMs, SETTINGS, user, password], async () => {
    const store = ['--dbtype=sqlite', `--dbpath=${dir}`, `--confpath=${dir}`];
    const site = ['--scriptpath=', `--server=${app.hostUrl('')}`, '--skins=Vector'];
    await maintain('install.php', [...store, ...site, `--pass=${password}`, 'Wiki', user]);
    writeFileSync(config, readFileSync(config, 'utf8').replaceAll(`"${dir}"`, '__DIR__') + SETTINGS);
    await maintain('rebuildLocalisationCache.php', ['--lang=en']);
  });
  // VisualEditor calls the wiki's own REST API, so one worker would wait for itself.
  await start(
    ['php', '-d', 'opcache.enable_cli=1', '-S', `127.0.0.1:${port}`, '-t', ROOT],
    '/api.php?action=query&format=json',
    { env: { ...options.env, PHP_CLI_SERVER_WORKERS: '4' } },
  );

  /** Reads through the action API. */
  const api = (params) =>
    request('GET', `/api.php?${new URLSearchParams({ format: 'json', formatversion: '2', ...params })}`);
  return {
    ...app,
    user,
    password,
    api,
    /** A page's newest revision as `{ text, comment, user, minor }`, if it exists. */
    async read(title) {
      const wanted = { prop: 'revisions', rvprop: 'content|comment|user|flags', rvslots: 'main' };
      const { query } = await api({ action: 'query', titles: title, ...wanted });
      const [{ slots, ...revision } = {}] = query.pages[0].revisions ?? [];
      return slots && { text: slots.main.content, ...revision };
    },
    write: (title, text) => maintain('edit.php', ['--user', user, title], text),
  };
}
