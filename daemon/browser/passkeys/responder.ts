import pLimit, { type LimitFunction } from 'p-limit';
import { ConiferError } from '../../contract/errors.ts';
import type { Passkey } from '../../contract/passkeys.ts';
import { Progress } from '../../util/progress.ts';
import type { StoredPasskey } from '../../vault/passkey-store.ts';
import type { SessionPasskeys } from '../../vault/session-passkeys.ts';
import type { Tab } from '../tab.ts';
import { Authenticator } from './authenticator.ts';
import type { PasskeyCall } from './calls.ts';
import { heedSignal } from './signals.ts';

/** A virtual authenticator answers at once, so this only ends a page that never asks it. */
const ANSWER_WAIT_MS = 15_000;

/** Answers the WebAuthn calls of one window from the Computer's passkeys. */
export class PasskeyResponder {
  /** Chromium allows a tab one built-in authenticator at a time. */
  private readonly turns = new WeakMap<Tab, LimitFunction>();

  constructor(
    private readonly passkeys: SessionPasskeys,
    /** Tells whoever drives the window what happened. */
    private readonly notify: (text: string) => void,
  ) {}

  async answer(call: PasskeyCall, tab: Tab): Promise<void> {
    if (tab.clientsWithAuthenticators.size) return call.reply('unchanged');
    try {
      if (call.request.kind === 'get') await this.signIn(call, tab);
      else if (call.request.kind === 'create') await this.create(call, tab);
      else heedSignal(this.passkeys.store, call);
    } catch (error) {
      if (error instanceof ConiferError && !call.signal.aborted)
        this.notify(`The site's request for a passkey was refused. ${error.message}`);
      call.reply(false);
    }
  }

  private async signIn(call: PasskeyCall, tab: Tab): Promise<void> {
    const { rpId, conditional } = call.request;
    const { store } = this.passkeys;
    const site = JSON.stringify(rpId);
    // Such an offer comes with every visit to the sign-in page, so to take it would undo each sign-out.
    if (conditional) await this.passkeys.untilIntended(rpId, call.signal);
    const passkey = this.choose(call);
    if (!passkey) this.notify(`The site asked for a passkey, and this Computer has none for ${site}.`);
    // An empty authenticator too, or any page could learn which sites the Computer has passkeys for.
    await this.withAuthenticator(call, tab, passkey, async () => {
      if (!passkey) return call.reply(false);
      store.noteUse(passkey.id);
      this.passkeys.endIntent(rpId);
      this.notify(`The site was given this Computer's passkey for ${site}.`);
      call.reply('proceed');
    });
  }

  private choose({ request: { rpId, listed } }: PasskeyCall): StoredPasskey | undefined {
    const user = this.passkeys.intentFor(rpId)?.user_name;
    return this.passkeys.store
      .forSite(rpId)
      .filter(({ user_name }) => user === undefined || user_name === user)
      .find(({ id, discoverable, revoked_at }) =>
        listed.length ? listed.includes(id) : discoverable && !revoked_at,
      );
  }

  private async create(call: PasskeyCall, tab: Tab): Promise<void> {
    const { rpId, listed, conditional, userName, userDisplayName } = call.request;
    const { store } = this.passkeys;
    // The site would make one unasked.
    if (conditional) return call.reply(false);
    if (call.request.unsupported)
      throw new ConiferError(
        'invalid-field',
        "It requires largeBlob, which the Computer's passkeys don't have.",
      );
    // Chromium then tells the site that this device has one already.
    const existing = store.forSite(rpId).find(({ id }) => listed.includes(id));
    if (existing) return this.withAuthenticator(call, tab, existing, async () => call.reply(false));

    store.assertWritable();
    const site = JSON.stringify(rpId);
    const made = await this.passkeys.create(
      { rp_id: rpId, origin: call.origin, user_name: userName, user_display_name: userDisplayName },
      (approver) => this.register(call, tab, approver),
      {
        signal: call.signal,
        onWait: ({ id }) =>
          this.notify(
            `The site asks to create a passkey for ${site}, and waits until a person or an operator approves or denies request ${id}.`,
          ),
      },
    );
    if (!call.signal.aborted || made) this.notify(`A passkey for ${site} was ${made ? '' : 'not '}created.`);
    if (!made) call.reply(false);
  }

  /** The site hears of the passkey only once it is on disk. */
  private async register(call: PasskeyCall, tab: Tab, approver: Passkey['approved_by']): Promise<Passkey> {
    const { rpId, roaming, userName, userDisplayName } = call.request;
    try {
      return await this.withAuthenticator(call, tab, undefined, async (authenticator) => {
        const made = await authenticator.created();
        if (made?.rp_id !== rpId) throw new Error('The page made another passkey than it had announced.');
        const passkey = this.passkeys.store.add({
          ...made,
          roaming,
          user_name: userName,
          user_display_name: userDisplayName,
          approved_by: approver,
          created_at: new Date().toISOString(),
        });
        call.reply('proceed');
        return passkey;
      });
    } catch (cause) {
      if (cause instanceof ConiferError) throw cause;
      const message = 'No passkey was made: the page has gone, or Chromium refused its request.';
      throw new ConiferError('passkey-not-found', message, {}, { cause });
    }
  }

  /** Lets the page ask Chromium, and runs `answered` if it gets a credential. */
  private withAuthenticator<Result>(
    call: PasskeyCall,
    tab: Tab,
    passkey: StoredPasskey | undefined,
    answered: (authenticator: Authenticator) => Promise<Result>,
  ): Promise<Result> {
    const inTurn = this.turns.get(tab) ?? pLimit(1);
    this.turns.set(tab, inTurn);
    return inTurn(async () => {
      call.signal.throwIfAborted();
      const authenticator = await Authenticator.plugIn(tab.session, passkey ?? call.request);
      try {
        if (passkey) await authenticator.load(passkey, this.passkeys.store.nextCounter());
        await Progress.run({ timeoutMs: ANSWER_WAIT_MS, signal: call.signal }, ({ signal }) =>
          call.proceed(signal),
        );
        return await answered(authenticator);
      } finally {
        authenticator.unplug();
      }
    });
  }
}
