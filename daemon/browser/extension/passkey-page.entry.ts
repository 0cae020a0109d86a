// Runs in the page's world of every frame, and makes each WebAuthn call wait for the daemon.
import { PASSKEY_CHANNEL, type PageMessage, type PasskeyRequest } from './passkey-protocol.ts';

type Options = (CredentialCreationOptions | CredentialRequestOptions) & { mediation?: string };
type Call = (options: Options) => Promise<Credential | null>;

/** Chromium has these for other authenticators. The Computer's passkeys are a key and no more. */
const LACKING = [
  'conditionalCreate',
  'hybridTransport',
  ...['largeBlob', 'prf', 'hmacCreateSecret', 'credBlob', 'getCredBlob', 'minPinLength'].map(
    (name) => `extension:${name}`,
  ),
];
const SIGNALS = [
  ['signalUnknownCredential', 'unknown'],
  ['signalAllAcceptedCredentials', 'accepted'],
  ['signalCurrentUserDetails', 'renamed'],
] as const;

const refusal = () =>
  new DOMException('The operation either timed out or was not allowed.', 'NotAllowedError');

function base64url(id: BufferSource): string {
  const bytes = ArrayBuffer.isView(id)
    ? new Uint8Array(id.buffer, id.byteOffset, id.byteLength)
    : new Uint8Array(id);
  return btoa(String.fromCharCode(...bytes))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
}

function describe(kind: 'create' | 'get', options: Options): PasskeyRequest {
  const key = options.publicKey as Partial<
    PublicKeyCredentialCreationOptions & PublicKeyCredentialRequestOptions
  >;
  const listed = (kind === 'get' ? key.allowCredentials : key.excludeCredentials) ?? [];
  return {
    kind,
    rpId: (kind === 'get' ? key.rpId : key.rp?.id) ?? document.domain,
    listed: Array.from(listed, ({ id }) => base64url(id)),
    conditional: options.mediation === 'conditional',
    roaming: key.authenticatorSelection?.authenticatorAttachment === 'cross-platform',
    unsupported: key.extensions?.largeBlob?.support === 'required',
    userName: key.user?.name,
    userDisplayName: key.user?.displayName,
  };
}

/** Without this, Chromium would wait for a phone or a USB key that the site remembers, or for autofill. */
function forAnyAuthenticator(options: Options): Options {
  const publicKey = options.publicKey as PublicKeyCredentialRequestOptions;
  const allowCredentials = Array.from(publicKey.allowCredentials ?? [], ({ id, type }) => ({ id, type }));
  return { ...options, mediation: undefined, publicKey: { ...publicKey, allowCredentials } };
}

async function withDaemon(request: PasskeyRequest, options: Options, call: Call): Promise<Credential | null> {
  const { signal } = options;
  signal?.throwIfAborted();
  const { port1: port, port2 } = new MessageChannel();
  // After `document.open()` nothing listens, and nothing would ever answer.
  if (dispatchEvent(new MessageEvent(PASSKEY_CHANNEL, { ports: [port2], cancelable: true }))) throw refusal();
  const ask = (message: PageMessage) =>
    new Promise<unknown>((resolve, reject) => {
      signal?.addEventListener('abort', () => reject(signal.reason));
      port.onmessage = ({ data }) => (data ? resolve(data) : reject(refusal()));
      port.postMessage(JSON.stringify(message));
    });
  try {
    if ((await ask(request)) === 'unchanged') return await call(options);
    const credential = await call(request.kind === 'get' ? forAnyAuthenticator(options) : options);
    await ask('answered');
    return credential;
  } finally {
    port.postMessage(null);
  }
}

/** A proxy keeps the function's name and its look of native code, which some sign-in pages check. */
function replace(owner: object, name: string, apply: ProxyHandler<Call>['apply']): void {
  const original = Reflect.get(owner, name);
  if (original) Reflect.set(owner, name, new Proxy(original, { apply }));
}

if (globalThis.PublicKeyCredential) {
  for (const kind of ['create', 'get'] as const) {
    replace(CredentialsContainer.prototype, kind, (native, container, values) =>
      values[0]?.publicKey
        ? (async () =>
            withDaemon(describe(kind, values[0]), values[0], (options) => native.call(container, options)))()
        : Reflect.apply(native, container, values),
    );
  }
  // Sites offer passkeys only to a device that has an authenticator, and ours is there only when asked for.
  replace(PublicKeyCredential, 'isUserVerifyingPlatformAuthenticatorAvailable', async () => true);
  replace(PublicKeyCredential, 'getClientCapabilities', async (native, owner) => ({
    ...(await Reflect.apply(native, owner, [])),
    userVerifyingPlatformAuthenticator: true,
    passkeyPlatformAuthenticator: true,
    ...Object.fromEntries(LACKING.map((name) => [name, false])),
  }));
  for (const [name, kind] of SIGNALS) {
    replace(PublicKeyCredential, name, async (native, owner, values) => {
      // Chromium checks the values first.
      await Reflect.apply(native, owner, values);
      const { rpId, userId, credentialId, allAcceptedCredentialIds, name, displayName } = values[0];
      const listed = Array.from(allAcceptedCredentialIds ?? [credentialId ?? []].flat(), String);
      const about = { rpId, listed, userHandle: userId, userName: name, userDisplayName: displayName };
      // The daemon always says no, so that a page learns nothing of which passkeys there are.
      await withDaemon({ kind, ...about, conditional: false, roaming: false }, {}, async () => null).catch(
        () => {},
      );
    });
  }
}
