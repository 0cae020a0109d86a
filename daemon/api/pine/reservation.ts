import { generateKeyPairSync, randomBytes, randomUUID } from 'node:crypto';
import { hashOf, newSecret } from '../../access/secret.ts';
import { ConiferError } from '../../contract/errors.ts';
import type {
  AttachCredentials,
  AttachRequest,
  Binding,
  BindRequest,
  CreateSandbox,
} from '../../contract/pine.ts';
import type { Claims } from './claims.ts';

const LIFETIME_MS = 5 * 60_000;

/**
 * A sandbox from its creation to its bind. A client says only later which Computer it is for, so
 * nothing runs yet. It stays a while after the bind, since a repeated request must get the same answer.
 */
export class Reservation {
  readonly id = `sb-${randomBytes(12).toString('hex')}`;
  readonly createdAt = new Date().toISOString();
  expiresAt = Date.now() + LIFETIME_MS;
  readonly identity = {
    pod_uid: randomUUID(),
    coord_boot_id: randomUUID(),
    // The private half is dropped, so the client's state key, which it seals to this, is never learnt.
    ephem_pub_x25519: generateKeyPairSync('x25519').publicKey.export({ format: 'jwk' }).x,
  };
  binding?: { request: string; answer: Promise<Binding> };
  bound = false;
  private authorization?: { computerId: string; credentials: AttachCredentials };

  constructor(readonly request: CreateSandbox) {}

  authorize(computerId: string, request: AttachRequest, claims: Claims): AttachCredentials {
    this.assertIdentity(request);
    if (this.authorization?.computerId === computerId) return this.authorization.credentials;
    if (this.authorization)
      throw new ConiferError(
        'already-bound-different-cid',
        "This sandbox is another Computer's. Create a new one.",
      );
    const binding_revision = claims.advance(computerId, request);
    this.expiresAt = Date.now() + LIFETIME_MS;
    const expiry = new Date(this.expiresAt).toISOString();
    const credentials = {
      bind_token: newSecret('bt'),
      bind_token_expires_at: expiry,
      broker_grant: 'unused',
      broker_grant_expires_at: expiry,
      key_assertion: request.persistence_mode === 'ephemeral' ? undefined : 'unused',
      binding_revision,
    };
    this.authorization = { computerId, credentials };
    return credentials;
  }

  /** Spends the bind token on `start`. Only the very same request may show it again. */
  bind(
    request: BindRequest,
    start: (computerId: string, revision: number) => Promise<Binding>,
  ): Promise<Binding> {
    const { computerId, credentials } = this.authorization ?? {};
    if (!computerId || !credentials || hashOf(request.bind_token) !== hashOf(credentials.bind_token))
      throw bindRejected();
    this.assertIdentity(request);
    const fingerprint = hashOf(request.ciphertext);
    this.binding ??= { request: fingerprint, answer: start(computerId, credentials.binding_revision) };
    if (this.binding.request !== fingerprint) throw bindRejected();
    return this.binding.answer;
  }

  private assertIdentity({ pod_uid, coord_boot_id }: Pick<BindRequest, 'pod_uid' | 'coord_boot_id'>): void {
    const advice = "is not this sandbox's. Read it from /v1/coord/bind-pubkey.";
    if (pod_uid !== this.identity.pod_uid) throw new ConiferError('wrong-pod-uid', `pod_uid ${advice}`);
    if (coord_boot_id !== this.identity.coord_boot_id)
      throw new ConiferError('stale-coord-boot-id', `coord_boot_id ${advice}`);
  }
}

export function bindRejected(): ConiferError {
  return new ConiferError(
    'bind-rejected',
    "The bind token is not this sandbox's, or is spent or expired. Create a new sandbox and attach again.",
  );
}
