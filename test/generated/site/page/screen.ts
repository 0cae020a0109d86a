// What is on the screen: notices, and an app's routes, drawer and guard.
import { listPath, routeOf } from '../model.ts';
import { NOTICES, priorityList, VIEWS } from '../views.ts';
import { read } from './transport.ts';

const t = SETTINGS.traits;
export const $ = (selector) => document.querySelector(selector);
export const state = { dirty: false, query: '' };
let [turn, fading] = [0, undefined];

export function notify(kind, text) {
  if (kind === 'alert') return alert(text);
  const place = $('dialog .notice') ?? $('#notice');
  place.innerHTML = NOTICES[kind](text);
  clearTimeout(fading);
  if (kind === 'toast') fading = setTimeout(() => place.replaceChildren(), 4000);
}

function openDialog(html) {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  dialog.innerHTML = `<div class="notice"></div>${html}`;
  dialog.showModal();
  return dialog;
}

/** The list's options come late, and drawing them forgets the choice. */
export async function loadOptions(chosen) {
  const place = $('#priorities');
  if (t.redraw !== 'late' || !place) return;
  await read('options');
  place.innerHTML = priorityList(t, chosen);
  place.dataset.loaded = '';
}

export async function draw(path, inDrawer = false) {
  const mine = ++turn;
  const route = routeOf(t, path) ?? routeOf(t, listPath(t));
  if (!inDrawer) $('main').textContent = 'Loading…';
  const { result, error } = route.read ? await read(route.read, route.id) : { result: {} };
  if (mine !== turn) return;
  const html = error || (route.id && !result.record) ? '<h1>Not found</h1>' : VIEWS[route.view](t, result);
  if (inDrawer) openDialog(html);
  else $('main').innerHTML = html;
  state.query = '';
  await loadOptions(result?.record?.priority);
}

export function go(path) {
  if (t.shell === 'pages') location.assign(path);
  else if (location.hash === `#${path}`) void draw(path);
  else location.hash = path;
}

function askToSave() {
  if ($('dialog')) return;
  const dialog = openDialog('<h2>Save changes?</h2><button type="button">Discard</button>');
  dialog.querySelector('button').onclick = () => {
    state.dirty = false;
    dialog.remove();
    void draw(location.hash.slice(1));
  };
}

export function startApp() {
  $('nav a').onclick = ({ target }) => void (target.hash === location.hash && draw(listPath(t)));
  addEventListener('hashchange', () =>
    t.leftover === 'guard' && state.dirty ? askToSave() : draw(location.hash.slice(1)),
  );
  if (t.leftover === 'guard')
    addEventListener('beforeunload', (event) => state.dirty && event.preventDefault());
  if (t.leftover === 'drawer')
    addEventListener('click', (event) => {
      const path = event.target.closest('a')?.hash.slice(1);
      if (!path || routeOf(t, path).view !== 'form') return;
      event.preventDefault();
      void draw(path, true);
    });
  void draw(location.hash.slice(1));
}
