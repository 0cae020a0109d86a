// Looks for the example's record on pages that are loaded anew, and writes down where a run will find its own.
import { mayWrite, requestsIn } from '../../browser/wire/entries.ts';
import type { RecordedAction } from '../../contract/handoffs.ts';
import type { Commit, Look } from '../../contract/skill-checks.ts';
import type { AnyStep } from '../../contract/skill-steps.ts';
import { stepSummary } from '../format/step-summary.ts';
import { literal, usesIn } from '../format/template.ts';
import { keyOf, picksInAddress, valuesOf } from '../outcome/find-fields.ts';
import type { Load } from '../outcome/fresh-load.ts';
import { isKind } from '../outcome/request-kinds.ts';
import { showsNoWork } from '../outcome/run-gate.ts';
import { isTelling } from '../outcome/same-value.ts';
import { type Drafted, ExamplePages } from './example-pages.ts';
import { type Candidate, hasAll, type Place, RecordSearch, type Value } from './record-search.ts';
import { anyModel, refusedExample } from './request-lists.ts';
import type { DraftStep } from './rules/rule.ts';
import { writeSigns } from './sign-writer.ts';
import { lookForState } from './state-look.ts';
import { lookAtTicked, ticksBeside } from './ticked-rows.ts';
import { templateOf } from './value-templates.ts';

/** Each costs every run a load. */
const MOST_FURTHER = 2;

const parentOf = (url: string) =>
  url
    .replace(/\?[^#]*$/, '')
    .replace(/(?<!\/|:)\/[^/#]+\/?$/, (last) =>
      url.includes('#') || !/^\w+:\/\/[^/]*\/[^/]*\/?$/.test(url) ? '' : last && '/',
    );
const nameIn = (template: string) => usesIn(template).map(({ name }) => name.replace(/__\d+$/, ''));

export class VerifyWriter {
  private readonly pages: ExamplePages;

  constructor(
    private readonly drafted: Drafted,
    load: Load,
  ) {
    this.pages = new ExamplePages(drafted, load);
  }

  /** Gives each commit its `verify` and its `message`, where the site has them. */
  async write(): Promise<void> {
    const { plan, sources } = this.drafted;
    const stepOf = ({ step }: DraftStep, among: AnyStep[]) =>
      among.find((each) => 'commit' in each && each.commit === step.commit && !each.all && !each.each);
    for (const source of sources) if (await this.onlyLoads(source)) source.step.commit = undefined;
    const commits = sources.filter(({ step, action }) => action && typeof step.commit === 'object');
    const inLoops = plan.steps.flatMap((step) => (step.action === 'for_each' ? step.steps : []));
    let from = 0;
    for (const source of commits) {
      const index = sources.indexOf(source);
      const [commit, action] = [source.step.commit as Commit, source.action as RecordedAction];
      const steps = sources.slice(0, index + 1);
      // In a list, one item's result could pass for the next one's. On its own page it can't.
      const isOnOwnPage =
        stepOf(source, inLoops) &&
        !this.pages.addressOf(action.page_url) &&
        !steps.some(({ list }) => (list?.work as RecordedAction | undefined)?.page_url === action.page_url);
      if (stepOf(source, plan.steps))
        await this.writeVerify(commit, steps, from, source === commits.at(-1) ? 'anywhere' : 'near');
      else if (isOnOwnPage) await this.writeVerify(commit, steps, from, 'form');
      this.leaveTicksUnchecked(commit, steps.slice(from));
      await writeSigns(this.pages, commit, action);
      if (commit.verify) from = index + 1;
    }
    if (showsNoWork(plan)) await this.markPlainLink();
    // The example's first page may have been loaded before it began, and a run loads it too.
    const [first] = sources;
    const start = first?.action?.page_url ?? (first?.list?.work as RecordedAction | undefined)?.page_url;
    if (plan.start && start) await this.pages.load(start);
    // What a plain load sends only reads.
    const loads = [...this.pages.loaded.values()].flatMap((page) =>
      requestsIn(page?.entries ?? []).map((request) => ({
        request,
        kind: this.pages.kindOf(request, page?.url ?? ''),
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

  /** A job that seems to do nothing has done its work by a GET, if the page of its last click has changed for good. */
  private async markPlainLink(): Promise<void> {
    const { plan, sources } = this.drafted;
    const steps = sources.slice(0, sources.findLastIndex(({ step }) => step.action === 'click') + 1);
    const { step } = steps.at(-1) ?? {};
    const own = plan.steps.find(
      (each) => 'target' in each && step?.action === 'click' && each.target === step.target,
    );
    const verify = own && (await lookForState(this.pages, steps, this.valuesIn(steps, 0)));
    if (verify) Object.assign(own, { commit: { verify } });
  }

  /** A link's request is no commit if the page that it led to sends the same when it is loaded anew. */
  private async onlyLoads({ step: { commit }, action }: DraftStep): Promise<boolean> {
    const { landing_url, requests = [] } = action?.effects ?? {};
    const own = requests.find(({ role }) => role === 'commit');
    if (typeof commit !== 'object' || commit.also || !landing_url || !own || own.fields.length) return false;
    if (own.carries.length || !(own.operation ?? own.answer.data)) return false;
    const page = await this.pages.load(landing_url);
    return requestsIn(page?.entries ?? []).some(
      (request) => request.verdict === 'pass' && isKind(commit.request ?? '', request),
    );
  }

  private async writeVerify(
    commit: Commit,
    steps: DraftStep[],
    from: number,
    where: 'anywhere' | 'near' | 'form',
  ): Promise<void> {
    const { sources } = this.drafted;
    const action = steps.at(-1)?.action as RecordedAction;
    const values = this.valuesIn(steps, from);
    const entered = values.filter(({ kind }) => kind !== 'pick');
    if (!entered.length) {
      const look =
        (await lookForState(this.pages, steps, values)) ?? (await lookAtTicked(this.pages, steps, values));
      commit.verify = look && { ...look, unchecked: this.blindIn(steps, from) };
      return;
    }
    const [form, landing = form] = [action.page_url, action.effects?.landing_url];
    const visited = sources.flatMap(({ action }) => action?.page_url ?? []).reverse();
    const others =
      where === 'anywhere' ? [...visited, parentOf(landing), parentOf(form), parentOf(parentOf(form))] : [];
    const hasPicks = values.length > entered.length;
    const places = [...new Set([where === 'form' ? form : landing, form, ...others])].flatMap(
      (url): [string, Place][] => {
        const template = this.pages.addressOf(url);
        if (template) return [[url, { url: template }]];
        const isOwnForm = url === form && (hasPicks || url !== landing || where === 'form');
        const froms = [url === landing && !isOwnForm && 'landing', url === form && 'form'] as const;
        return froms.flatMap((from): [string, Place][] => (from ? [[url, { from }]] : []));
      },
    );

    const found: Candidate[] = [];
    const hasOwnWay = () => found.some(({ look }) => look.from !== 'landing');
    for (const [url, place] of places) {
      if (hasAll(found, values) && hasOwnWay()) break;
      found.push(...(await new RecordSearch(this.pages).search(url, place, values)));
    }
    const withMost = (all: Candidate[], besides: Candidate[] = []) => {
      const news = ({ has }: Candidate) =>
        has.filter((value) => !besides.some((other) => other.has.includes(value))).length;
      return all.filter(news).toSorted((a, b) => news(b) - news(a))[0];
    };
    const best = withMost(found);
    if (!best) return this.refuseIfNotTaken(action, entered, commit);
    const other =
      best.look.from === 'landing' && withMost(found.filter(({ look }) => look.from !== 'landing'));
    const further: Candidate[] = [];
    for (let count = 0; count < MOST_FURTHER; count++)
      further.push(...[withMost(found, [best, ...further]) ?? []].flat());
    const blind = this.blindIn(steps, from, false) ?? [];
    const withUnchecked = (own: Candidate): Look => {
      const missing = entered
        .filter((value) => ![own, ...further].some(({ has }) => has.includes(value)))
        .flatMap(({ template }) => nameIn(template));
      const unchecked = [...new Set([...missing, ...this.listsIn(steps.slice(from)), ...blind])];
      return { ...own.look, unchecked: unchecked.length ? unchecked : undefined };
    };
    commit.verify = {
      ...withUnchecked(best),
      else: other ? withUnchecked(other) : undefined,
      also: further.length ? further.map(({ look }) => ({ ...look, adds: undefined })) : undefined,
    };
  }

  private leaveTicksUnchecked(commit: Commit, steps: DraftStep[]): void {
    const { verify } = commit;
    const names = ticksBeside(commit, steps).map(
      (step) => nameIn(JSON.stringify(step))[0] ?? literal(stepSummary(step)),
    );
    for (const look of verify && names.length ? [verify, verify.else ?? []].flat() : [])
      look.unchecked = [...new Set([...(look.unchecked ?? []), ...names])];
  }

  /** The commits since step `from` that have no read-back, and that a later record can't show. */
  private blindIn(steps: DraftStep[], from: number, all = true): string[] | undefined {
    const blind = steps
      .slice(from, -1)
      .filter(({ step }) => typeof step.commit === 'object' && (all || !step.commit.fields));
    const named = ({ step }: DraftStep) => {
      const [name] = 'target' in step ? nameIn(step.target?.name ?? '') : [];
      return name ?? literal(stepSummary(step));
    };
    return blind.length ? blind.map(named) : undefined;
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
            // A box that a value picks has another label in each run.
            label: value.member && steps[index]?.picked ? undefined : value.label,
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

  /** With the record nowhere, a form that came back or that has other values shows that the site refused it. */
  private refuseIfNotTaken({ effects, page_url }: RecordedAction, entered: Value[], commit: Commit): void {
    const fields = this.pages.loaded.get(page_url)?.records[0]?.fields ?? [];
    const texts = entered.filter(({ kind, name }) => kind === 'text' && name);
    const held = texts.map(
      ({ name }) =>
        fields.find((field) => field.name.startsWith('field ') && keyOf(field.name) === keyOf(name))?.value ??
        '',
    );
    const hasList = [...this.pages.loaded.values()].some(
      (page) => (page?.records.filter(({ isRow, fields }) => isRow && fields.length > 2).length ?? 0) > 1,
    );
    if ((effects?.cameBack === 'invalid' || (effects?.cameBack && hasList)) && !commit.redirect)
      throw refusedExample('the form came back, and the record is not on the site');
    if (held.every(Boolean) && held.some(isTelling) && !this.pages.addressOf(page_url))
      throw refusedExample('its form, loaded anew, has other values');
  }
}
