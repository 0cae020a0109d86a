import { startSite } from '../../support/site.ts';

/** The browser reaches it as its proxy, so this origin is the same on every run, whatever the port. */
export const SHOP = 'http://shop.example';

const trees = (...names) =>
  `<ul>${names.map((name) => `<li>${name} <button onclick="did('pick ${name}')">Pick</button>`).join('')}</ul>`;

const PAGES = {
  '/hello': `<button onclick="document.title = this.textContent = 'Greeted'">Hello</button>`,
  '/help': '<h1>Help</h1>',
  '/trees': `${trees('Ash', 'Birch')}<a href="/trees-2">Next</a>`,
  '/trees-2': trees('Cedar', 'Douglas'),
  '/order': `<form method="post" action="/orders/41">
    <p><label>Customer <input name="customer"></label>
    <p><label>Note <input name="note"></label>
    <p><label>Due <input name="due" type="date"></label>
    <p><label>PIN <input name="pin" type="password"></label>
    <p><label><input type="checkbox" name="rush"> Rush</label>
    <p><select name="size" aria-label="Size"><option>Small<option>Large</select>
    <table>${['Ash', 'Birch', 'Cedar'].map((name) => `<tr><td>${name}<td><input type="checkbox" name="tree" value="${name}">`).join('')}</table>
    <p><button>Send</button></form>`,
  '/orders/41': '<h1>Order 41</h1><p>Thank you',
  '/desk': `<button onmouseenter="did('hover')">Tools</button>
    <p><input aria-label="Search" onkeydown="event.key === 'Enter' && did('search ' + this.value)">
    <p><button ondblclick="did('twice ' + event.shiftKey)">Open</button>
    <p><label>Plan <input type="file" onchange="this.files[0].text().then((text) => did('upload ' + text))"></label>
    <p><button onclick="did('named ' + prompt('Name?'))">Rename</button>
    <div id="card" draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
    <div id="bin" style="height: 80px" ondragover="event.preventDefault()" ondrop="did('drop')">Bin</div>`,
  '/storage': `<script>
    const opening = indexedDB.open('shop');
    opening.onupgradeneeded = () => opening.result.createObjectStore('tokens');
    opening.onsuccess = () => {
      const change = opening.result.transaction('tokens', 'readwrite');
      if (location.search) {
        localStorage.token = 'local-1';
        change.objectStore('tokens').put('indexed-1', 'token');
      }
      const read = change.objectStore('tokens').get('token');
      change.oncomplete = () => did([localStorage.token, read.result, document.cookie].join(' '));
    };
    if (location.search) document.cookie = 'theme=dark';
  </script>`,
};

/** The site that the stored skills work on. `done` collects what it was told. */
export async function startShop() {
  const script = `<script>function did(what) {
    document.body?.append(document.createElement('hr'));
    return fetch('/did', { method: 'POST', body: what });
  }</script>`;
  const done = [];
  const pages = Object.entries(PAGES).map(([path, html]) => [
    path,
    ({ body }) => (body && done.push(body), `<!doctype html>${script}${html}`),
  ]);
  const site = await startSite({ ...Object.fromEntries(pages), '/did': ({ body }) => String(done.push(body)) });
  return Object.assign(site, { done });
}

export const configFor = (shop, otherPorts = []) => ({
  network: { host_ports: [shop.port, ...otherPorts] },
  browser: { proxy: shop.url('') },
});
