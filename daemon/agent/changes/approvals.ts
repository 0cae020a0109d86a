import { randomBytes } from 'node:crypto';
import { addAbortListener, EventEmitter } from 'node:events';
import type { Approval, Decision } from '../../contract/changes.ts';
import { ConiferError } from '../../contract/errors.ts';

const PATIENCE_MS = 15 * 60_000;

export type Ending = Decision | 'expired' | 'withdrawn';

export const NOT_ALLOWED: Partial<Record<Ending, string>> = {
  refuse: 'A person refused it.',
  expired: `Nobody allowed it within ${PATIENCE_MS / 60_000} minutes.`,
  withdrawn: 'It was withdrawn before anybody allowed it.',
};

export interface Question
  extends Pick<Approval, 'kind' | 'summary' | 'request' | 'page' | 'fields' | 'skill'> {
  /** Tells which questions are alike. */
  topic?: string;
  picture?: Promise<Buffer | undefined>;
  /** What allowing does. If it throws, the person gets the error and the question stays. */
  onAllow?(): void;
}

interface Waiting {
  approval: Approval;
  question: Question;
  end(ending: Ending): void;
}

/** What one session has asked of a person. None outlasts the daemon, and neither does what it holds. */
export class Approvals extends EventEmitter<{ asked: [Approval]; ended: [] }> {
  private readonly waiting = new Map<string, Waiting>();

  constructor(private readonly session: string) {
    super();
  }

  /** `signal` withdraws it. */
  ask(question: Question, signal: AbortSignal): Promise<Ending> {
    if (signal.aborted) return Promise.resolve('withdrawn');
    const { picture, onAllow: _, topic: __, ...shown } = question;
    const approval: Approval = {
      id: randomBytes(6).toString('hex'),
      session: this.session,
      ...shown,
      picture: picture !== undefined,
      created_at: new Date().toISOString(),
      expires_at: new Date(Date.now() + PATIENCE_MS).toISOString(),
    };
    void picture?.then((jpeg) => Object.assign(approval, { picture: jpeg !== undefined }));
    return new Promise((resolve) => {
      const end = (ending: Ending) => {
        clearTimeout(timer);
        link[Symbol.dispose]();
        this.waiting.delete(approval.id);
        resolve(ending);
        this.emit('ended');
      };
      const timer = setTimeout(end, PATIENCE_MS, 'expired').unref();
      const link = addAbortListener(signal, () => end('withdrawn'));
      this.waiting.set(approval.id, { approval, question, end });
      this.emit('asked', approval);
    });
  }

  has(id: string): boolean {
    return this.waiting.has(id);
  }

  list(): Approval[] {
    return [...this.waiting.values()].map(({ approval }) => approval);
  }

  async picture(id: string): Promise<Buffer> {
    const jpeg = await this.waiting.get(id)?.question.picture;
    if (jpeg) return jpeg;
    throw new ConiferError('file-not-found', "There is no picture of it. Open the session's live view.");
  }

  decide(id: string, decision: Decision): void {
    const waiting = this.waiting.get(id);
    if (decision !== 'refuse') waiting?.question.onAllow?.();
    waiting?.end(decision);
  }

  /** Ends every question that `fits`, as something else has answered it. */
  settle(fits: (question: Question) => boolean, ending: Ending): void {
    for (const { question, end } of [...this.waiting.values()]) if (fits(question)) end(ending);
  }
}
