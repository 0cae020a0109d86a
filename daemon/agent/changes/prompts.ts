import type { Entry, WireRequest } from '../../browser/wire/entries.ts';
import { fieldsOf, operationOf } from '../../browser/wire/fields.ts';
import type { PendingAction } from '../../page/hooks.ts';
import { areRelated } from './policy.ts';

const NO_INPUT = /^(navigate|back|forward|tabs|read|extract|wait|download|hover)$/;
const MOST_ROUTINES = 500;

export const kindOf = (request: WireRequest): string => {
  const { origin, pathname } = new URL(request.url);
  return [request.method, origin + pathname, operationOf(request)].filter(Boolean).join(' ');
};

/** Tells the requests that an action may have caused from those that pages make by themselves. */
export class Prompts {
  /** The latest action, in words. */
  latest?: string;
  /** By tab: the frames that have had input since its page loaded. */
  private readonly touched = new Map<string, Set<string>>();
  /** A reload asks for all that a page sends as it loads. */
  private reloading?: string;
  private readonly reloaded = new Set<string>();
  /** What pages have sent with no input, such as a poll. */
  private readonly routines = new Set<string>();

  acted(tab: string, { action: { action }, url, target }: PendingAction): void {
    this.reloading = action === 'reload' ? tab : undefined;
    if (/^(navigate|back|forward)$/.test(action)) this.touched.delete(tab);
    if (NO_INPUT.test(action)) return;
    const frames = this.touched.get(tab) ?? new Set();
    // Input by coordinates may land in any frame.
    this.touched.set(tab, frames.add(url).add(action === 'computer_use' ? '*' : (target?.frame.url ?? url)));
    if (target)
      this.latest = `${action === 'click' ? 'a click on' : 'input to'} the ${target.role} ${JSON.stringify(target.name)}`;
    else if (action !== 'dialog') this.latest = undefined;
  }

  saw(entry: Entry): void {
    if (entry.kind !== 'navigation' || !entry.loaderId) return;
    this.latest = undefined;
    this.reloaded.delete(entry.tab);
    if (this.reloading === entry.tab) this.reloaded.add(entry.tab);
    else this.touched.delete(entry.tab);
    this.reloading = undefined;
  }

  /** Whether it is for a site other than the page's, or than that of a frame which had input. */
  isThirdParty({ tab, url, origin, isTopLevel, hasAuthorization }: WireRequest, pageUrl: string): boolean {
    if (isTopLevel || hasAuthorization || areRelated(pageUrl, url)) return false;
    const frames = [...(this.touched.get(tab) ?? [])];
    return !(
      areRelated(origin ?? '', url) && frames.some((frame) => frame === '*' || areRelated(frame, url))
    );
  }

  isUnprompted(request: WireRequest): boolean {
    if (request.isTopLevel || this.reloaded.has(request.tab)) return false;
    const routine = [kindOf(request), ...fieldsOf(request).map(({ name }) => name)].join(' ');
    if (this.touched.has(request.tab)) return this.routines.has(routine);
    if (this.routines.size >= MOST_ROUTINES) this.routines.clear();
    this.routines.add(routine);
    return true;
  }
}
