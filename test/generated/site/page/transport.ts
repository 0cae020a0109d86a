// How the page's script talks to its server. Every call resolves with `{ result }` or `{ error, loud }`.
import { isForm, listPath, operationPath } from '../model.ts';

const t = SETTINGS.traits;
const headers = { 'content-type': 'application/json' };
const heard = async (answer) => ({ status: (await answer).status, text: await (await answer).text() });
const worker = {
  worker: () => new Worker('/worker.js'),
  sharedWorker: () => new SharedWorker('/worker.js').port,
}[t.transport]?.();
let [count, socket] = [0, undefined];

function connect() {
  if (socket?.readyState <= WebSocket.OPEN) return socket;
  socket = new WebSocket(`ws://${location.host}/socket`);
  socket.opened = new Promise((done) => socket.addEventListener('open', done));
  return socket;
}
if (t.transport === 'websocket') connect();

const SENDERS = {
  fetch: (url, method, json) => heard(fetch(url, { method, headers, body: JSON.stringify(json) })),
  blob: (url, method, json) =>
    heard(fetch(url, { method, body: new Blob([JSON.stringify(json)], { type: 'application/json' }) })),
  request: (url, method, json) =>
    heard(fetch(new Request(url, { method, headers, body: JSON.stringify(json) }).clone())),
  formdata(url, method, json) {
    const body = new FormData();
    for (const [name, value] of Object.entries(json))
      for (const each of [value].flat()) if (each !== false) body.append(name, each);
    return heard(fetch(url, { method, body }));
  },
  xhr: (url, method, json) =>
    new Promise((done) => {
      const request = new XMLHttpRequest();
      request.open(method, url);
      request.setRequestHeader('content-type', 'application/json');
      request.onloadend = () =>
        done(request.status && { status: request.status, text: request.responseText });
      request.send(JSON.stringify(json));
    }),
  async beacon(url, _method, json) {
    navigator.sendBeacon(url, JSON.stringify(json));
    return { status: 200, text: '{}' };
  },
  worker: (url, method, json) =>
    new Promise((done) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => done(data);
      worker.postMessage({ url, init: { method, headers, body: JSON.stringify(json) } }, [port2]);
    }),
};

async function overSocket(type, record, data) {
  const [line, ref] = [connect(), ++count];
  await line.opened;
  line.send(JSON.stringify({ ref, type, record, data }));
  return new Promise((done) => {
    line.addEventListener('close', () => done(undefined));
    line.addEventListener(
      'message',
      ({ data: text }) => JSON.parse(text).ref === ref && done({ status: 200, text }),
    );
  });
}

function start(kind, operation, id, values) {
  if (t.transport === 'graphql') {
    const name = operation + t.noun[0].toUpperCase() + t.noun.slice(1);
    const query = `${kind} ${name}($id: ID, $input: Input) { ${name}(id: $id, input: $input) { ...Fields } }`;
    return SENDERS.fetch('/graphql', 'POST', {
      operationName: name,
      query,
      variables: { id, input: values },
    });
  }
  if (t.transport === 'rpc') {
    const call = {
      jsonrpc: '2.0',
      id: ++count,
      method: `${t.noun}.${operation}`,
      params: [id ?? null, values],
    };
    return SENDERS.fetch('/rpc', 'POST', call);
  }
  if (operation === 'options') return heard(fetch('/api/options'));
  if (operation === 'get') return heard(fetch(`/api${listPath(t)}/${id}`));
  if (operation === 'list')
    return heard(fetch(`/api${listPath(t)}${'query' in values ? `?${new URLSearchParams(values)}` : ''}`));
  if (kind === 'query' || isForm(t)) return SENDERS.fetch(operationPath(t, operation, id), 'POST', values);
  if (t.transport === 'websocket') return overSocket(operation, id, values);
  const method = operation === 'update' && !t.path ? 'PUT' : 'POST';
  return SENDERS[worker ? 'worker' : t.transport](operationPath(t, operation, id), method, values);
}

async function call(kind, operation, id = undefined, values = {}) {
  const answer = await start(kind, operation, id, values).catch(() => undefined);
  if (!answer) return { error: 'The server did not answer.', loud: true };
  if (answer.status === 401) location.assign('/login');
  if (answer.status === 404) return { error: 'Not found', loud: true };
  const json = JSON.parse(answer.text);
  const result = json.data ? Object.values(json.data)[0] : json.jsonrpc ? json.result : json;
  const refusal = (json.ok === false || result?.id === null || answer.status >= 400) && result?.message;
  const error = json.errors?.[0].message ?? json.error?.message ?? refusal;
  return error ? { error, loud: answer.status >= 400 } : { result };
}

export const read = (...args) => call('query', ...args);
export const write = (...args) => call('mutation', ...args);
