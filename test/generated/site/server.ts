import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { WebSocketServer } from 'ws';
import { addressOf, DELAYS, isForm, landingPath, listPath, routeOf, wordsOf } from './model.ts';
import { createStore } from './store.ts';
import { layout, NOTICES, SIGN_IN, VIEWS } from './views.ts';
import { bodyOf, callOf, enveloped, jsonAnswer, toldAs } from './wire.ts';

export const ACCOUNT = { user: 'ada', password: 'correct-Horse-7' };
export const MAX_UPLOAD = 1000;

const bundle = (name) =>
  buildSync({ entryPoints: [`${import.meta.dirname}/page/${name}.ts`], bundle: true, write: false })
    .outputFiles[0].text;
const SCRIPTS = { '/app.js': bundle('main'), '/worker.js': bundle('worker') };

const send = (response, status, type, body, headers = {}) =>
  void response
    .writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store', ...headers })
    .end(body);
const sendHtml = (response, status, html) => send(response, status, 'text/html', html);
const sendJson = (response, status, json) => send(response, status, 'application/json', JSON.stringify(json));
const redirect = (response, status, location, headers = {}) =>
  void response.writeHead(status, { location, ...headers }).end();

/** Serves an application on `origin`, and its file storage on `storage`. Each is a listening server with its `url`. */
export function serveApplication(t, data, origin, storage) {
  const store = createStore(t, data);
  const settings = { traits: t, warned: data.warned, late: data.late, id: randomUUID() };
  const cookieName = `sid${origin.server.address().port}`;
  const sockets = new WebSocketServer({ noServer: true });
  const errors = [];
  let signIn = randomUUID();
  let [busy, lastActive, failingReads] = [0, 0, 0];

  const page = (view, shown, notice = '') => layout(t, settings, VIEWS[view](t, shown), notice);

  async function get({ pathname, searchParams }, response) {
    if (pathname === '/export.csv') {
      const headers = { 'content-disposition': 'attachment; filename="export.csv"' };
      return send(response, 200, 'text/csv', store.csv(searchParams.get('query') ?? undefined), headers);
    }
    if (pathname === '/api/options') return sendJson(response, 200, await read('options', {}));
    if (pathname === '/')
      return t.shell === 'app'
        ? sendHtml(response, 200, layout(t, settings, ''))
        : redirect(response, 302, listPath(t));
    const route = routeOf(t, pathname.replace(/^\/api/, ''));
    if (route?.view === 'list' && failingReads-- > 0)
      return sendJson(response, 502, { message: 'Bad gateway' });
    const shown = route?.read
      ? await read(route.read, { id: route.id, ...Object.fromEntries(searchParams) })
      : {};
    if (!route || (route.id && !shown.record)) return sendHtml(response, 404, '<h1>Not found</h1>');
    if (pathname.startsWith('/api')) return sendJson(response, 200, shown);
    sendHtml(response, 200, page(route.view, shown));
  }

  async function read(operation, values) {
    if (['options', 'refresh'].includes(operation) || values.query) await delay(DELAYS.slow / 2);
    return store.reads[operation](values);
  }

  function answerForm({ operation, id, values }, outcome, response) {
    const told = toldAs(t, outcome);
    const words = wordsOf(t);
    if (told === 'failed') return sendHtml(response, 500, '<h1>Internal Server Error</h1>');
    if (told === 'saved' && t.success === 'record')
      return redirect(response, 303, landingPath(t, operation, outcome.id));
    if (told === 'saved' && t.success === 'list') return redirect(response, 303, listPath(t));
    const view = t.job === 'bulk' ? 'list' : ['create', 'update'].includes(operation) ? 'form' : 'record';
    const record = operation === 'create' ? undefined : store.peek(id ?? store.visitor.record?.id);
    const shown = { ...store.reads.list({}), record };
    if (told === 'saved') {
      // A silent site sends the form back as it was entered, whether or not it kept that.
      const entered = operation === 'update' && t.shown !== 'nowhere' ? store.decode(values) : undefined;
      return sendHtml(response, 200, page(view, { ...shown, entered }, NOTICES[t.success]?.(words.saved)));
    }
    const notice = NOTICES[{ status: 'error', words: 'plain', alert: 'alert' }[told]](words.refused);
    sendHtml(
      response,
      told === 'status' ? 422 : 200,
      page(view, { ...shown, entered: store.decode(values) }, notice),
    );
  }

  const askToSignIn = (request, response) =>
    request.headers.accept?.includes('text/html')
      ? redirect(response, 302, '/login')
      : sendJson(response, 401, { message: 'Unauthenticated' });

  async function handle(request, response) {
    const url = new URL(request.url, origin.url);
    const path = url.pathname;
    if (SCRIPTS[path])
      return send(response, 200, 'text/javascript', SCRIPTS[path], { 'cache-control': 'max-age=600' });
    const body = await bodyOf(t, request);
    if (path === '/login') {
      if (body.password !== ACCOUNT.password) return sendHtml(response, 200, SIGN_IN);
      const cookie = `${cookieName}=${signIn}; Path=/; HttpOnly; Max-Age=600`;
      return redirect(response, 303, addressOf(t, listPath(t)), { 'set-cookie': cookie });
    }
    if (t.fault === 'expires' && !request.headers.cookie?.includes(`${cookieName}=${signIn}`))
      return askToSignIn(request, response);
    if (request.method === 'GET' && !/[?&]_(token|go)=/.test(url.search)) return get(url, response);
    if (path === '/sign') {
      const key = randomUUID();
      store.attempts.push({ operation: 'sign', received: body });
      return sendJson(response, 200, {
        key,
        url: `${storage.url}/bucket/${key}/${encodeURIComponent(body.filename)}`,
      });
    }

    const call = callOf(t, path, body);
    if (store.reads[call.operation])
      return sendJson(
        response,
        200,
        enveloped(path, body, await read(call.operation, { id: call.id, ...call.values })),
      );
    if (t.hop && !path.startsWith('/v2')) return redirect(response, 307, `/v2${request.url}`);
    const outcome = store.write(call.operation, call.id, call.values);
    if (t.outage && outcome.fault) failingReads = 2;
    if (outcome.fault === 'drop') return void request.socket.destroy();
    if (outcome.fault === 'expires') {
      signIn = randomUUID();
      return askToSignIn(request, response);
    }
    if (isForm(t) && call.operation !== 'draft' && !(t.timer && !body.go))
      return answerForm(call, outcome, response);
    const { status, json } = jsonAnswer(t, path, body, outcome);
    sendJson(response, status, json);
  }

  async function handleStorage(request, response) {
    response.setHeader('access-control-allow-origin', '*').setHeader('access-control-allow-methods', 'PUT');
    response.setHeader('access-control-allow-headers', '*');
    if (request.method !== 'PUT') return void response.writeHead(204).end();
    const { length } = await buffer(request);
    await delay(DELAYS.slow);
    const [key, name] = request.url.split('/').slice(2);
    if (length <= MAX_UPLOAD) store.upload(key, decodeURIComponent(name));
    response.writeHead(length <= MAX_UPLOAD ? 200 : 413).end();
  }

  const watched = (handler) => async (request, response) => {
    if (['/collect', '/ping'].includes(request.url))
      return void request.resume().on('end', () => sendJson(response, 200, {}));
    busy++;
    try {
      await handler(request, response);
    } catch (error) {
      if (error.code !== 'ECONNRESET') errors.push(error);
      response.destroy();
    }
    busy--;
    lastActive = Date.now();
  };

  function onFrame(socket, frame) {
    lastActive = Date.now();
    const body = JSON.parse(frame);
    const { operation, id, values } = callOf(t, '/socket', body);
    const outcome = store.write(operation, id, values);
    if (outcome.fault === 'drop') socket.terminate();
    else socket.send(JSON.stringify(jsonAnswer(t, '/socket', body, outcome).json));
  }

  origin.server.on('request', watched(handle));
  storage.server.on('request', watched(handleStorage));
  origin.server.on('upgrade', (request, stream, head) =>
    sockets.handleUpgrade(request, stream, head, (socket) =>
      socket.on('error', () => {}).on('message', (frame) => onFrame(socket, frame)),
    ),
  );

  return {
    store,
    /** Mistakes of the application's own code. */
    errors,
    url: (path) => origin.url + addressOf(t, path),
    origin: origin.url,

    /** Resolves when nothing has come for longer than any of the page's timers. */
    async quiet() {
      lastActive = Date.now();
      const timers =
        t.undo || t.autosave || t.timer || t.fault === 'late' ? DELAYS.undo + DELAYS.debounce : 0;
      while (busy || Date.now() - lastActive < timers + 150) await delay(25);
    },

    close() {
      for (const socket of sockets.clients) socket.terminate();
      for (const { server } of [origin, storage]) {
        server.removeAllListeners('request').removeAllListeners('upgrade');
        server.closeAllConnections();
      }
    },
  };
}
