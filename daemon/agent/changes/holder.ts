import { addAbortListener } from 'node:events';
import type { SessionSecrets } from '../../access/secrets.ts';
import type { WireRequest } from '../../browser/wire/entries.ts';
import { maskTokens } from '../../page/mask-tokens.ts';
import { clip } from '../../page/text-parts.ts';
import { type Approvals, NOT_ALLOWED, type Question } from './approvals.ts';
import { describeRequest } from './held-request.ts';
import { kindOf } from './prompts.ts';
import type { WindowChanges } from './window-changes.ts';

const MOST_HELD = 10;

export interface HoldingSession {
  readonly secrets: SessionSecrets;
  readonly approvals: Approvals;
  readonly signal: AbortSignal;
  picture(): Promise<Buffer | undefined>;
}

/** Holds a session's requests for a person, and remembers what they decided. */
export class Holder {
  /** Counts the requests that have been held. */
  holds = 0;
  private readonly allowedKinds = new Set<string>();
  private readonly refusedInTurn = new Set<string>();
  private readonly deniedOrigins = new Set<string>();

  constructor(private readonly session: HoldingSession) {}

  get isWaiting(): boolean {
    return this.session.approvals.list().some(({ kind }) => kind === 'request');
  }

  allows(request: WireRequest): boolean {
    return this.allowedKinds.has(kindOf(request));
  }

  /** Whether a request to that site was held, and not allowed. */
  hasDenied(url: string): boolean {
    return this.deniedOrigins.has(URL.parse(url)?.origin ?? '');
  }

  /** What was held for a turn is withdrawn, and what was refused in it may be asked again. */
  endTurn(): void {
    this.refusedInTurn.clear();
    this.session.approvals.settle(({ kind }) => kind === 'request', 'withdrawn');
  }

  /** Resolves with why it may not leave, if it may not. */
  async hold(
    request: WireRequest,
    window: WindowChanges,
    why: string,
    isInTurn: boolean,
  ): Promise<string | undefined> {
    const { approvals } = this.session;
    const kind = kindOf(request);
    if (this.refusedInTurn.has(kind)) return NOT_ALLOWED.refuse;
    if (approvals.list().length >= MOST_HELD) return `${MOST_HELD} others wait for a person already.`;

    this.holds++;
    const withdrawal = new AbortController();
    const link = addAbortListener(this.session.signal, () => withdrawal.abort());
    // Its page has given it up, or has gone.
    const check = () => (request.failure || window.isClosed) && withdrawal.abort();
    window.on('change', check);
    const ending = await approvals.ask(this.questionOn(request, window, why), withdrawal.signal);
    window.off('change', check);
    link[Symbol.dispose]();
    if (ending === 'allow_kind') {
      this.allowedKinds.add(kind);
      approvals.settle(({ topic }) => topic === kind, 'allow');
    }
    if (ending === 'refuse' && isInTurn) this.refusedInTurn.add(kind);
    if (NOT_ALLOWED[ending]) this.deniedOrigins.add(new URL(request.url).origin);
    return NOT_ALLOWED[ending];
  }

  private questionOn(request: WireRequest, window: WindowChanges, why: string): Question {
    const redact = window.isPrivate ? undefined : this.session.secrets.redact;
    const { url, title } = window.pageOf(request.tab);
    return {
      kind: 'request',
      ...describeRequest(request, { after: window.prompts.latest, why, redact }),
      page: redact && { url: clip(maskTokens(redact(url)), 500), title: clip(redact(title), 200) },
      picture: redact && this.session.picture(),
      topic: kindOf(request),
    };
  }
}
