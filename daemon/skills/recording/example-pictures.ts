import { SessionSecrets } from '../../access/secrets.ts';
import type { RecordedAction } from '../../contract/handoffs.ts';

const KEPT = 200;

export type Picture = Promise<Buffer | undefined>;

const keyOf = ({ tab, at }: RecordedAction) => `${tab} ${at}`;

/** What a session's page showed after its latest recorded actions. They stay in memory until a draft takes some. */
export class ExamplePictures {
  private readonly all = new Map<string, Picture>();

  constructor(
    private readonly session: {
      secrets: SessionSecrets;
      picture(redact?: (text: string) => string): Picture;
    },
  ) {}

  /** `typed` are secrets that only the recording knows of. */
  take(action: RecordedAction, typed: string[]): void {
    const secrets = new SessionSecrets();
    for (const value of typed) if (value.trim()) secrets.conceal(value);
    this.keep(
      action,
      this.session.picture(
        secrets.any ? (text) => secrets.redact(this.session.secrets.redact(text)) : undefined,
      ),
    );
  }

  keep(action: RecordedAction, picture: Picture): void {
    this.all.set(keyOf(action), picture);
    for (const key of this.all.keys()) if (this.all.size > KEPT) this.all.delete(key);
  }

  async of(action: RecordedAction): Picture {
    return this.all.get(keyOf(action));
  }
}
