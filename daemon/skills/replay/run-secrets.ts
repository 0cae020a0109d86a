import { randomUUID } from 'node:crypto';
import { placeholder, SessionSecrets } from '../../access/secrets.ts';
import type { Secrets } from '../../contract/agent.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { ParamValue, Plan } from '../../contract/skill-steps.ts';
import { type Lookup, render } from '../format/template.ts';
import { SHORTEST_SEARCHED } from '../recording/redact.ts';
import { Stop } from './stop.ts';

/** The secrets of one run: given with it, or else the session's of the same name. */
export class RunSecrets {
  /** A parameter's value can't guess it, and so can't pass for a secret's placeholder. */
  private readonly mark = randomUUID();
  private readonly hidden = new SessionSecrets();

  /** `lent` are the names of those session secrets that the caller may use. */
  constructor(
    private readonly declared: Plan['secrets'],
    private readonly given: Record<string, ParamValue>,
    private readonly session: SessionSecrets,
    lent: string[],
  ) {
    const missing = Object.keys(declared).filter(
      (name) => !Object.hasOwn(given, name) && !lent.includes(name),
    );
    if (missing.length)
      throw new ConiferError(
        'invalid-field',
        `The skill needs the secret ${missing.join(' and ')}. Pass it in "secrets".`,
      );
    for (const name of Object.keys(declared)) {
      const value = Object.hasOwn(given, name) ? String(given[name]) : '';
      if (value.trim().length >= SHORTEST_SEARCHED) this.hidden.conceal(value);
    }
  }

  /** The text to enter, with a stand-in for each secret that `reveal` fills once the frame is known. */
  entry(template: string, lookup: Lookup): string {
    return render(template, (use) =>
      Object.hasOwn(this.declared, use.name) ? `<${this.mark} ${use.name}>` : lookup(use),
    );
  }

  readonly reveal = (text: string, origin: string): string =>
    text.replace(new RegExp(`<${this.mark} (\\w+)>`, 'g'), (_, name: string) => {
      const origins = this.declared[name]?.origins?.map((url) => new URL(url).origin);
      if (origins && !origins.includes(origin))
        throw new Stop(
          'secret_refused',
          `The secret ${name} is for ${origins.join(', ')} only, not for ${origin}.`,
        );
      return Object.hasOwn(this.given, name)
        ? String(this.given[name])
        : this.session.reveal(placeholder(name), origin);
    });

  forAgent(): Secrets {
    const names = Object.keys(this.declared).filter(
      (name) => Object.hasOwn(this.given, name) && this.given[name] !== '',
    );
    return Object.fromEntries(
      names.map((name) => [name, { value: String(this.given[name]), origins: this.declared[name]?.origins }]),
    );
  }

  readonly redact = (text: string): string => this.hidden.redact(this.session.redact(text));
}
