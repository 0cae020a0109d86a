import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { ConiferError } from '../../contract/errors.ts';
import type { PageAction } from '../../contract/page.ts';
import type { VaultEntry, VaultSignIn } from '../../contract/vault.ts';
import type { Page } from '../../page/page.ts';
import { clip } from '../../page/text-parts.ts';
import { Progress } from '../../util/progress.ts';
import type { SignInForm } from './form-types.ts';
import type { VaultSecrets } from './vault-secrets.ts';

const SCRIPT = 'dist/skills/injected/sign-in-form.entry.js';
/** How long a page may take to show a form, and a site to answer one. */
const FORM_WAIT_MS = 5000;
const ANSWER_WAIT_MS = 20_000;
/** How long a page must go without a form before that counts. */
const QUIET_MS = 1000;
const LOOK_EVERY_MS = 100;

type Field = 'username' | 'password' | 'code';

const fieldOf = (form?: SignInForm) =>
  (['password', 'code', 'username'] as const).find((field) => form?.[field]);
const asksForAccount = (form?: SignInForm) => Boolean(form?.password ?? form?.username);

/** Signs in with a password of the vault, and its account's code, by filling in the site's own form. */
export class FormSignIn {
  /** A user name can't guess it, and so can't pass for a secret. */
  private readonly mark = randomUUID();
  private readonly sent = new Set<Field>();
  private readonly start: string;
  private url = '';

  constructor(
    private readonly page: Page,
    private readonly entry: VaultEntry,
    private readonly secrets: VaultSecrets,
    private readonly signal: AbortSignal,
  ) {
    // Never the caller's choice: another page of the site may send a password field's text elsewhere.
    this.start = entry.url ?? entry.origins[0] ?? '';
  }

  async run(): Promise<VaultSignIn> {
    const began = Date.now();
    await this.act({ action: 'navigate', url: this.start });
    let form = await this.look(FORM_WAIT_MS, (form) => asksForAccount(form) || Boolean(form.link));
    const shownAfterMs = Date.now() - began;
    if (form?.link && !asksForAccount(form)) {
      await this.act({ action: 'click', ref: form.link });
      form = await this.look(FORM_WAIT_MS, asksForAccount);
    }
    if (!asksForAccount(form)) {
      const message =
        "The page shows no sign-in form. The Computer may be signed in already, or the entry's url may be wrong.";
      return this.result('no_form', message, form);
    }

    for (let field = this.next(form); form && field; field = this.next(form)) {
      if (this.sent.has(field)) return this.result('refused', `The site did not take the ${field}.`, form);
      if (form.code && this.secrets.vault.seedsFor(this.entry, form.origin).length !== 1) {
        const message =
          'The site asks for a code, and the vault has no single TOTP seed for that origin and user name.';
        return this.result(this.sent.size ? 'unconfirmed' : 'no_form', message, form);
      }
      await this.submit(form, field);
      form = await this.answerTo(form, field);
    }
    return this.confirm(form, shownAfterMs);
  }

  /** A signed-in page may have a field for a user name too. */
  private next(form?: SignInForm): Field | undefined {
    const field = fieldOf(form);
    return field === 'username' && this.sent.has('password') ? undefined : field;
  }

  private async submit(form: SignInForm, last: Field): Promise<void> {
    const { name, username, origins } = this.entry;
    if (!origins.includes(form.origin))
      throw new ConiferError(
        'forbidden',
        `The sign-in form is on ${form.origin}, which is not among ${name}'s origins.`,
      );
    if (form.username && last !== 'code') {
      if (!username)
        throw new ConiferError('invalid-field', `The form asks for a user name, and ${name} has none.`);
      await this.act({ action: 'fill', ref: form.username, text: username });
    }
    if (form.password) await this.act({ action: 'fill', ref: form.password, text: this.mark + name });
    this.sent.add(last);
    const seed = form.code && this.secrets.vault.seedsFor(this.entry, form.origin)[0]?.name;
    try {
      if (seed) {
        await this.secrets.vault.untilCodesAreFresh([seed], this.signal);
        await this.act({ action: 'type', ref: form.code, text: this.mark + seed });
        this.sent.add('code');
      }
      const send = form.button ? ({ action: 'click', ref: form.button } as const) : undefined;
      await this.act(send ?? { action: 'press', ref: form[last], key: 'Enter' });
    } catch (error) {
      // Many forms send a code by themselves at its last digit.
      const gone = error instanceof ConiferError && /stale-ref|target-not-ready/.test(error.slug);
      if (!seed || !gone) throw error;
    }
  }

  /** Waits until the field has gone or a new error shows, and then for the next form, if one comes. */
  private async answerTo(before: SignInForm, field: Field): Promise<SignInForm | undefined> {
    const answered = (form: SignInForm) =>
      form[field] !== before[field] ||
      fieldOf(form) !== field ||
      (form.errors !== '' && form.errors !== before.errors);
    const form = await this.look(ANSWER_WAIT_MS, answered);
    if (this.next(form)) return form;
    return this.look(this.sent.has('password') ? QUIET_MS : FORM_WAIT_MS, (form) => Boolean(this.next(form)));
  }

  /** That a form has gone proves little, so this goes back to where the site asked for a sign-in. */
  private async confirm(last: SignInForm | undefined, shownAfterMs: number): Promise<VaultSignIn> {
    if (!this.sent.has('password'))
      return this.result('unconfirmed', 'The site never asked for the password.', last);
    const unconfirmed = this.result(
      'unconfirmed',
      'The password was sent, but the site still wants a sign-in.',
      last,
    );
    const landing = this.url;
    // A new tab has only what other sessions will have.
    await this.act({ action: 'tabs', open: this.start });
    const asks = (form?: SignInForm) => Boolean(fieldOf(form) ?? form?.link);
    const patience = Math.min(QUIET_MS + 2 * shownAfterMs, ANSWER_WAIT_MS);
    let form = await this.look(patience, asks);
    // Some sites show their form to those who are signed in too.
    if (asks(form) && last?.signOut && !last.unfinished) {
      await this.act({ action: 'navigate', url: landing });
      form = await this.look(patience, asks);
      if (!form?.signOut) return unconfirmed;
    }
    const broken = !form?.text || form.status >= 400 || !form.origin.startsWith('http');
    const sameError = form?.errors && form.errors === last?.errors;
    if (asks(form) || broken || sameError || form?.unfinished) return unconfirmed;
    const as = this.entry.username ? ` as ${this.entry.username}` : '';
    return this.result('signed_in', `Signed in to ${new URL(this.start).host}${as}.`);
  }

  /** The frame that has most of a form, as soon as `fits` holds for it, or else after `ms`. */
  private async look(ms: number, fits: (form: SignInForm) => boolean): Promise<SignInForm | undefined> {
    for (const until = Date.now() + ms; ; await delay(LOOK_EVERY_MS, undefined, { signal: this.signal })) {
      const tab = await this.page.activeTab(this.signal);
      const read = tab
        .frames()
        .map((frame) => frame.call<SignInForm>(SCRIPT, 'signInForm').catch(() => undefined));
      const forms = await Promise.all(read.map((form) => Progress.atMost(FORM_WAIT_MS, form)));
      const form = forms.find((form) => form?.password) ?? forms.find(fieldOf) ?? forms[0];
      this.url = tab.url;
      if ((form && fits(form)) || Date.now() > until) return form;
    }
  }

  private async act(action: PageAction): Promise<void> {
    const { secrets, mark } = this;
    await this.page.run(action, this.signal, {
      quiet: true,
      redact: secrets.redact,
      reveal: (text, origin, field) =>
        text.startsWith(mark) ? secrets.reveal(text.slice(mark.length), origin, field) : text,
    });
  }

  private result(status: VaultSignIn['status'], message: string, form?: SignInForm): VaultSignIn {
    const { redact } = this.secrets;
    const words = form && clip(redact(form.errors || form.text), 300);
    return {
      status,
      message: words ? `${message} It says: ${JSON.stringify(words)}` : message,
      url: redact(this.url.replace(/[?#].*/, '')),
    };
  }
}
