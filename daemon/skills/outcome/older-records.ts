// A form that adds to a record, as a note does, leaves a page that looks the same if an older note had those values.
import type { Entry, WireRequest } from '../../browser/wire/entries.ts';
import { fieldsOf } from '../../browser/wire/fields.ts';
import type { Look, Verify } from '../../contract/skill-checks.ts';
import type { Plan } from '../../contract/skill-steps.ts';
import type { Tab } from '../../page/tabs/tab.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import { render } from '../format/template.ts';
import { type Known, spelledOut } from './expected-fields.ts';
import { keyOf, picksInAddress } from './find-fields.ts';
import type { Loaded } from './fresh-load.ts';
import { askPage, canAnswer } from './outcome-script.ts';
import { compare, isNewestFirst, type Sighting } from './read-back.ts';
import { rowLinks, sourcesOf } from './records.ts';
import { commitOf } from './request-kinds.ts';
import { carries } from './same-value.ts';

const STEM = 4;

/** A fragment that is no route only scrolls. */
export const pageOf = (url: string): string => url.replace(/#[^/!]*$/, '');

export const isOfState = ({ gone, fields }: Look): boolean =>
  gone !== undefined || Object.values(fields).some((each) => spelledOut(each).as === 'state');

/** A record's state and its own form hold what is so now, whoever made it so. */
export const mayShowOlder = (look: Look): boolean =>
  look.adds === true ||
  !(isOfState(look) || Object.keys(look.fields).some((name) => name.startsWith('field ')));

/** The other pages of a record that is added are no less new. */
export const furtherLooks = ({ also = [], adds }: Verify): Look[] =>
  also.map((look) => ({ ...look, adds: look.adds ?? adds }));

export const looksOf = (verify: Verify): Look[] => [verify, verify.else ?? [], furtherLooks(verify)].flat();

/** A list with an address is counted before the run instead. */
export const needsPassedPages = ({ steps }: Plan): boolean =>
  flatten(steps)
    .filter(isPageStep)
    .flatMap((step) => commitOf(step)?.verify ?? [])
    .flatMap(looksOf)
    .some((look) => mayShowOlder(look) && !(look.adds && look.url));

/** Whether the address has an id or a typed name by which neither the form nor what it sent knew a record. */
export function namesNewRecord(url: string, formUrl: string, sent: WireRequest[], typed: string[]): boolean {
  const partsOf = (address: string) => picksInAddress(pageOf(address)).map(({ text }) => text);
  const parts = partsOf(url);
  const count = (among: string[], part: string) => among.filter((each) => each === part).length;
  const known = [formUrl, ...sent.map((request) => request.url)].map(partsOf);
  const fields = sent.flatMap(fieldsOf);
  return parts.some((part, index) => {
    // As customer_id=5 is to /customers/5.
    const stem = parts[index - 1]?.slice(0, STEM).toLowerCase();
    const isSent = fields.some(({ name, value }) => value === part && stem && keyOf(name).startsWith(stem));
    const isName = /\d/.test(part) || typed.some((value) => carries([{ name: '', value: part }], value));
    return isName && !isSent && known.every((old) => count(parts, part) > count(old, part));
  });
}

/** What the pages on a run's way showed before it entered anything there. It costs no load. */
export class PassedPages {
  private readonly pages = new Map<string, Loaded & { writes: number }>();
  private readonly linked = new Set<string>();

  /** `writes` counts what the run has sent, after which a page is read again. */
  async note(tab: Tab, all: Entry[], writes: number): Promise<void> {
    const { url } = tab;
    if (this.pages.get(pageOf(url))?.writes === writes || !canAnswer(tab)) return;
    const [shown, links = []] = await Promise.all([
      askPage(tab.main, 'records'),
      askPage(tab.main, 'linked'),
    ]);
    // A run's own first save may have made the record.
    if (!writes) for (const link of links) this.linked.add(pageOf(link));
    const entries = all.filter((entry) => entry.tab === tab.id);
    if (shown) this.pages.set(pageOf(url), { ...shown, url, entries, writes });
  }

  /** What was linked to before the save is no new record. */
  linkTo(url: string): boolean {
    return this.linked.has(pageOf(url));
  }

  /** Undefined if the run did not pass that page, or did not hear its data. */
  seenAt(url: string, look: Look, known: Known): Sighting | undefined {
    const page = this.pages.get(pageOf(url));
    return page && (/^(page|row)$/.test(look.in) || sourcesOf(page, look).length)
      ? compare(page, look, known)
      : undefined;
  }

  /** Whether the look at `url` has found more than was there. Undefined if the run did not see that. */
  showsMore(url: string, look: Look, seen: Sighting, known: Known): boolean | undefined {
    const page = this.pages.get(pageOf(seen.url ?? url));
    const list = this.pages.get(pageOf(url));
    const hadAll = ({ hasMore }: Loaded) => !hasMore || !look.adds || isNewestFirst(seen.ids);
    const before = this.seenAt(seen.url ?? url, look, known);
    if (page && before) return hadAll(page) ? seen.matches > before.matches : undefined;
    const lackedRow =
      list && look.row && hadAll(list) && !rowLinks(list, render(look.row, known.lookup)).length;
    return look.adds && lackedRow ? true : undefined;
  }
}
