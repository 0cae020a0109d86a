// The pages of an example, loaded anew, and how a run will find its own.
import type { WireRequest } from '../../browser/wire/entries.ts';
import { operationIn } from '../../browser/wire/fields.ts';
import type { Plan, Target } from '../../contract/skill-steps.ts';
import { startOf } from '../format/step-tree.ts';
import { usesIn } from '../format/template.ts';
import type { Load, Loaded, LoadOptions } from '../outcome/fresh-load.ts';
import { isTelling } from '../outcome/same-value.ts';
import { kindOf } from './classify-writes.ts';
import type { ExampleValues } from './example-values.ts';
import type { DraftStep } from './rules/rule.ts';

const MOST_LOADS = 14;
/** No load begins later, since an MCP client gives up on a call after a minute. */
const SEARCH_MS = 25_000;

export interface Drafted {
  plan: Plan;
  sources: DraftStep[];
  example: ExampleValues;
  warnings: string[];
}

export class ExamplePages {
  readonly loaded = new Map<string, Loaded | undefined>();
  private readonly began = Date.now();

  constructor(
    readonly drafted: Drafted,
    private readonly loadAnew: Load,
  ) {}

  async load(url: string, goesOn?: LoadOptions['goesOn']): Promise<Loaded | undefined> {
    const hasTime = this.loaded.size < MOST_LOADS && Date.now() - this.began < SEARCH_MS;
    if (!this.loaded.has(url) && hasTime && this.mayLoad(url))
      this.loaded.set(url, await this.loadAnew(url, { withTexts: true, goesOn }));
    return this.loaded.get(url);
  }

  async loadWith(url: string, target: Target): Promise<Loaded | undefined> {
    return this.mayLoad(url) ? this.loadAnew(url, { target }) : undefined;
  }

  /** Undefined for an address with an id, which another run's values don't give. */
  addressOf(url: string): string | undefined {
    const { plan, example } = this.drafted;
    const template = example.findInUrl(
      url,
      (value) => example.isUsed(value) && (isTelling(value) || startOf(plan)?.includes('{{') === true),
    );
    if (template === startOf(plan)) return template;
    const rest = template.replace(/^\w+:\/\/[^/]*|\{\{.*?\}\}/g, '');
    const isGiven = usesIn(template).every(({ name }) => Object.hasOwn(plan.params, name));
    // The 1 of /report/1 is not that of /ticket/1.
    const partsOf = (address = '') =>
      address
        .split(/[/?&=#;]/)
        .map((part, index, all) => ({ part, place: `${all[index - 1] ?? ''}/${part}` }));
    const fixed = partsOf(startOf(plan)?.replace(/^\w+:\/\/[^/]*/, '')).map(({ place }) => place);
    const hasId = partsOf(rest).some(
      ({ part, place }) => !fixed.includes(place) && (/\d/.test(part) || example.sharesWord(part)),
    );
    const picked = this.drafted.sources.some(
      ({ picked, action }) => picked && action?.effects?.landing_url === url,
    );
    return isGiven && !hasId && !(picked && !usesIn(template).length) && /^https?:/.test(url)
      ? template
      : undefined;
  }

  kindOf(request: WireRequest, pageUrl: string): string {
    const { method, url } = request;
    return kindOf({ method, url, operation: operationIn(request) }, pageUrl, this.drafted.example);
  }

  /** An address that only ever took a form may do its work for a GET too. */
  private mayLoad(url: string): boolean {
    const actions = this.drafted.sources.flatMap(({ action }) => action ?? []);
    const posted = actions.findIndex(({ effects }) => effects?.isAnswerPage && effects.landing_url === url);
    const isOnlyPosted =
      posted >= 0 && !actions.slice(0, posted + 1).some(({ page_url }) => page_url === url);
    return !isOnlyPosted && /^https?:\/\/./.test(url);
  }
}
