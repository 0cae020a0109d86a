import { hashOf, newSecret } from './secret.ts';

/** Short-lived tokens that stand for a value, kept in memory as hashes. */
export class Tickets<Value> {
  private readonly open = new Map<string, { value: Value; expiresAt: Date }>();

  constructor(
    private readonly prefix: string,
    private readonly lifetimeMs: number,
  ) {}

  issue(value: Value, lifetimeMs = this.lifetimeMs): { token: string; expiresAt: Date } {
    for (const [hash, { expiresAt }] of this.open)
      if (expiresAt.getTime() <= Date.now()) this.open.delete(hash);
    const token = newSecret(this.prefix);
    const expiresAt = new Date(Date.now() + lifetimeMs);
    this.open.set(hashOf(token), { value, expiresAt });
    return { token, expiresAt };
  }

  /** The ticket's value, which stays good. */
  peek(token: string): Value | undefined {
    const ticket = this.open.get(hashOf(token));
    return ticket && ticket.expiresAt.getTime() > Date.now() ? ticket.value : undefined;
  }

  /** The ticket's value, once. */
  redeem(token: string): Value | undefined {
    const value = this.peek(token);
    this.open.delete(hashOf(token));
    return value;
  }
}
