import { startSite } from '../support/site.ts';

/** A site that stores orders for whoever is signed in. `hold` can keep an order's answer back. */
export async function startShop() {
  const shop = { orders: [], token: 'first', signIns: 0, busyUntil: 0, hold: async (_order) => {} };
  const isIn = ({ headers }) => !shop.token || headers.cookie?.includes(`token=${shop.token}`);
  const redirect = (response, location, headers = {}) =>
    void response.writeHead(303, { location, ...headers }).end();
  const site = await startSite({
    '/login':
      '<form method="post" action="/session"><input name="user" aria-label="User"><input type="password" name="password" aria-label="Password"><button>Sign in</button></form>',
    '/session': ({ body }, response) => {
      shop.signIns++;
      if (!body.includes('password=hunter22')) return redirect(response, '/login');
      redirect(response, '/', { 'set-cookie': `token=${shop.token}` });
    },
    '/': (request, response) =>
      isIn(request)
        ? '<form method="post" action="/orders"><input name="tree" aria-label="Tree"><input name="count" aria-label="Count"><button>Order</button></form>'
        : redirect(response, '/login'),
    '/plans/new':
      '<form method="post" action="/plans" enctype="multipart/form-data"><input type="file" name="plan" aria-label="Plan"><button>Send</button></form>',
    '/plans': ({ body }) => {
      const [, name, content] = /filename="(.*?)".*?\r\n\r\n(.*?)\r\n--/s.exec(body);
      shop.orders.push({ tree: `${name}: ${content}` });
      return '<h1>Thank you</h1>';
    },
    '/stock': (_request, _response, { search }) =>
      `<table><tr><th>Tree<th>Count<tr><td>Larch<td>3<tr><td>Lime<td>4</table><a href="/invoice${search}">Invoice</a>`,
    '/invoice': (request, response, { searchParams }) => {
      response.setHeader('content-disposition', 'attachment; filename=invoice.txt');
      response.setHeader('content-type', 'application/octet-stream');
      return isIn(request) ? `For ${searchParams.get('tree')}` : `<!doctype html>${site.pages['/login']}`;
    },
    '/orders': async ({ method, body }, response) => {
      if (method === 'GET') return '<h1>Orders</h1>';
      const order = Object.fromEntries(new URLSearchParams(body));
      if (Date.now() < shop.busyUntil)
        return void response.writeHead(429, { 'retry-after': '2' }).end('Slow down');
      if (order.tree.startsWith('Weed'))
        return void response.writeHead(422).end('<p role="alert">=No weeds</p>');
      shop.orders.push(order);
      await shop.hold(order);
      return `<h1>Order of ${order.tree.replaceAll('<', '&lt;')}</h1>`;
    },
  });
  return Object.assign(shop, { site, token: '' });
}

export const orderSteps = (site) => `format: 2
params: { tree: {}, count: { type: number, default: 1 } }
start: ${site.url()}
steps:
  - { action: fill, target: { label: Tree }, value: '{{tree}}' }
  - { action: fill, target: { label: Count }, value: '{{count}}' }
  - { action: click, target: { role: button, name: Order }, commit: { request: POST /orders, status: 2xx, sends: '{{tree}}' } }
  - { action: read, target: { role: heading }, as: receipt }
`;

/** Orders a tree and then a bush. */
export function twoOrderSteps(site) {
  const ordering = (name) => `
    - { action: open, url: '${site.url()}' }
    - { action: fill, target: { label: Tree }, value: '{{${name}}}' }
    - { action: click, target: { role: button, name: Order }, commit: { request: POST /orders } }`;
  return `format: 2\nparams: { tree: {}, bush: {} }\nsteps:${ordering('tree')}${ordering('bush')}`;
}
