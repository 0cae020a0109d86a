import { setMaxListeners } from 'node:events';
import { ConiferError } from '../contract/errors.ts';
import type { CreatedKey, KeyInfo } from '../contract/keys.ts';
import type { Rank } from '../contract/routes/route.ts';
import { hashOf, newSecret } from './secret.ts';

/** What a caller has proved. */
export interface Grant {
  rank: Rank;
  /** Names the token in the audit log without giving it away. A key's is its id. */
  id: string;
  computerId?: string;
  sessionId?: string;
  /** Aborts when the token ends, so that what it holds open ends with it. */
  ended: AbortSignal;
}

type KeyRow = KeyInfo & { hash: string };

interface Records {
  keys(): KeyRow[];
  addKey(key: KeyRow): void;
  deleteKey(id: string): void;
  computerTokens(): { hash: string; computer_id: string }[];
  addComputerToken(token: { hash: string; computer_id: string }): void;
  deleteComputerTokens(computerId: string): void;
}

interface Entry {
  grant: Grant;
  end: AbortController;
  key?: KeyInfo;
}

const idOf = (rank: Rank, hash: string) => `${rank === 'pk' ? 'key' : rank}-${hash.slice(0, 12)}`;

/** Issues and checks tokens. `pk_` and `ct_` are stored; `ps_` ends with its session. */
export class Tokens {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly records: Records) {
    for (const { hash, ...key } of records.keys()) this.admit(hash, { rank: 'pk' }, key);
    for (const { hash, computer_id } of records.computerTokens()) {
      this.admit(hash, { rank: 'ct', computerId: computer_id });
    }
  }

  resolve(token: string): Grant | undefined {
    const entry = this.entries.get(hashOf(token));
    // A timer stands still while the host sleeps.
    return entry?.key && expired(entry.key) ? undefined : entry?.grant;
  }

  createKey({ name, expiresAt }: { name: string; expiresAt?: Date }): CreatedKey {
    const token = newSecret('pk');
    const hash = hashOf(token);
    const created_at = new Date().toISOString();
    const key = { id: idOf('pk', hash), name, created_at, expires_at: expiresAt?.toISOString() ?? null };
    for (const old of this.records.keys()) if (expired(old)) this.records.deleteKey(old.id);
    this.records.addKey({ ...key, hash });
    this.admit(hash, { rank: 'pk' }, key);
    return { ...key, token };
  }

  listKeys(): KeyInfo[] {
    return [...this.entries.values()].flatMap(({ key }) => (key && !expired(key) ? [key] : []));
  }

  revokeKey(id: string): void {
    this.records.deleteKey(id);
    if (this.end((grant) => grant.rank === 'pk' && grant.id === id)) return;
    throw new ConiferError('key-not-found', 'No key has that id. List the keys with GET /keys.');
  }

  issueComputerToken(computerId: string): string {
    const token = newSecret('ct');
    const hash = hashOf(token);
    this.records.addComputerToken({ hash, computer_id: computerId });
    this.admit(hash, { rank: 'ct', computerId });
    return token;
  }

  endComputerTokens(computerId: string): void {
    this.records.deleteComputerTokens(computerId);
    this.end((grant) => grant.computerId === computerId);
  }

  /** `keep` is given the hash first, for a session that stores its tokens. */
  issueSessionToken(computerId: string, sessionId: string, keep?: (hash: string) => void): string {
    const token = newSecret('ps');
    keep?.(hashOf(token));
    this.admitSessionTokens(computerId, sessionId, [hashOf(token)]);
    return token;
  }

  admitSessionTokens(computerId: string, sessionId: string, hashes: string[]): void {
    for (const hash of hashes)
      if (!this.entries.has(hash)) this.admit(hash, { rank: 'ps', computerId, sessionId });
  }

  endSessionTokens(sessionId: string): void {
    this.end((grant) => grant.sessionId === sessionId);
  }

  private admit(hash: string, scope: Omit<Grant, 'id' | 'ended'>, key?: KeyInfo): void {
    const end = new AbortController();
    setMaxListeners(0, end.signal);
    this.entries.set(hash, { grant: { ...scope, id: idOf(scope.rank, hash), ended: end.signal }, end, key });
    if (!key?.expires_at) return;
    const left = Math.max(0, Date.parse(key.expires_at) - Date.now());
    if (left < 2 ** 31) setTimeout(() => this.end((grant) => grant.id === key.id), left).unref();
  }

  private end(matches: (grant: Grant) => boolean): boolean {
    const before = this.entries.size;
    for (const [hash, { grant, end }] of this.entries) {
      if (!matches(grant)) continue;
      this.entries.delete(hash);
      end.abort(new ConiferError('unauthorized', 'This token has ended. Get a new one.'));
    }
    return this.entries.size < before;
  }
}

function expired({ expires_at }: KeyInfo): boolean {
  return expires_at !== null && Date.parse(expires_at) <= Date.now();
}
