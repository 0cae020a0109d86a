import { readFile, stat } from 'node:fs/promises';
import { contentType } from 'mime-types';
import { ConiferError } from '../../contract/errors.ts';
import { webPageRoutes } from '../../contract/routes/web-pages.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { implement, type RequestContext } from '../handlers.ts';

const ASSETS = new Map([
  ['mark.svg', 'theme/mark.svg'],
  ...[
    'console.js',
    'console.css',
    'login.js',
    'login.css',
    'forest.svg',
    'instrument-sans-latin-wght-normal.woff2',
    'jetbrains-mono-latin-wght-normal.woff2',
  ].map((name) => [name, name] as const),
]);

const policy = (styles: string) =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src ${styles}`,
    "img-src 'self' data: blob:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

async function sendFile({ request, reply }: Pick<RequestContext, 'request' | 'reply'>, name: string) {
  const path = packageFile(`dist/web/${name}`);
  const { size, mtimeMs } = await stat(path);
  const etag = `"${size}-${mtimeMs}"`;
  void reply.headers({ etag, 'cache-control': 'no-cache' });
  if (request.headers['if-none-match']?.includes(etag)) return reply.code(304).send();
  return reply
    .type(contentType(name.slice(name.lastIndexOf('.'))) || 'application/octet-stream')
    .send(await readFile(path));
}

const page = (file: string, styles: string) => (call: RequestContext) => {
  void call.reply.headers({ 'content-security-policy': policy(styles), 'referrer-policy': 'same-origin' });
  return sendFile(call, file);
};

export const webPageHandlers = implement(webPageRoutes, {
  // xterm.js writes its colours and cell sizes into <style> elements.
  console: page('console/index.html', "'self' 'unsafe-inline'"),
  login: page('login/index.html', "'self'"),
  asset(call) {
    const file = ASSETS.get(call.params.name);
    if (file) return sendFile(call, file);
    throw new ConiferError('file-not-found', 'The console has no such file. Reload the page.');
  },
  desktopElement: (call) => sendFile(call, 'desktop.js'),
});
