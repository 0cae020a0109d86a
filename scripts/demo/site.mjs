// A site with a sign-in and nothing else. It runs in a session's shell, where the Computer's browser reaches it.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const page = (body) => `<!doctype html><meta charset="utf-8"><title>Trailhead</title>
<style>
  body { display: grid; place-content: center; height: 100vh; margin: 0; background: #eef3ec; font: 18px system-ui; color: #1d3324 }
  main { width: 22rem; padding: 2rem 2.5rem; border-radius: 1rem; background: white; box-shadow: 0 8px 30px #1d332422 }
  label, input, button { display: block; box-sizing: border-box; width: 100%; margin: 0.4rem 0 1rem; font: inherit }
  input, button { padding: 0.6rem; border: 1px solid #b9c9bb; border-radius: 0.5rem }
  button { background: #25683f; color: white }
</style><main>${body}</main>`;

const signIn = `<h1>Sign in to Trailhead</h1><form method="post">
  <label>Name <input name="name" pattern="\\w+" required></label>
  <label>Password <input name="password" type="password" required></label>
  <button>Sign in</button></form>`;

createServer(async (request, response) => {
  if (request.method === 'POST' || request.url === '/sign-out') {
    const name = new URLSearchParams(await text(request)).get('name')?.replace(/\W/g, '') ?? '';
    return response.writeHead(303, { location: '/', 'set-cookie': `user=${name}; HttpOnly` }).end();
  }
  const user = /\buser=(\w+)/.exec(request.headers.cookie ?? '')?.[1];
  response.setHeader('content-type', 'text/html');
  response.end(page(user ? `<h1>Signed in as ${user}</h1><a href="/sign-out">Sign out</a>` : signIn));
}).listen(8080, '127.0.0.1');
