import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { getDomainWithoutSuffix } from 'tldts';
import { ConiferError } from '../../contract/errors.ts';
import type { PageAction } from '../../contract/page.ts';
import type { SignInCheck } from '../../contract/sign-in.ts';
import type { VaultEntry, VaultSignIn } from '../../contract/vault.ts';
import type { Page } from '../../page/page.ts';
import { clip } from '../../page/text-parts.ts';
import { Progress } from '../../util/progress.ts';
import { SIGN_IN_SCRIPT, type SignInForm } from './form-types.ts';
import { originOf, withoutQuery } from './sign-in-check.ts';
import type { VaultSecrets } from './vault-secrets.ts';

/** How long a page may take to show a form, and a site to answer one. */
const FORM_WAIT_MS = 5000;
const ANSWER_WAIT_MS = 20_000;
const LOOK_EVERY_MS = 100;
/** Such as "Sign in", "Sign in with …", and the provider's "Continue". */
const MOST_CLICKS = 4;

type Field = 'username' | 'password' | 'code';

const isGone = (error: unknown, slugs: RegExp) => error instanceof ConiferError && slugs.test(error.slug);

const fieldOf = (form?: SignInForm) =>
  (['password', 'code', 'username'] as const).find((field) => form?.[field]);

/** The private window that the page tools drive. */
export interface SignInWindow {
  page: Page;
  untilAtRest(): Promise<unknown>;
  /**
   * Whether a new tab at the start is still asked to sign in. It closes the other tabs.
   * `isNew`: the sign-in can't be an earlier one, since a page that asked no longer does, or the browser held nothing.
   */
  check(landing: string): Promise<SignInCheck & { isNew: boolean }>;
}

/** Signs in with a password of the vault, and its account's code, by filling in the site's own form. */
export class FormSignIn {
  /** A user name can't guess it, and so can't pass for a secret. */
  private readonly mark = randomUUID();
  private readonly sent = new Set<Field>();
  private readonly clicked = new Set<string>();
  private readonly start: string;
  private url = '';

  constructor(
    private readonly window: SignInWindow,
    private readonly entry: VaultEntry,
    private readonly secrets: VaultSecrets,
    private readonly signal: AbortSignal,
  ) {
    // Never the caller's choice: another page of the site may send a password field's text elsewhere.
    this.start = entry.url ?? entry.origins[0] ?? '';
  }

  async run(): Promise<VaultSignIn> {
    await this.act({ action: 'navigate', url: this.start });
    let form = await this.nextPage(FORM_WAIT_MS);
    while (form) {
      const [field, way] = [this.next(form), this.wayOn(form)];
      if (way) {
        this.clicked.add(way);
        await this.act({ action: 'click', ref: way }).catch((error) => {
          if (!isGone(error, /tab-not-found/)) throw error;
        });
        form = await this.nextPage(0);
        continue;
      }
      if (!field) break;
      if (this.sent.has(field)) return this.result('refused', `The site did not take the ${field}.`, form);
      if (form.code && this.secrets.vault.seedsFor(this.entry, form.origin).length !== 1) {
        const message =
          'The site asks for a code, and the vault has no single TOTP seed for that origin and user name.';
        return this.result(this.sent.size ? 'unconfirmed' : 'no_form', message, form);
      }
      await this.submit(form, field);
      form = await this.answerTo(form, field);
    }
    return this.confirm(form);
  }

  /** What to click on a page that has no form for this entry. */
  private wayOn(form: SignInForm): string | undefined {
    const { origins } = this.entry;
    const isOurs = origins.includes(form.origin);
    if (this.clicked.size >= MOST_CLICKS || (isOurs && this.next(form))) return undefined;
    // Only the entry's provider is told to go on, and only to the entry's own site.
    const consent = isOurs && form.origin !== originOf(this.start) ? form.consent : undefined;
    const names = origins.flatMap((origin) => getDomainWithoutSuffix(origin) ?? []);
    const named = form.providers.filter(({ label }) =>
      names.some((name) => label.toLowerCase().includes(name)),
    );
    const [provider, rival] = named.length ? named : form.providers;
    const ways = this.sent.size
      ? [consent]
      : [consent, this.next(form) ? undefined : form.link, rival ? undefined : provider?.ref];
    return ways.find((way) => way && !this.clicked.has(way));
  }

  /** The page once there is something to do on it, or once it has come to rest without. */
  private async nextPage(waitMs: number): Promise<SignInForm | undefined> {
    const isNew = (form?: SignInForm) => {
      const field = this.next(form);
      return Boolean(form && (field ? !this.sent.has(field) : this.wayOn(form)));
    };
    const form = await this.look(0, isNew);
    if (isNew(form) && this.next(form) && this.entry.origins.includes(form?.origin ?? '')) return form;
    await this.window.untilAtRest();
    return this.look(waitMs, (form) => form.signOut || isNew(form));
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
    // The name that was sent may still show, behind the question for the password.
    if (form.username && last !== 'code' && !(form.isNamed && this.sent.has('username'))) {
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
      // Many forms send a code by themselves at its last digit, and a pop-up closes once it is done.
      if (!isGone(error, seed ? /stale-ref|target-not-ready|tab-not-found/ : /tab-not-found/)) throw error;
    }
  }

  /** Waits until the field has gone or a new error shows, and then for the next form, if one comes. */
  private async answerTo(before: SignInForm, field: Field): Promise<SignInForm | undefined> {
    const answered = (form: SignInForm) =>
      form[field] !== before[field] ||
      fieldOf(form) !== field ||
      (form.errors !== '' && form.errors !== before.errors);
    await this.look(ANSWER_WAIT_MS, answered);
    return this.nextPage(this.sent.has('password') ? 0 : FORM_WAIT_MS);
  }

  /** That a form has gone proves little, so this goes back to where the site asked for a sign-in. */
  private async confirm(last: SignInForm | undefined): Promise<VaultSignIn> {
    const noForm =
      "The page shows no sign-in form. The Computer may be signed in already, or the entry's url may be wrong.";
    if (!this.sent.size && !this.clicked.size) return this.result('no_form', noForm, last);
    const { state, message, isNew } = await this.window.check(this.url);
    const { host } = new URL(this.start);
    if (state === 'signed_in') {
      const { username } = this.entry;
      if (isNew && this.sent.has('password'))
        return this.result('signed_in', `Signed in to ${host}${username ? ` as ${username}` : ''}.`);
      const why = this.sent.has('password')
        ? `The form was sent, but ${host} may have been signed in before`
        : `A new tab is signed in to ${host}, but the password was never asked for`;
      const whose = `${why}, so whose account it has could not be told. Sign out first to be sure.`;
      return this.result(this.sent.size ? 'unconfirmed' : 'no_form', whose, last);
    }
    if (!this.sent.size) return this.result('no_form', noForm, last);
    const sent = this.sent.has('password')
      ? `The password was sent. ${message}`
      : 'The site never asked for the password.';
    return this.result('unconfirmed', sent, last);
  }

  /** The frame that has most of a form, as soon as `fits` holds for it, or else after `ms`. */
  private async look(ms: number, fits: (form: SignInForm) => boolean): Promise<SignInForm | undefined> {
    for (const until = Date.now() + ms; ; await delay(LOOK_EVERY_MS, undefined, { signal: this.signal })) {
      const tab = await this.window.page.activeTab(this.signal).catch((error) => {
        if (!isGone(error, /tab-not-found/)) throw error;
      });
      if (!tab) continue;
      const read = tab
        .frames()
        .map((frame) => frame.call<SignInForm>(SIGN_IN_SCRIPT, 'signInForm').catch(() => undefined));
      const forms = await Promise.all(read.map((form) => Progress.atMost(FORM_WAIT_MS, form)));
      const form = forms.find((form) => form?.password) ?? forms.find(fieldOf) ?? forms[0];
      this.url = tab.url;
      // Between two pages there is no answer.
      if (form ? fits(form) || Date.now() >= until : Date.now() > until + FORM_WAIT_MS) return form;
    }
  }

  private async act(action: PageAction): Promise<void> {
    const { secrets, mark } = this;
    await this.window.page.run(action, this.signal, {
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
      url: redact(withoutQuery(this.url)),
    };
  }
}
