import { randomBytes, randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { Webhook as Signer } from 'standardwebhooks';
import { ConiferError, messageOf } from '../contract/errors.ts';
import type { AddedWebhook, AddWebhook, Webhook, WebhookEvent } from '../contract/runs.ts';
import type { RunsDatabase } from './database.ts';
import { now } from './run-store.ts';

const MOST_WEBHOOKS = 20;
const ANSWER_MS = 15_000;
/** The Standard Webhooks schedule, in seconds. */
const RETRIES = [5, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400];
const THROTTLING = [429, 502, 504];
const THROTTLED_S = 60;
const LONGEST_REST_S = 86_400;

type Stored = Omit<AddedWebhook, 'pending'> & { rests_until?: number };
type Failure = { error: string; status?: number; waitSeconds?: number };
type Message = { id: string; webhook_id: string; body: string; attempts: number; due_at: number };

/** Retry-After is seconds, or a date. */
const secondsIn = (header: string) =>
  (/^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000) || undefined;

/** Tells addresses of a Computer's events, at least once. A message is stored before it is sent. */
export class Webhooks {
  /** What must not reach the disk, by message. */
  private readonly unstored = new Map<string, object>();
  /** By webhook, so that a slow address holds up no other. */
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly sending = new Map<string, AbortController>();

  constructor(
    private readonly db: RunsDatabase,
    private readonly computer: { id: string; name: string; log: Logger },
  ) {}

  list(): Webhook[] {
    return this.all().map(({ secret: _, rests_until: _rest, ...webhook }) => {
      const [{ pending = 0 } = {}] = this.db.rows<{ pending: number }>(
        'SELECT count(*) AS pending FROM messages WHERE webhook_id = ?',
        webhook.id,
      );
      return { ...webhook, pending };
    });
  }

  add(request: AddWebhook): AddedWebhook {
    if (this.all().length >= MOST_WEBHOOKS)
      throw new ConiferError(
        'invalid-field',
        `A Computer has at most ${MOST_WEBHOOKS} webhooks. Delete one.`,
      );
    const webhook = { id: randomUUID(), ...request, secret: `whsec_${randomBytes(32).toString('base64')}` };
    this.db.durably(() =>
      this.db.run('INSERT INTO webhooks VALUES (?, ?)', webhook.id, JSON.stringify(webhook)),
    );
    return { ...webhook, pending: 0 };
  }

  delete(id: string): void {
    this.db.durably(() => {
      if (!this.db.run('DELETE FROM webhooks WHERE id = ?', id))
        throw new ConiferError('webhook-not-found', 'No webhook has that id. List the webhooks.');
      this.db.run('DELETE FROM messages WHERE webhook_id = ?', id);
    });
  }

  /** `unstored` is added to the data for as long as this daemon lives. */
  send(type: WebhookEvent, data: object, unstored?: object): void {
    const { id: computerId, name } = this.computer;
    const body = JSON.stringify({
      type,
      timestamp: now(),
      data: { computer: { id: computerId, name }, ...data },
    });
    for (const webhook of this.all().filter(({ events, disabled }) => !disabled && events.includes(type))) {
      const id = `msg_${randomUUID()}`;
      this.db.run('INSERT INTO messages VALUES (?, ?, ?, 0, ?)', id, webhook.id, body, Date.now());
      if (unstored) this.unstored.set(id, unstored);
      this.plan(webhook.id);
    }
  }

  resume(): void {
    for (const { id } of this.all()) this.plan(id);
  }

  close(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
    for (const abort of this.sending.values()) abort.abort();
  }

  private all(): Stored[] {
    return this.db.records('SELECT record FROM webhooks ORDER BY rowid');
  }

  private plan(webhookId: string): void {
    clearTimeout(this.timers.get(webhookId));
    const [next] = this.db.rows<Message>(
      'SELECT * FROM messages WHERE webhook_id = ? ORDER BY due_at LIMIT 1',
      webhookId,
    );
    if (!next || this.sending.has(webhookId)) return;
    const attempt = () =>
      this.attempt(next).then(
        () => this.plan(webhookId),
        (err) => {
          this.computer.log.warn({ err }, "a webhook's message could not be updated");
          this.timers.set(webhookId, setTimeout(() => this.plan(webhookId), THROTTLED_S * 1000).unref());
        },
      );
    const { rests_until = 0 } = this.all().find(({ id }) => id === webhookId) ?? {};
    this.timers.set(
      webhookId,
      setTimeout(attempt, Math.max(0, Math.max(next.due_at, rests_until) - Date.now())),
    );
  }

  private async attempt(message: Message): Promise<void> {
    const { id, webhook_id, attempts } = message;
    const webhook = this.all().find((each) => each.id === webhook_id);
    if (!webhook) return;
    const failure = await this.post(webhook, message);
    const last_error = failure?.error;
    const disabled = failure?.status === 410 || undefined;
    if (!this.db.exists) return;
    this.db.run(
      'UPDATE webhooks SET record = ? WHERE id = ?',
      JSON.stringify({ ...webhook, last_error, disabled }),
      webhook_id,
    );
    if (disabled) return void this.db.run('DELETE FROM messages WHERE webhook_id = ?', webhook_id);
    // An address that is overloaded gets a rest from all its messages, also from those yet to come.
    const asked = failure?.waitSeconds ?? (THROTTLING.includes(failure?.status ?? 0) ? THROTTLED_S : 0);
    this.db.run(
      "UPDATE webhooks SET record = json_set(record, '$.rests_until', ?) WHERE id = ?",
      Date.now() + Math.min(asked, LONGEST_REST_S) * 1000,
      webhook_id,
    );
    const wait = last_error && RETRIES[attempts];
    if (wait)
      this.db.run(
        'UPDATE messages SET attempts = ?, due_at = ? WHERE id = ?',
        attempts + 1,
        Date.now() + wait * 1000,
        id,
      );
    else {
      if (last_error)
        this.computer.log.error(
          { webhook: webhook_id, reason: last_error },
          "a webhook's message was given up",
        );
      this.db.run('DELETE FROM messages WHERE id = ?', id);
      this.unstored.delete(id);
    }
  }

  /** Resolves with what went wrong, if anything. */
  private async post(
    { id: webhookId, url, secret }: Stored,
    { id, body: stored }: Message,
  ): Promise<Failure | undefined> {
    const event = JSON.parse(stored);
    const body = JSON.stringify({ ...event, data: { ...event.data, ...this.unstored.get(id) } });
    const time = new Date();
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(time.getTime() / 1000)),
      'webhook-signature': new Signer(secret).sign(id, time, body),
    };
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(new Error('It gave no answer in time.')), ANSWER_MS);
    this.sending.set(webhookId, abort);
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body,
        redirect: 'manual',
        signal: abort.signal,
      });
      await response.body?.cancel();
      const { ok, status } = response;
      const waitSeconds = secondsIn(response.headers.get('retry-after') ?? '');
      return ok ? undefined : { error: `It answered ${status}.`, status, waitSeconds };
    } catch (error) {
      return { error: messageOf((error as Error).cause ?? error) };
    } finally {
      clearTimeout(timer);
      this.sending.delete(webhookId);
    }
  }
}
