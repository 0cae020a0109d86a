// Speaks as Pine's Go client does: the control host, a host for each sandbox, and X-Pine-Auth.
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

export function pineClient(daemon) {
  async function open(host, method, path, headers, json) {
    const { port } = new URL(daemon.url);
    const sent = request(daemon.url, {
      method,
      path,
      headers: { host: `${host}.pine.localhost:${port}`, 'computer-spec-version': '1', ...headers },
    });
    return (await once(sent.end(json === undefined ? undefined : JSON.stringify(json)), 'response'))[0];
  }

  async function send(host, method, path, headers, json) {
    const response = await open(host, method, path, headers, json);
    const body = await text(response);
    const isJson = response.headers['content-type']?.includes('json');
    return {
      status: response.statusCode,
      headers: response.headers,
      text: body,
      json: isJson && body ? JSON.parse(body) : undefined,
    };
  }

  const bearer = (token) => ({ authorization: `Bearer ${token}` });
  const auth = (token) => (token ? { 'x-pine-auth': token } : {});

  const client = {
    portal: (method, path, json = undefined, key = daemon.key) =>
      send('api', method, path, bearer(key), json),

    async lifecycle(method, path, json = undefined, headers = {}) {
      const { token } = (await client.portal('POST', '/v1/control-token')).json;
      return send('api', method, path, { ...bearer(token), ...headers }, json);
    },

    sandbox: (id) => ({
      id,
      call: (token, method, path, json = undefined, headers = {}) =>
        send(`${id}.computer`, method, path, { ...auth(token), ...headers }, json),
      /** The data of a feed's frames, up to the first that `isLast` accepts or the feed's end. */
      async events(token, path, isLast = (_event) => false, headers = {}) {
        const response = await open(`${id}.computer`, 'GET', path, { ...auth(token), ...headers }, undefined);
        const events = [];
        for await (const line of createInterface({ input: response })) {
          if (line.startsWith('data:') && events.push(JSON.parse(line.slice(5))) && isLast(events.at(-1)))
            break;
        }
        response.destroy();
        return events;
      },
    }),

    /** The steps of an attach before the bind. */
    async authorize({ computerId = randomUUID(), revision = 0, timeout = 300, ...more } = {}) {
      const created = await client.lifecycle('POST', '/computer-sandboxes', {
        timeout,
        metadata: { run: 'test' },
      });
      const sandbox = client.sandbox(created.json.id);
      const { pod_uid, coord_boot_id } = (await sandbox.call(null, 'GET', '/v1/coord/bind-pubkey')).json;
      const ask = () =>
        client.portal('POST', `/v1/computers/${computerId}/attach-credentials`, {
          sandbox_id: sandbox.id,
          pod_uid,
          coord_boot_id,
          expected_binding_revision: revision,
          pk_computer: 'A'.repeat(43),
          key_generation: 1,
          ...more,
        });
      const credentials = await ask();
      const body = {
        pod_uid,
        coord_boot_id,
        bind_token: credentials.json.bind_token,
        ciphertext: randomBytes(96).toString('base64url'),
      };
      const bind = (changes = {}) => sandbox.call(null, 'POST', '/v1/coord/bind', { ...body, ...changes });
      return { ...sandbox, computerId, credentials, ask, bind };
    },

    async attach(options = {}) {
      const sandbox = await client.authorize(options);
      const bound = await sandbox.bind();
      if (bound.status !== 200) throw new Error(`The bind failed: ${bound.text}`);
      const ct = bound.json.computer_token;
      const createSession = async (json) => (await sandbox.call(ct, 'POST', '/sessions', json)).json.session;
      return { ...sandbox, binding: bound.json, ct, createSession };
    },
  };
  return client;
}

export const outcome = ({ status, json }) => `${status} ${json?.type?.replace('/errors/', '') ?? ''}`.trim();
