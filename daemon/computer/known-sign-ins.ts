import { join } from 'node:path';
import { z } from 'zod';
import { KnownSignIn } from '../contract/identity.ts';
import { type Finding, originOf, type SignInPlace, withoutQuery } from '../skills/sign-in/sign-in-check.ts';
import type { DamageReporter } from '../store/damage.ts';
import { MirroredFile } from '../store/mirrored-file.ts';

const MOST_KEPT = 1000;

const Stored = KnownSignIn.extend({ url: z.string(), asks: z.boolean(), silent: z.boolean().optional() });
type Stored = z.infer<typeof Stored>;

/** The origins that a Computer has been signed in to, each with its last check. */
export class KnownSignIns {
  private readonly file: MirroredFile<{ origins: Stored[] }>;

  constructor(identityDir: string, damage: DamageReporter) {
    const schema = z.object({ origins: z.array(Stored) });
    this.file = new MirroredFile({ path: join(identityDir, 'sign-ins.json'), format: 1, schema, damage });
  }

  list(): KnownSignIn[] {
    return this.stored.map((each) => KnownSignIn.parse(each));
  }

  placeOf(url: string): SignInPlace | undefined {
    return this.stored.find(({ origin }) => origin === originOf(url));
  }

  /** A new origin is kept if it is signed in, or a person says so and the site doesn't say otherwise. */
  note({ check, place }: Finding, { justSignedIn = false } = {}): KnownSignIn {
    const origin = originOf(place.url);
    const before = this.stored.find((each) => each.origin === origin);
    const holds = check.state === 'signed_in';
    const known = { ...check, origin, held_at: holds ? check.checked_at : (before?.held_at ?? null) };
    if (before || holds || (justSignedIn && check.state === 'unknown')) {
      const url = withoutQuery(place.url);
      const isBetter = !before || (holds && justSignedIn) || before.url === place.url;
      const kept = isBetter ? { url, asks: place.asks && url === place.url, silent: place.silent } : before;
      const others = this.stored.filter((each) => each.origin !== origin);
      this.file.write({
        origins: [...others, { ...known, url: kept.url, asks: kept.asks, silent: kept.silent }].slice(
          -MOST_KEPT,
        ),
      });
    }
    return known;
  }

  forget(isGone: (origin: string) => boolean): void {
    const origins = this.stored.filter(({ origin }) => !isGone(origin));
    if (origins.length < this.stored.length) this.file.write({ origins });
  }

  /** If both copies are damaged, the next checks make the list anew. */
  private get stored(): Stored[] {
    return this.file.peek()?.origins ?? [];
  }
}
