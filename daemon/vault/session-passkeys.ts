import { randomUUID } from 'node:crypto';
import { addAbortListener, EventEmitter, once } from 'node:events';
import { ConiferError } from '../contract/errors.ts';
import type { Passkey, PasskeyCeremony, PasskeyIntended, PasskeyIntent } from '../contract/passkeys.ts';
import type { PasskeyStore } from './passkey-store.ts';

/** How long a ceremony waits for its decision, and how long an intent lasts. */
const LIFETIME_MS = 300_000;

type Approver = Passkey['approved_by'];
export type CreationRequest = Pick<PasskeyCeremony, 'rp_id' | 'origin' | 'user_name' | 'user_display_name'>;

interface Waiting {
  ceremony: PasskeyCeremony;
  /** Without an approver, it is refused. Settles when the passkey is stored. */
  settle(approver?: Approver): Promise<Passkey | undefined>;
}

/** What one session may do with the Computer's passkeys: its requests to create one, and its intents. */
export class SessionPasskeys extends EventEmitter<{ ceremonies: []; intent: [] }> {
  private readonly waiting = new Map<string, Waiting>();
  /** The last one replaces the one before. */
  private intent?: PasskeyIntent & { mayCreate: boolean; until: number };

  constructor(
    readonly store: PasskeyStore,
    private readonly sessionName: string,
  ) {
    super();
    this.setMaxListeners(0);
  }

  ceremonies(): PasskeyCeremony[] {
    return [...this.waiting.values()].map(({ ceremony }) => ceremony);
  }

  /**
   * Runs `make` once a person or an operator has approved, and gives undefined if none does.
   * `onWait` is called if nobody has approved in advance.
   */
  async create(
    request: CreationRequest,
    make: (approver: Approver) => Promise<Passkey>,
    { signal, onWait }: { signal: AbortSignal; onWait(ceremony: PasskeyCeremony): void },
  ): Promise<Passkey | undefined> {
    const intent = this.intentFor(request.rp_id);
    if (intent?.mayCreate) {
      const passkey = await make('operator');
      intent.mayCreate = false;
      return passkey;
    }
    const ceremony: PasskeyCeremony = {
      id: randomUUID(),
      kind: 'create',
      ...request,
      session: this.sessionName,
      created_at: new Date().toISOString(),
      expires_at: new Date(Date.now() + LIFETIME_MS).toISOString(),
    };
    return new Promise((resolve) => {
      const settle = (approver?: Approver) => {
        clearTimeout(timer);
        link[Symbol.dispose]();
        this.waiting.delete(ceremony.id);
        this.emit('ceremonies');
        const made = approver ? make(approver) : Promise.resolve(undefined);
        resolve(made);
        return made;
      };
      const timer = setTimeout(settle, LIFETIME_MS);
      const link = addAbortListener(signal, () => void settle());
      this.waiting.set(ceremony.id, { ceremony, settle });
      this.emit('ceremonies');
      onWait(ceremony);
    });
  }

  /** An approval resolves only once the passkey is on disk. */
  decide(id: string, approver: Approver | undefined): Promise<Passkey | undefined> {
    const waiting = this.waiting.get(id);
    if (!waiting) throw noCeremony();
    return waiting.settle(approver);
  }

  intend(intent: PasskeyIntent, { mayCreate }: { mayCreate: boolean }): PasskeyIntended {
    const [rp_id, until] = [intent.rp_id.toLowerCase(), Date.now() + LIFETIME_MS];
    this.intent = { ...intent, rp_id, mayCreate, until };
    this.emit('intent');
    return { rp_id, may_create: mayCreate, expires_at: new Date(until).toISOString() };
  }

  intentFor(rpId: string) {
    const { intent } = this;
    return intent?.rp_id === rpId && intent.until > Date.now() ? intent : undefined;
  }

  async untilIntended(rpId: string, signal: AbortSignal): Promise<void> {
    while (!this.intentFor(rpId)) await once(this, 'intent', { signal });
  }

  /** After a sign-in, so that a sign-out is not undone by the page that follows it. */
  endIntent(rpId: string): void {
    if (this.intentFor(rpId) && !this.intent?.mayCreate) this.intent = undefined;
  }
}

export const noCeremony = () =>
  new ConiferError(
    'passkey-not-found',
    'No request for a passkey waits under that id. It was decided, it expired, or its page has gone.',
  );
