// A site with a sign-in and one form, for the demo and for docs/skills.md. It runs in a session's shell, where the
// Computer's browser reaches it.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const TRAILS = ['Cedar Loop', 'Ridge Path', 'Lakeside'];
const SAVE_LABELS = ['Save', 'Send report'];
const reports = [
  { trail: 'Ridge Path', problem: 'Loose handrail' },
  { trail: 'Lakeside', problem: 'Flooded boardwalk' },
];

const html = (value) => value.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const page = (body) => `<!doctype html><meta charset="utf-8"><title>Trailhead</title>
<style>
  body { display: grid; place-content: center; min-height: 100vh; margin: 0; background: #eef3ec; font: 22px system-ui; color: #1d3324 }
  main { width: 36rem; padding: 2rem 2.5rem; border-radius: 1rem; background: white; box-shadow: 0 8px 30px #1d332422 }
  label, input, button, table { display: block; box-sizing: border-box; width: 100%; margin: 0.4rem 0 1rem; font: inherit }
  input, button { padding: 0.6rem; border: 1px solid #b9c9bb; border-radius: 0.5rem }
  button { background: #25683f; color: white }
  table { display: table; border-collapse: collapse; text-align: left }
  th, td { padding: 0.4rem 0; border-bottom: 1px solid #b9c9bb }
  a { margin-right: 1rem; color: #25683f }
  dt, [role=alert] { font-weight: bold }
  dd { margin: 0 0 1rem }
</style><main>${body}</main>`;

const signIn = `<h1>Sign in to Trailhead</h1><form method="post" action="/">
  <label>Name <input name="name" pattern="\\w+" required></label>
  <label>Password <input name="password" type="password" required></label>
  <button>Sign in</button></form>`;

const list = (user) => `<h1>Signed in as ${user}</h1><table><tr><th>Trail<th>Problem
  ${reports.map(({ trail, problem }, at) => `<tr><td>${trail}<td><a href="/reports/${at + 1}">${html(problem)}</a>`).join('')}
  </table><a href="/new">New report</a><a href="/sign-out">Sign out</a>`;

const form = (refusal = '') => `<h1>New report</h1>${refusal && `<p role="alert">${refusal}</p>`}
  <form method="post" action="/reports">
  <label>Trail <input name="trail" placeholder="${TRAILS.join(', ')}" required></label>
  <label>Problem <input name="problem" required></label>
  <button>${SAVE_LABELS[0]}</button></form>`;

const record = ({ trail, problem }) =>
  `<h1>Report</h1><dl><dt>Trail<dd>${trail}<dt>Problem<dd>${html(problem)}</dl><a href="/">All reports</a>`;

createServer(async (request, response) => {
  const show = (body, status = 200) =>
    response.writeHead(status, { 'content-type': 'text/html' }).end(page(body));
  const go = (location, headers) => response.writeHead(303, { location, ...headers }).end();
  const route = `${request.method} ${request.url}`;
  const { name = '', trail, problem = '' } = Object.fromEntries(new URLSearchParams(await text(request)));
  if (route === 'POST /' || route === 'GET /sign-out')
    return go('/', { 'set-cookie': `user=${name.replace(/\W/g, '')}; HttpOnly` });
  if (route === 'POST /redesign') return response.end(`The button is now "${SAVE_LABELS.reverse()[0]}".\n`);

  const user = /\buser=(\w+)/.exec(request.headers.cookie ?? '')?.[1];
  if (!user) return show(signIn);
  if (route === 'GET /' || route === 'GET /reports') return show(list(user));
  if (route === 'GET /new') return show(form());
  if (route === 'POST /reports')
    return TRAILS.includes(trail)
      ? go(`/reports/${reports.push({ trail, problem })}`)
      : show(form('There is no such trail.'), 422);
  const report = reports[/^GET \/reports\/(\d+)$/.exec(route)?.[1] - 1];
  return report ? show(record(report)) : show('<h1>Not found</h1>', 404);
}).listen(8080, '127.0.0.1');
