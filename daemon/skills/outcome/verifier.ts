import { setTimeout as delay } from 'node:timers/promises';
import type { Look, Verify } from '../../contract/skill-checks.ts';
import { render } from '../format/template.ts';
import type { RunContext } from '../replay/run-context.ts';
import type { Doubt } from './answers.ts';
import { type Finding, findingOf, lookAt, type Sighting } from './read-back.ts';

/** A site may list a record a moment after it has answered. */
const LOOK_AGAIN_MS = [0, 1000];

export interface Found {
  finding: Finding;
  seen?: Sighting;
  /** Every value was compared. */
  isWhole?: boolean;
}

/** The pages of the step: where it was done, and where it led if the site's answer was as it should be. */
export type Places = Partial<Record<'form' | 'landing', string>>;

/** Reads a commit's record back for a run. */
export class Verifier {
  constructor(private readonly context: RunContext) {}

  /** Counts the records that are like the one that the run will add. */
  async countBefore(verify: Verify): Promise<void> {
    const { outcome, signal } = this.context;
    const url = verify.adds && this.addressOf(verify, {});
    if (!url) return;
    const isEnough = ({ isWhole, namesakes }: Sighting) => isWhole || namesakes > 0;
    const seen = await outcome.loading(signal, (load) =>
      lookAt(load, url, verify, outcome.known(this.context), { isEnough }),
    );
    if (seen.isRead) outcome.countsBefore.set(verify, { matches: seen.matches, namesakes: seen.namesakes });
  }

  async find(verify: Verify, places: Places, doubt?: Doubt['kind']): Promise<Found> {
    const { outcome, signal, values } = this.context;
    const look = [verify, verify.else].find((each) => each && this.addressOf(each, places));
    const url = look && this.addressOf(look, places);
    if (!look || !url) return { finding: 'unclear' };
    const known = outcome.known(this.context);
    const circumstances = { before: outcome.countsBefore.get(look), doubt };
    const judge = (seen: Sighting) => findingOf(look, seen, known, circumstances);
    const target = look.gone && values.target(look.gone);
    // That something is not there counts only once the page is whole.
    const isEnough = (seen: Sighting) => !target && judge(seen) === 'there';
    return outcome.loading(signal, async (load) => {
      // Only a page that came from the server itself can show that something is not there.
      let seen = await lookAt(load, url, look, known, { isEnough, target, uncached: doubt !== undefined });
      for (const pause of doubt === 'no' || doubt === 'alert' ? [] : LOOK_AGAIN_MS.slice(doubt ? 1 : 0)) {
        if (judge(seen) === 'there' || (pause && !doubt && judge(seen) !== 'absent')) break;
        await delay(pause, undefined, { signal });
        seen = await lookAt(load, url, look, known, { isEnough, target, uncached: true });
      }
      return { finding: judge(seen), seen, isWhole: !look.unchecked && !seen.isCut };
    });
  }

  private addressOf({ url, from }: Look, places: Places): string | undefined {
    return url ? render(url, this.context.values.inUrl) : from && places[from];
  }
}
