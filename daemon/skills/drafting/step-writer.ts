import type { ElementDescriptor, Entry, RecordedAction } from '../../contract/handoffs.ts';
import type { Step, Target } from '../../contract/skill-steps.ts';
import { literal, usesIn } from '../format/template.ts';
import type { Replayed } from '../recording/demonstration.ts';
import { type ExampleValues, gist } from './example-values.ts';
import { freshName } from './names.ts';
import type { SecretNames } from './secret-names.ts';
import type { Targets } from './targets.ts';

const isWeb = (url: string) => /^https?:\/\//.test(url);
const pathOf = (url: string) => url.replace(/[?#].*/s, '');

/** Writes each recorded action as a step, with the check that what followed it suggests. */
export class StepWriter {
  readonly steps: Step[] = [];
  start?: string;
  private tab?: string;
  private readonly urls = new Map<string, string>();
  /** Parts of paths that came of a parameter's value, though they are not that value. */
  private readonly varying = new Set<string>();
  private readonly entered = new Set<string>();
  /** The last step, while a navigation may still be its effect, and whether a parameter chose its element. */
  private cause?: { step: Step; picked: boolean };

  /** The steps that turned a calendar's month or a list's page. */
  private readonly turning = new Map<Step, ElementDescriptor['turns']>();

  constructor(
    private readonly example: ExampleValues,
    private readonly targets: Targets,
    private readonly secrets: SecretNames,
  ) {}

  add(action: RecordedAction | Replayed): void {
    if (action.type === 'replayed') this.addReplayed(action);
    else if (action.type === 'navigate' && action.by === 'page') this.arrive(action.tab, action.url);
    else if (action.type === 'navigate') this.addNavigation(action);
    else {
      if (!this.steps.length && isWeb(action.page_url)) this.start ??= this.url(action.page_url);
      this.arrive(action.tab, action.page_url);
      this.enter(action.tab);
      this.addAction(action);
    }
  }

  private addReplayed({ plan, steps, fromStart, outputs }: Replayed): void {
    if (fromStart && plan.start && !this.steps.length) this.start = plan.start;
    else if (fromStart && plan.start) this.steps.push({ action: 'open', url: plan.start });
    this.steps.push(...steps);
    for (const [name, value] of Object.entries(outputs)) this.example.addOutput(name, value);
    this.cause = this.tab = undefined;
  }

  private addNavigation({ tab, url, by }: RecordedAction & { type: 'navigate' }): void {
    const new_tab = this.tab !== undefined && this.tab !== tab && !this.urls.has(tab);
    if (new_tab || !isWeb(this.urls.get(tab) ?? '')) this.tab = tab;
    this.enter(tab);
    this.steps.push(
      by === 'back' && this.steps.length
        ? { action: 'back' }
        : { action: 'open', url: this.url(url), new_tab: new_tab || undefined },
    );
    this.urls.set(tab, url);
    this.cause = undefined;
  }

  private enter(tab: string): void {
    if (this.tab !== undefined && this.tab !== tab)
      this.steps.push({ action: 'tab', url: this.pattern(this.urls.get(tab) ?? '', '', this.cause?.picked) });
    this.tab = tab;
  }

  /** The tab turned out to be at `url`. If the last step took it there, that is the step's check. */
  private arrive(tab: string, url: string): void {
    const from = this.urls.get(tab) ?? url;
    this.urls.set(tab, url);
    if (!this.cause || tab !== this.tab || pathOf(from) === pathOf(url) || !isWeb(url)) return;
    this.cause.step.expect = { url: this.pattern(url, from, this.cause.picked) };
  }

  private addAction(action: RecordedAction): void {
    let picked = false;
    const aim = (element: ElementDescriptor) => {
      const found = this.targets.of(element);
      picked ||= found.picked;
      return found.target;
    };
    const step = this.stepFor(action, aim);
    if (!step) return;
    // A page that a dialog holds up cannot react.
    if (step.action === 'dialog' && this.cause) this.cause.step.expect = undefined;
    if (action.type === 'click') this.turning.set(step, action.element.turns);
    if ('target' in step && step.target?.date) this.dropTurns('month');
    else if (picked) this.loosenWayTo(step);
    this.steps.push(step);
    if (step.action !== 'read' && step.action !== 'wait') this.cause = { step, picked };
  }

  /** Another value's element may be on another page of the list, or under another menu. */
  private loosenWayTo(step: Step): void {
    const [turn] = this.dropTurns('page');
    if (turn && 'target' in turn) step.next_page = turn.target;
    const way = this.steps.slice(this.steps.findLastIndex(({ action }) => action !== 'hover') + 1);
    for (const hover of way) if (!usesIn(JSON.stringify(hover)).length) hover.optional = true;
  }

  private dropTurns(kind: ElementDescriptor['turns']): Step[] {
    return this.steps.splice(this.steps.findLastIndex((step) => this.turning.get(step) !== kind) + 1);
  }

  private stepFor(action: RecordedAction, aim: (element: ElementDescriptor) => Target): Step | undefined {
    const text = (value: string, label?: string) => this.example.find(value, { label }) ?? literal(value);
    switch (action.type) {
      case 'click': {
        const { button, count, modifiers } = action;
        // A field that already has the focus does not react again.
        const changed = action.changed && action.element.target.role !== 'textbox';
        return {
          action: 'click',
          target: aim(action.element),
          button,
          count,
          modifiers,
          expect: changed ? { change: true } : undefined,
        };
      }
      case 'hover':
        return { action: 'hover', target: aim(action.element) };
      case 'fill':
        return { action: 'fill', target: aim(action.element), value: this.entry(action) };
      case 'type':
        return { action: 'type', target: action.element && aim(action.element), value: this.entry(action) };
      case 'select': {
        const value = action.values.map((each) => text(each, action.element.target.label));
        return { action: 'select', target: aim(action.element), value };
      }
      case 'check': {
        const checked = this.example.findFlag(action.element.target.label, action.checked) ?? action.checked;
        return { action: 'check', target: aim(action.element), checked };
      }
      case 'press':
        return { action: 'press', target: action.element && aim(action.element), key: action.key };
      case 'drag':
        return { action: 'drag', target: aim(action.element), to: aim(action.to) };
      case 'upload':
        return {
          action: 'upload',
          target: aim(action.element),
          files: action.files.map((file) => text(file)),
        };
      case 'dialog':
        return {
          action: 'dialog',
          accept: action.accept,
          value: action.entry && this.entry({ ...action, ...action.entry }),
        };
      case 'read':
        return this.read(aim(action.element), action.value);
      case 'wait':
        return { action: 'wait', expect: { [action.gone ? 'no_text' : 'text']: text(action.text) } };
      case 'navigate':
        return undefined;
    }
  }

  private entry(
    action: Entry & { element?: ElementDescriptor; shown_in?: ElementDescriptor[]; page_url: string },
  ): string {
    const { element, shown_in = [] } = action;
    const origin = element?.origin ?? (isWeb(action.page_url) ? new URL(action.page_url).origin : '');
    return this.secrets.template(action, element, origin, (value) => {
      const label = element?.target.label;
      const whole =
        (element?.target.hints?.type === 'date' && this.example.findDate(value)) ||
        (element?.target.hints?.type === 'time' && this.example.findTime(value)) ||
        this.example.find(value, { label, part: () => false });
      const source = whole || this.entered.has(value) ? undefined : this.sourceAmong(shown_in);
      if (source) this.steps.push(this.read(source, value));
      else if (!whole && shown_in.length && !this.entered.has(value))
        this.example.warnings.add(
          `The page also showed "${value}". Every run enters that same text; to copy it, add a read step.`,
        );
      this.entered.add(value);
      return whole || (this.example.find(value, { label }) ?? literal(value));
    });
  }

  /** Where a typed value was read: in a place that a parameter picks out, or one that plainly holds a value. */
  private sourceAmong(places: ElementDescriptor[]): Target | undefined {
    const holdsValue = ({ target, around }: ElementDescriptor) =>
      target.role === 'textbox' ||
      target.hints?.tag === 'dd' ||
      (around.column !== undefined && around.row.length === 1) ||
      around.near[0]?.endsWith(':');
    const found = places.map((place) => ({ ...this.targets.of(place), plain: holdsValue(place) }));
    return (found.find(({ picked }) => picked) ?? found.find(({ plain }) => plain))?.target;
  }

  private read(target: Target, value: string): Step {
    const given = this.example.unused().find((name) => this.example.valueOf(name) === value);
    const header = target.column && /\p{L}/u.test(target.column) ? target.column : target.row?.[0];
    const as = given ?? freshName([target.label, header], 'value', (name) => this.example.has(name));
    this.example.addOutput(as, value);
    return { action: 'read', target, as };
  }

  private url(url: string): string {
    if (/\[hidden\]|\{\{secret:/.test(url))
      this.example.warnings.add('A URL held a secret, which was taken out. Check it.');
    return this.example.findInUrl(url, this.targets.trusted);
  }

  /** What any run's URL will have in common with this one: ids and the like become `*`. */
  private pattern(url: string, from: string, picked = false): string {
    const [, origin = '', path = ''] = /^(\w+:\/\/[^/]*)?(.*)$/s.exec(pathOf(url)) ?? [];
    const before = pathOf(from).split('/');
    const segments = this.example.findInUrl(path, this.targets.trusted).split('/');
    const general = segments.map((segment) => {
      if (segment === '' || /^\{\{[\w |]+\}\}$/.test(segment)) return segment;
      if (picked && !before.includes(segment)) this.varying.add(segment);
      const word = /^[A-Za-z_.-]{1,24}$/.test(segment) && gist(segment) !== '';
      return word && !this.varying.has(segment) && !this.example.echoes(segment) ? segment : '*';
    });
    return (from.startsWith(`${origin}/`) || !from ? '' : origin) + general.join('/');
  }
}
