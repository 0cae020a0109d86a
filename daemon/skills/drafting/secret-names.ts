import type { ElementDescriptor, Entry } from '../../contract/handoffs.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import { placeholder } from '../format/template.ts';
import { HIDDEN } from '../recording/redact.ts';
import { type ExampleValues, resembles } from './example-values.ts';
import { freshName } from './names.ts';

const SESSION_SECRET = /\{\{secret:(\w+)\}\}/;
const SECRET_NAME = /pass|pwd|secret|token|otp|pin|code|card|cv[cv]/i;

/** Gives each secret of a recording a name, and binds it to the origins where it was entered. */
export class SecretNames {
  readonly declared: Plan['secrets'] = {};
  private readonly names = new Map<number, string>();
  /** Names in the example whose values were, or seem to have been, entered unseen. */
  private readonly offered: string[] = [];

  /** `values` are the secrets' own, by number, where they are still known. */
  constructor(
    private readonly example: ExampleValues,
    { values, isSecret }: { values: string[]; isSecret(name: string, value: string): boolean },
  ) {
    const likeliest = (a: string, b: string) => Number(SECRET_NAME.test(b)) - Number(SECRET_NAME.test(a));
    for (const name of example.unused().sort(likeliest)) {
      const value = example.valueOf(name) ?? '';
      const number = values.indexOf(value);
      if (number >= 0 && !this.names.has(number)) this.names.set(number, name);
      else if (isSecret(name, value)) this.offered.push(name);
      else continue;
      example.forget(name);
    }
  }

  static seemsSecret(name: string): boolean {
    return SECRET_NAME.test(name);
  }

  /** The entry as a template. `plain` deals with the text that is no secret. */
  template(
    entry: Entry,
    field: ElementDescriptor | undefined,
    origin: string,
    plain: (text: string) => string,
  ): string {
    // It held a secret, as a user name may that is also the password.
    if ('value' in entry && entry.value.includes(HIDDEN)) return this.declare(this.nameFor(field), origin);
    if ('value' in entry) {
      const pieces = entry.value.split(SESSION_SECRET);
      return pieces.map((piece, index) => (index % 2 ? this.declare(piece, origin) : plain(piece))).join('');
    }
    const name = this.names.get(entry.secret) ?? this.nameFor(field);
    this.names.set(entry.secret, name);
    return this.declare(name, origin);
  }

  private nameFor(field: ElementDescriptor | undefined): string {
    const { label, hints } = field?.target ?? {};
    const index = this.offered.findIndex((name) => resembles(name, label) || resembles(name, hints?.field));
    const [offered] = this.offered.splice(Math.max(index, 0), 1);
    const taken = (name: string) =>
      this.example.has(name) || Object.hasOwn(this.declared, name) || [...this.names.values()].includes(name);
    return offered ?? freshName([label, hints?.field, hints?.type], 'secret', taken);
  }

  private declare(name: string, origin: string): string {
    const origins = new Set(this.declared[name]?.origins);
    if (/^https?:/.test(origin)) origins.add(origin);
    this.declared[name] = origins.size ? { origins: [...origins] } : {};
    return placeholder({ name });
  }
}
