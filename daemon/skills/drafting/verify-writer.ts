// Looks for the example's record on pages that are loaded anew, and writes down where a run will find its own.
import { mayWrite, requestsIn, type WireRequest } from '../../browser/wire/entries.ts';
import { type Field, leavesOf } from '../../browser/wire/fields.ts';
import type { PageMessage, RecordedAction } from '../../contract/handoffs.ts';
import type { Commit, Expected, Look } from '../../contract/skill-checks.ts';
import { type Plan, Target } from '../../contract/skill-steps.ts';
import { stepSummary } from '../format/step-summary.ts';
import { startOf } from '../format/step-tree.ts';
import { literal, usesIn } from '../format/template.ts';
import {
  type Binding,
  type ExampleValue,
  findFields,
  keyOf,
  picksInAddress,
  valuesOf,
} from '../outcome/find-fields.ts';
import type { Load, Loaded } from '../outcome/fresh-load.ts';
import { idsInAnswers } from '../outcome/option-ids.ts';
import { editLink, jsonRecords, rowLinks } from '../outcome/records.ts';
import { operationIn } from '../outcome/request-kinds.ts';
import { carries, holdsAs, isTelling } from '../outcome/same-value.ts';
import { kindOf } from './classify-writes.ts';
import type { ExampleValues } from './example-values.ts';
import { anyModel, refusedExample } from './request-lists.ts';
import type { DraftStep } from './rules/rule.ts';
import { patternOf, templateOf } from './value-templates.ts';

const MOST_LOADS = 14;
/** No load begins later, since an MCP client gives up on a call after a minute. */
const SEARCH_MS = 25_000;
const MOST_AROUND = 40;
const FEW_TEXTS = 3;
const PLAIN_FLAG = /^(|0|1|true|false|on|off|yes|no)$/i;

type Value = ExampleValue & { template: string; id?: string };
type Place = Pick<Look, 'url' | 'from' | 'row' | 'edit'>;

interface Candidate {
  look: Look;
  /** How many of the entered values it has. */
  count: number;
}

interface Drafted {
  plan: Plan;
  sources: DraftStep[];
  example: ExampleValues;
  warnings: string[];
}

const parentOf = (url: string) =>
  url
    .replace(/\?[^#]*$/, '')
    .replace(/(?<!\/|:)\/[^/#]+\/?$/, (last) =>
      url.includes('#') || !/^\w+:\/\/[^/]*\/[^/]*\/?$/.test(url) ? '' : last && '/',
    );
const isTyped = (values: ExampleValue[]) => values.some(({ kind }) => kind === 'text');
const nameIn = (template: string) => usesIn(template).map(({ name }) => name.replace(/__\d+$/, ''));

/** The one caption that had another word after it when the page was first shown, as Status had Open. */
function stateAmong(fields: Field[], earlier: PageMessage[]): Field | undefined {
  const isWord = (text = '') => /^[\p{L} ]{2,30}$/u.test(text);
  const [state, other] = fields.filter(({ name, value }) => {
    const at = earlier.findIndex(({ text }) => text === name);
    const was = earlier[at + 1]?.text;
    return at >= 0 && isWord(value) && isWord(was) && !fields.some((field) => field.value === was);
  });
  return other ? undefined : state;
}

export class VerifyWriter {
  private readonly pages = new Map<string, Loaded | undefined>();
  private readonly began = Date.now();

  constructor(
    private readonly drafted: Drafted,
    private readonly loadAnew: Load,
  ) {}

  /** Gives each commit its `verify` and its `message`, where the site has them. */
  async write(): Promise<void> {
    const { plan, sources } = this.drafted;
    const commits = sources.filter(
      ({ step, action }) =>
        action &&
        typeof step.commit === 'object' &&
        plan.steps.some((each) => 'commit' in each && each.commit === step.commit && !each.all && !each.each),
    );
    let from = 0;
    for (const source of commits) {
      const index = sources.indexOf(source);
      const commit = source.step.commit as Commit;
      await this.writeVerify(commit, sources.slice(0, index + 1), from, source === commits.at(-1));
      await this.writeMessage(commit, source.action as RecordedAction);
      if (commit.verify) from = index + 1;
    }
    // What a plain load sends only reads.
    const loads = [...this.pages.values()].flatMap((page) =>
      requestsIn(page?.entries ?? []).map((request) => ({
        request,
        kind: this.kindOf(request, page?.url ?? ''),
      })),
    );
    const own = JSON.stringify(plan.steps);
    const reads = loads
      .filter(
        ({ request, kind }) =>
          mayWrite(request) &&
          request.verdict !== 'refuse' &&
          !/ (query|subscription)=/.test(kind) &&
          !own.includes(`"request":${JSON.stringify(kind)}`),
      )
      .map(({ kind }) => anyModel(kind));
    const { requests } = plan;
    if (!requests) return;
    requests.reads = [...new Set([...requests.reads, ...reads])];
    const extras = requests.extras?.filter((kind) => !requests.reads.includes(anyModel(kind)));
    requests.extras = extras?.length ? extras : undefined;
    const fails = [
      ...new Set([
        ...(requests.fails ?? []),
        ...loads
          .filter(({ request }) => (request.status ?? 0) >= 400 && /^(XHR|Fetch)$/.test(request.type))
          .map(({ kind }) => kind),
      ]),
    ];
    requests.fails = fails.length ? fails : undefined;
  }

  /** A text that is gone when its page is loaded again was a confirmation, whatever its markup. Failing all else, one that the form's page lacks will do. */
  private async writeMessage(commit: Commit, { effects, page_url }: RecordedAction): Promise<void> {
    const { messages = [], landing_url = page_url } = effects ?? {};
    for (const url of new Set([landing_url, commit.verify ? landing_url : page_url])) {
      const page = !commit.message && messages.length ? await this.load(url) : undefined;
      const stays = (text: string) =>
        page?.records[0]?.fields.some(({ value }) => value.includes(text)) ?? true;
      const passing = messages.flatMap(({ text }) =>
        stays(text) ? [] : (patternOf(text, this.drafted.example, this.drafted.sources) ?? []),
      );
      if (passing.length <= FEW_TEXTS) commit.message ??= passing[0];
    }
  }

  private async writeVerify(
    commit: Commit,
    steps: DraftStep[],
    from: number,
    isLast: boolean,
  ): Promise<void> {
    const { sources } = this.drafted;
    const action = steps.at(-1)?.action as RecordedAction;
    const values = this.valuesIn(steps, from);
    const entered = values.filter(({ kind }) => kind !== 'pick');
    if (!entered.length) return this.writeChangeOfState(commit, steps, from, values);
    const [form, landing = form] = [action.page_url, action.effects?.landing_url];
    const visited = sources.flatMap(({ action }) => action?.page_url ?? []).reverse();
    const others = isLast ? [...visited, parentOf(landing), parentOf(form), parentOf(parentOf(form))] : [];
    const hasPicks = values.length > entered.length;
    const places = [...new Set([landing, form, ...others])].flatMap((url): [string, Place][] => {
      const template = this.addressOf(url);
      if (template) return [[url, { url: template }]];
      return url === form && (hasPicks || url !== landing)
        ? [[url, { from: 'form' }]]
        : url === landing
          ? [[url, { from: 'landing' }]]
          : [];
    });

    const found: Candidate[] = [];
    const isEnough = () =>
      found.some(({ count }) => count >= entered.filter(({ kind }) => kind !== 'file').length);
    const hasOwnWay = () => found.some(({ look }) => look.from !== 'landing');
    for (const [url, place] of places) {
      if (isEnough() && hasOwnWay()) break;
      found.push(...(await this.search(url, place, values)));
    }
    const [best, other] = [found, found.filter(({ look }) => look.from !== 'landing')].map(
      (all) => all.toSorted((a, b) => b.count - a.count)[0]?.look,
    );
    if (!best) return this.refuseIfNotTaken(action, entered, commit);
    const blind = this.blindIn(steps, from, false) ?? [];
    const withUnchecked = (look: Look): Look => {
      const compared = JSON.stringify(look.fields);
      const missing = entered
        .filter(({ template }) => !compared.includes(JSON.stringify(template)))
        .flatMap(({ template }) => nameIn(template));
      const unchecked = [...new Set([...missing, ...this.listsIn(steps.slice(from)), ...blind])];
      return { ...look, unchecked: unchecked.length ? unchecked : undefined };
    };
    commit.verify = {
      ...withUnchecked(best),
      else: other && other !== best && best.from === 'landing' ? withUnchecked(other) : undefined,
    };
  }

  /** A step such as "Close" enters nothing. Its row then says something new, or the page no longer offers it. */
  private async writeChangeOfState(
    commit: Commit,
    steps: DraftStep[],
    from: number,
    picks: Value[],
  ): Promise<void> {
    const [{ step, action } = {}, before] = steps.filter(({ step }) => step.action !== 'dialog').toReversed();
    if (
      !step ||
      !action ||
      !('element' in action) ||
      !action.element ||
      action.element.target.frame ||
      step.next_page
    )
      return;
    // What a run finds on a plain load says nothing if the example had to do more to get there.
    const isFirstOnPage =
      !before || before.step.action === 'open' || before.action?.effects?.landing_url === action.page_url;
    const { target, around } = action.element;
    const page =
      isFirstOnPage &&
      this.mayLoad(action.page_url) &&
      (await this.loadAnew(action.page_url, { target: Target.parse(target) }));
    if (!page || page.asksForSignIn) return;
    const url = this.addressOf(action.page_url);
    const place: Place = url ? { url } : { from: 'form' };
    const unchecked = this.blindIn(steps, from);
    const keyIn = (fields: Field[]) =>
      findFields(picks, fields, () => [], true)
        .map(({ field, value }) => [field, (value as Value).template] as const)
        .slice(0, 1);
    for (const { fields, isRow, links } of around.row.length ? page.records.toReversed() : []) {
      // Another row may have the same text in another column.
      const column = /\[(.*)\]/.exec(('target' in step && step.target?.text_in?.at(-1)) || '')?.[1];
      const [key] = isRow ? keyIn(fields.filter(({ name }) => name.startsWith(column ?? ''))) : [];
      const earlier = [...around.row, ...around.own].map(({ text }) => text);
      const hasChanged = around.row.some(({ text }) => !fields.some(({ value }) => value.includes(text)));
      const isNew = ({ value }: Field) =>
        hasChanged &&
        /^[\p{L} ]{2,30}$/u.test(value) &&
        !earlier.some((text) => text.includes(value) || value.includes(text)) &&
        !links.some(([text]) => value.includes(text));
      const [state, other] = new Map(
        fields
          .filter(isNew)
          .toReversed()
          .map((field) => [field.value, field]),
      ).values();
      if (!key || !state || (other && page.hasTarget === false)) continue;
      commit.verify = {
        ...place,
        in: 'row',
        fields: Object.fromEntries([key, [state.name, { value: state.value, as: 'state' }]]),
        unchecked,
      };
      return;
    }
    const fields = around.row.length ? [] : (page.records[0]?.fields ?? []);
    const shown = keyIn(fields);
    const state = stateAmong(fields, before?.action?.effects?.messages ?? []);
    if (state && page.hasTarget !== false)
      commit.verify = {
        ...place,
        in: 'page',
        fields: Object.fromEntries([...shown, [state.name, { value: literal(state.value), as: 'state' }]]),
        unchecked,
      };
    if (page.hasTarget !== false || !('target' in step)) return;
    commit.verify = { ...place, in: 'page', fields: Object.fromEntries(shown), gone: step.target, unchecked };
  }

  /** The commits since step `from` that have no read-back, and that a later record can't show. */
  private blindIn(steps: DraftStep[], from: number, all = true): string[] | undefined {
    const blind = steps
      .slice(from, -1)
      .filter(({ step }) => typeof step.commit === 'object' && (all || !step.commit.fields));
    return blind.length ? blind.map(({ step }) => literal(stepSummary(step))) : undefined;
  }

  /** The parameters that were entered since step `from`, and those that picked the record. */
  private valuesIn(steps: DraftStep[], from: number): Value[] {
    const { plan, example } = this.drafted;
    const actions = steps.flatMap(({ action }) => action ?? []);
    const sent = actions.flatMap(
      ({ effects }) => effects?.requests?.filter(({ role }) => role === 'commit') ?? [],
    );
    const all = steps.flatMap(({ action }, index) =>
      (action ? [...picksInAddress(action.page_url), ...valuesOf(action)] : []).flatMap((value): Value[] => {
        const template = templateOf(
          { ...value, as: value.kind === 'flag' ? 'flag' : undefined },
          steps,
          example,
        );
        const isParam =
          template &&
          usesIn(template).length &&
          usesIn(template).every(({ name }) => !/__\d+$/.test(name) && !Object.hasOwn(plan.secrets, name));
        if (!isParam || (value.of && index < from)) return [];
        const carried = sent
          .flatMap(({ fields }) => fields)
          .find(({ of, text }) => of === value.of && text === value.text);
        const isSent = sent.some((request) => request.carries.includes(value.of ?? ''));
        // What was only searched for says which record is meant.
        const named = steps
          .slice(index + 1)
          .flatMap(({ step }) => ('target' in step && step.target) || [])
          .filter((target) => JSON.stringify(target).includes(template));
        const isSearch =
          value.kind === 'text' &&
          (named.some(({ row, column }) => row ?? column) ||
            (!isSent && (steps[index]?.step.awaits || named.length > 0)));
        return [
          {
            ...value,
            ...(isSearch && { kind: 'pick', of: undefined }),
            template,
            id: carried?.id,
            name: value.name ?? carried?.field,
          },
        ];
      }),
    );
    const ordered = [
      ...all.filter(({ kind }) => kind !== 'pick').reverse(),
      ...all.filter(({ kind }) => kind === 'pick'),
    ];
    const distinct = ordered.filter(
      (value, index) => ordered.findIndex(({ template }) => template === value.template) === index,
    );
    return all.filter((value) => distinct.includes(value));
  }

  private listsIn(steps: DraftStep[]): string[] {
    return usesIn(JSON.stringify(steps.map(({ step }) => step))).flatMap(({ name }) =>
      /__\d+$/.test(name) ? name.replace(/__\d+$/, '') : [],
    );
  }

  private async search(url: string, place: Place, values: Value[]): Promise<Candidate[]> {
    const page = await this.load(url);
    if (!page || page.asksForSignIn) return [];
    const wanted = values.filter(({ kind }) => kind !== 'pick' && kind !== 'file').length;
    const found = [this.bestIn(page, place, values) ?? []].flat();
    const isDone = () => found.some(({ count }) => count >= wanted);
    const edit = !isDone() && !place.edit && editLink(page);
    if (edit) found.push(...(await this.search(edit, { ...place, edit: true }, values)));
    const keys = values
      .filter(({ kind, text }) => (kind === 'pick' || kind === 'text') && isTelling(text))
      .toSorted((a, b) => Number(b.kind === 'pick') - Number(a.kind === 'pick'));
    const key =
      place.row || place.edit || isDone() ? undefined : keys.find(({ text }) => rowLinks(page, text).length);
    const link = key && rowLinks(page, key.text).at(-1);
    if (key && link)
      for (const { look, count } of await this.search(link, { ...place, row: key.template }, values))
        found.push({ look: { ...look, adds: key.kind !== 'pick' || undefined }, count });
    return found;
  }

  /** JSON is preferred to markup, and a record to the list that holds it. */
  private bestIn(page: Loaded, place: Place, values: Value[]): Candidate | undefined {
    const idsOf = (label: string) => [
      ...values.flatMap(({ text, id }) => (text === label && id) || []),
      ...idsInAnswers(label, page.entries),
    ];
    const telling = values.filter(({ text }) => isTelling(text));
    const mayHold = (fields: Field[]) => !telling.length || telling.some(({ text }) => carries(fields, text));
    const answers = requestsIn(page.entries)
      .filter(({ status = 0 }) => status < 400)
      .flatMap((request) => [...jsonRecords(request)].reverse());
    const records = [
      ...answers.map(({ request, at, json }) => ({
        in: this.kindOf(request, page.url),
        at: at || undefined,
        fields: leavesOf(json).filter(({ name }) => !/(^|\.)[1-9]\d*\./.test(name)),
        isList: at.includes('*'),
      })),
      ...page.records
        .toReversed()
        .map(({ isRow, fields }) => ({ in: isRow ? 'row' : 'page', at: undefined, fields, isList: isRow })),
    ];
    let best: Candidate | undefined;
    for (const { fields, isList, ...source } of records.filter(
      ({ fields }) => fields.length < 5000 && mayHold(fields),
    )) {
      const isShown = source.in === 'page' || source.in === 'row';
      // A name that several values have, as in a history or a menu, is no field of the record's own.
      const counts = new Map<string, number>();
      for (const { name } of fields) counts.set(name, (counts.get(name) ?? 0) + 1);
      const own = fields.filter(
        ({ name }) => counts.get(name) === 1 && !(isList === false && /^\d+\./.test(name)),
      );
      const bindings = findFields(values, own, isShown ? () => [] : idsOf, isShown).flatMap((binding) =>
        this.expectedFor(binding, values),
      );
      const entered = bindings.filter(({ value }) => value.kind !== 'pick');
      const key =
        bindings.find(({ value }) => value.kind === 'pick') ??
        entered.find(({ value }) => value.kind === 'text' && isTelling(value.text));
      // A page may name an option for other reasons. It shows the record only if it has some of what was typed.
      if (isTyped(values) && !isTyped(entered.map(({ value }) => value))) continue;
      if (!entered.length || (isList && !key) || entered.length <= (best?.count ?? 0)) continue;
      const ordered = [...new Set([key ?? [], bindings].flat())];
      const look = {
        ...place,
        ...source,
        fields: Object.fromEntries(ordered.map(({ field, expected }) => [field, expected])),
        adds: (isList && key?.value.kind !== 'pick') || undefined,
      };
      best = { look, count: entered.length };
    }
    return best;
  }

  private expectedFor(binding: Binding, values: Value[]): (Binding & { expected: Expected })[] {
    const { as, held, text } = binding;
    const { template: value } = binding.value as Value;
    // Any other word for no would be read as yes.
    if (as === 'flag' && !(PLAIN_FLAG.test(held) && holdsAs(as, text, held))) return [];
    if (as !== 'part') return [{ ...binding, expected: as ? { value, as } : value }];
    // An old value may hold the new one, so what stands round it must be known.
    const at = held.indexOf(text);
    const [before, after] = [held.slice(0, at), held.slice(at + text.length)].map(
      (part) => part.replace(/\d+/g, '*') || undefined,
    );
    const around = `${before ?? ''} ${after ?? ''}`;
    const isFixed =
      at >= 0 &&
      around.length <= MOST_AROUND &&
      !around.includes('{{') &&
      !values.some((other) => isTelling(other.text) && around.includes(other.text));
    return isFixed ? [{ ...binding, expected: { value, before, after } }] : [];
  }

  /** With the record nowhere, a form that came back or that has other values shows that the site refused it. */
  private refuseIfNotTaken({ effects, page_url }: RecordedAction, entered: Value[], commit: Commit): void {
    const fields = this.pages.get(page_url)?.records[0]?.fields ?? [];
    const texts = entered.filter(({ kind, name }) => kind === 'text' && name);
    const holdsOther = ({ name }: Value) =>
      fields.some(
        (field) =>
          field.name.startsWith('field ') && keyOf(field.name) === keyOf(name) && isTelling(field.value),
      );
    const hasList = [...this.pages.values()].some(
      (page) => (page?.records.filter(({ isRow, fields }) => isRow && fields.length > 2).length ?? 0) > 1,
    );
    if ((effects?.cameBack === 'invalid' || (effects?.cameBack && hasList)) && !commit.redirect)
      throw refusedExample('the form came back, and the record is not on the site');
    if (texts.length && texts.every(holdsOther) && !this.addressOf(page_url))
      throw refusedExample('its form, loaded anew, has other values');
  }

  /** Undefined for an address with an id, which another run's values don't give. */
  private addressOf(url: string): string | undefined {
    const { plan, example } = this.drafted;
    const template = example.findInUrl(
      url,
      (value) => example.isUsed(value) && (isTelling(value) || startOf(plan)?.includes('{{') === true),
    );
    if (template === startOf(plan)) return template;
    const rest = template.replace(/^\w+:\/\/[^/]*|\{\{.*?\}\}/g, '');
    const isGiven = usesIn(template).every(({ name }) => Object.hasOwn(plan.params, name));
    const isInStart = (part: string) =>
      startOf(plan)
        ?.split(/[/?&=#;]/)
        .includes(part);
    const hasId = rest
      .split(/[/?&=#;]/)
      .some((part) => !isInStart(part) && (/\d/.test(part) || example.sharesWord(part)));
    const picked = this.drafted.sources.some(
      ({ picked, action }) => picked && action?.effects?.landing_url === url,
    );
    return isGiven && !hasId && !(picked && !usesIn(template).length) && /^https?:/.test(url)
      ? template
      : undefined;
  }

  private kindOf(request: WireRequest, pageUrl: string): string {
    const { method, url } = request;
    return kindOf({ method, url, operation: operationIn(request) }, pageUrl, this.drafted.example);
  }

  /** An address that only ever took a form may do its work for a GET too. */
  private mayLoad(url: string): boolean {
    const actions = this.drafted.sources.flatMap(({ action }) => action ?? []);
    const posted = actions.findIndex(({ effects }) => effects?.isAnswerPage && effects.landing_url === url);
    return posted < 0 || actions.slice(0, posted + 1).some(({ page_url }) => page_url === url);
  }

  private async load(url: string): Promise<Loaded | undefined> {
    if (
      !this.pages.has(url) &&
      this.pages.size < MOST_LOADS &&
      Date.now() - this.began < SEARCH_MS &&
      this.mayLoad(url) &&
      /^https?:\/\/./.test(url)
    )
      this.pages.set(url, await this.loadAnew(url));
    return this.pages.get(url);
  }
}
