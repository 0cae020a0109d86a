// The backend of a page that embeds a session's live view. It keeps the key; the page gets only
// short-lived tokens for one window.
//
//   node server.mjs COMPUTER/SESSION
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { connect } from 'conifer';

const [computer, name] = process.argv[2]?.split('/') ?? [];
if (!name) {
  console.error('Usage: node server.mjs COMPUTER/SESSION');
  process.exit(2);
}

const conifer = connect(); // The local daemon, or CONIFER_URL with CONIFER_TOKEN.
const { control } = conifer.computer(computer).session(name);

const actions = {
  '/token': () => control.desktopToken(),
  '/take': () => control.take(),
  '/release': () => control.release(),
};

async function respond(request, response) {
  if (request.method === 'GET' && request.url === '/') {
    const { public_url, url } = await conifer.status();
    const page = await readFile(new URL('index.html', import.meta.url), 'utf8');
    return response
      .setHeader('content-type', 'text/html')
      .end(page.replace('CONIFER_URL', public_url ?? url));
  }
  const action = request.method === 'POST' && actions[request.url];
  if (!action) return response.writeHead(404).end();
  // A real backend also checks here that its own signed-in user may see this session.
  if (request.headers.origin !== origin()) return response.writeHead(403).end(`Open ${origin()}.`);
  response.setHeader('content-type', 'application/json').end(JSON.stringify(await action()));
}

const server = createServer((request, response) =>
  respond(request, response).catch((error) => response.writeHead(error.status ?? 502).end(error.message)),
);
const origin = () => `http://localhost:${server.address().port}`;
server.listen(Number(process.env.PORT ?? 3000), 'localhost', () => {
  console.log(`Open ${origin()} (the daemon's allowed_origins must list it)`);
});
