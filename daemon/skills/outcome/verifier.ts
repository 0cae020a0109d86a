import { setTimeout as delay } from 'node:timers/promises';
import { isFetch, requestsIn } from '../../browser/wire/entries.ts';
import type { Look, Verify } from '../../contract/skill-checks.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { render } from '../format/template.ts';
import type { RunContext } from '../replay/run-context.ts';
import type { CommitRecord, Count, SendingContext } from '../replay/run-observer.ts';
import { type Doubt, isDenial } from './answers.ts';
import { type Known, spelledOut } from './expected-fields.ts';
import { effectOf, type Finding, findingOf, recounted } from './findings.ts';
import type { Load } from './fresh-load.ts';
import { hasStranger, markOf, mayBeFilteredOut } from './hidden-records.ts';
import { furtherLooks, isOfState, looksOf, mayShowOlder, namesNewRecord, pageOf } from './older-records.ts';
import { answerJson } from './option-ids.ts';
import { askPage } from './outcome-script.ts';
import { compare, lookAt, type Sighting } from './read-back.ts';

/** A site may list a record a moment after it has answered. */
const LOOK_AGAIN_MS = [0, 1000];

export interface Found {
  finding: Finding;
  seen?: Sighting;
  /** Every value was compared. */
  isWhole?: boolean;
  effect?: CommitRecord['effect'];
}

/** The pages of the step: where it was done, and where it led if the site's answer was as it should be. */
export type Places = Partial<Record<'form' | 'landing', string>>;

const countKey = (look: Look, url: string) =>
  JSON.stringify([pageOf(url), look.in, look.at, look.row, look.fields]);

/** Reads a commit's record back for a run. */
export class Verifier {
  private readonly known: Known;
  private readonly counts: SendingContext['counts'];

  /** `was` is what an earlier attempt knew as it sent the commit. */
  constructor(
    private readonly context: RunContext,
    private readonly was?: SendingContext,
  ) {
    this.known = context.outcome.known(context, was);
    this.counts = was?.counts ?? context.outcome.counts;
  }

  /** Counts the records that are like the one that the run will add. */
  async countBefore(verify: Verify, places: Places = {}): Promise<void> {
    const { outcome, plan, signal } = this.context;
    const isEnough = ({ isWhole }: Sighting) => isWhole;
    for (const look of looksOf(verify)) {
      // The run passes its start, and the pages of the rows that it picks, but not a record's further pages.
      const isFurther = look !== verify && look !== verify.else && (look.row ?? look.via);
      const isAside = look.url && (isFurther || (look.url !== plan.start && !look.row)) && mayShowOlder(look);
      const url = (look.adds || isAside) && this.addressOf(look, places);
      if (!url || this.counts[countKey(look, url)]) continue;
      const { isRead, matches, namesakes, undecided, ids, listed } = await outcome.loading(signal, (load) =>
        lookAt(load, url, look, this.known, { isEnough }),
      );
      const newest = ids.length ? Math.max(...ids) : undefined;
      if (isRead)
        this.counts[countKey(look, url)] = {
          matches,
          namesakes,
          newest,
          undecided,
          marks: listed.map((record) => markOf(record, look)),
        };
    }
  }

  /** A page that adds to its own list, as one with notes does, may have a like entry already. */
  async countOnPage(verify: Verify, tab: Tab): Promise<void> {
    const look = [verify, verify.else].find((each) => each?.adds && each.from && !each.row && !each.via);
    if (!look) return;
    delete this.counts[countKey(look, tab.url)];
    const shown = await askPage(tab.main, 'records');
    const entries = this.context.outcome.entries.filter((entry) => entry.tab === tab.id);
    if (shown && compare({ ...shown, url: tab.url, entries }, look, this.known).namesakes)
      await this.countBefore(verify, { form: tab.url, landing: tab.url });
  }

  /** Keeps with the commit what the run has seen on its way, since another attempt has not seen it. */
  countPassed(verify: Verify, form: string): void {
    for (const look of looksOf(verify)) {
      const url = !look.adds && !look.row && !look.via && this.addressOf(look, { form });
      const seen = url && this.context.outcome.passed.seenAt(url, look, this.known);
      if (seen) this.counts[countKey(look, url)] = { matches: seen.matches, namesakes: seen.namesakes };
    }
  }

  async find(verify: Verify, places: Places, doubt?: Doubt['kind']): Promise<Found> {
    const { outcome, signal, values } = this.context;
    const { known } = this;
    const look = [verify, verify.else].find((each) => each && this.addressOf(each, places));
    const url = look && this.addressOf(look, places);
    if (!look || !url) return { finding: 'unclear' };
    const isPartial = Boolean(look.unchecked ?? verify.also);
    const before = recounted(this.counts[countKey(look, url)], look, known);
    const judge = (seen: Sighting) => findingOf(look, seen, known, { before, doubt, isPartial });
    const target = look.gone && values.target(look.gone);
    // That something is not there counts only once the page is whole.
    const isEnough = (seen: Sighting) => !target && judge(seen) === 'there';
    let isOwn: boolean | undefined = true;
    const result = await outcome.loading(signal, async (load): Promise<Found> => {
      // Only a page that came from the server itself can show that something is not there.
      let seen = await lookAt(load, url, look, known, { isEnough, target, uncached: doubt !== undefined });
      for (const pause of isDenial(doubt) ? [] : LOOK_AGAIN_MS.slice(doubt ? 1 : 0)) {
        if (judge(seen) === 'there' || (pause && !doubt && judge(seen) !== 'absent')) break;
        await delay(pause, undefined, { signal });
        seen = await lookAt(load, url, look, known, { isEnough, target, uncached: true });
      }
      const isWhole = !look.unchecked && !seen.isCut && !seen.isAnyPage;
      const found: Found = { finding: judge(seen), seen, isWhole };
      // That one of several records is as it was says nothing of the others.
      if (doubt && found.finding === 'absent' && verify.also?.some(isOfState))
        return { ...found, finding: 'unclear' };
      if (doubt && found.finding === 'absent' && this.mayBeHidden(look, seen, before, doubt))
        return { ...found, finding: 'unclear' };
      if (found.finding !== 'there') return found;
      isOwn = this.isOwn(look, url, seen, places, this.newValues);
      if (doubt && isOwn === false) return { ...found, finding: 'unclear' };
      found.isWhole &&= isOwn === true;
      found.effect = effectOf(look, seen, known, before);
      return this.withFurther(load, verify, places, found, doubt);
    });
    if (isOwn !== undefined || result.finding !== 'there') return result;
    // The other place may have been seen before, or be the record's own form.
    const other =
      look === verify && verify.else
        ? await this.find({ ...verify.else, also: verify.also }, places, doubt)
        : undefined;
    if (other?.finding === 'there')
      return { ...result, isWhole: other.isWhole, effect: other.effect ?? result.effect };
    return doubt ? { ...result, finding: 'unclear' } : result;
  }

  /** Whether the list may have a new record under another name, or leave it out. */
  private mayBeHidden(look: Look, seen: Sighting, before: Count | undefined, doubt: Doubt['kind']): boolean {
    if (!look.adds || doubt === 'no') return false;
    const { plan, observer } = this.context;
    const isDenied = isDenial(doubt) || this.was?.wasDenied;
    return (
      (!isDenied && mayBeFilteredOut(look, seen, plan, this.known)) ||
      hasStranger(look, seen, before, () => observer?.others() ?? [])
    );
  }

  /** The templates whose fields held something else before. */
  private get newValues(): string[] {
    return (this.was?.differed ?? [...this.context.outcome.fields.differed]).filter(this.known.isNew);
  }

  /** Whether the record that was found is the run's, and no older one like it. Undefined if nothing shows that. */
  private isOwn(
    look: Look,
    url: string,
    seen: Sighting,
    places: Places,
    entered: string[],
  ): boolean | undefined {
    const { known } = this;
    const { outcome } = this.context;
    const { fields, passed } = outcome;
    if (!mayShowOlder(look) || !(look.adds || entered.length)) return true;
    const before = this.counts[countKey(look, url)];
    const isMore = before ? seen.matches > before.matches : passed.showsMore(url, look, seen, known);
    if (isMore !== undefined) return isMore;
    if (look.row || passed.linkTo(url)) return undefined;
    const sent = requestsIn(outcome.entries).filter(
      (request) => outcome.recordOf(request)?.state === 'sending',
    );
    return namesNewRecord(url, places.form ?? '', sent, fields.texts) || undefined;
  }

  /** Some sites answer 401 to a value that the account may not use. Their pages then still get their data. */
  async isSignedIn(url: string): Promise<boolean> {
    const { outcome, signal } = this.context;
    const loaded = await outcome.loading(signal, (load) => load(url, { uncached: true }));
    const data = requestsIn(loaded?.entries ?? []).filter(isFetch);
    return (
      loaded?.url === url &&
      !loaded.asksForSignIn &&
      data.some((request) => request.status === 200 && answerJson(request)) &&
      data.every(({ status }) => status !== 401 && status !== 403)
    );
  }

  /** The record is there, and other pages of it show its other values. */
  private async withFurther(
    load: Load,
    verify: Verify,
    places: Places,
    found: Found,
    doubt?: Doubt['kind'],
  ): Promise<Found> {
    let { isWhole } = found;
    for (const look of furtherLooks(verify)) {
      const url = this.addressOf(look, places);
      const target = look.gone && this.context.values.target(look.gone);
      const before = url ? recounted(this.counts[countKey(look, url)], look, this.known) : undefined;
      const isEnough = ({ matches }: Sighting) => !target && matches > (before?.matches ?? 0);
      const seen = url
        ? await lookAt(load, url, look, this.known, { isEnough, target, uncached: true })
        : undefined;
      const differs = target
        ? seen?.isOffered
        : seen?.isRead && !seen.matches && (seen.namesakes || seen.isWhole);
      if (differs) return { finding: doubt ? 'unclear' : 'altered', seen };
      const own = Object.values(look.fields).map((each) => this.known.asEdited(spelledOut(each).value ?? ''));
      const entered = this.newValues.filter((template) => own.includes(template));
      const isOwn = url && seen?.matches ? this.isOwn(look, url, seen, places, entered) : undefined;
      if (doubt && isOwn === false) return { finding: 'unclear', seen };
      isWhole &&=
        isOwn === true && !seen?.isCut && !seen?.isAnyPage && (!target || seen?.isOffered === false);
    }
    return { ...found, isWhole };
  }

  private addressOf({ url, from }: Look, places: Places): string | undefined {
    return url ? render(url, this.context.values.inUrl) : from && places[from];
  }
}
