import pLimit from 'p-limit';
import type { Action, ElementDescriptor, Entry, RecordedAction } from '../../contract/handoffs.ts';
import type { PageAction, PageResult } from '../../contract/page.ts';
import { MAX_STEPS } from '../../contract/skill-steps.ts';
import type { Located, PendingAction } from '../../page/hooks.ts';
import type { Page } from '../../page/page.ts';
import { ignoreGone } from '../../page/tabs/isolated-world.ts';
import { ask, framePath, tabIdOf } from '../frame-script.ts';
import { isFaithful } from '../outcome/entered-fields.ts';
import type { Described, Purpose } from '../script-types.ts';
import type { Demonstration, Replayed } from './demonstration.ts';
import type { ExamplePictures } from './example-pictures.ts';
import { ExampleWatch, labelsOf } from './example-watch.ts';

const LONGEST_OUTPUT = 2000;
const UNRECORDED = new Set(['snapshot', 'find', 'screenshot', 'scroll', 'console', 'requests']);
/** They give no input, and so let the action before them play out. */
const PASSIVE = /^(wait|read|extract)$/;
/** Their value is not the keys that were typed. */
const PICKERS = /^(date|time|month|week|datetime-local)$/;

/** Notes a session's successful page-tool calls, each with its element as it was just before. */
export class ToolRecorder {
  private readonly demonstration: Demonstration = { actions: [], secretValues: [], warnings: [] };
  private unsubscribe?: () => void;
  private watch?: ExampleWatch;
  /** Actions are noted in the order in which they were made. */
  private readonly queue = pLimit(1);

  constructor(private readonly pictures: ExamplePictures) {}

  get length(): number {
    return this.demonstration.actions.length;
  }

  start(page: Page): void {
    this.unsubscribe ??= page.onAction((step, done) => this.before(page, step, done));
  }

  /** It can be started again. What the last action has yet to send is still listened for, unless it is `discarded`. */
  stop({ discarded = false } = {}): void {
    const { watch } = this;
    this.unsubscribe?.();
    this.unsubscribe = undefined;
    void (discarded ? Promise.resolve() : this.read()).catch(() => {}).then(() => watch?.close());
    this.watch = undefined;
  }

  read(): Promise<Demonstration> {
    const { watch } = this;
    return this.queue(async () => {
      await watch?.listenOn();
      await watch?.describe();
      return this.demonstration;
    });
  }

  addReplayed(replayed: Replayed): void {
    void this.queue(() => this.demonstration.actions.push(replayed));
    this.watch?.passOver(replayed.began);
  }

  warn(warning: string): void {
    const { warnings } = this.demonstration;
    if (!warnings.includes(warning)) warnings.push(warning);
  }

  private async before(
    page: Page,
    { action, url, target, to }: PendingAction,
    done: Promise<PageResult | undefined>,
  ): Promise<void> {
    const isInput = !PASSIVE.test(action.action) && !UNRECORDED.has(action.action);
    this.watch ??= new ExampleWatch(page.browser.gate);
    const { watch } = this;
    await watch.ready();
    await this.queue(() => (isInput ? watch.settle() : undefined));
    if (action.action === 'computer_use')
      return this.warn(
        'Some input was given by coordinates, which can not be replayed. Those steps are missing.',
      );
    if (action.action === 'download')
      return this.warn('A URL was saved, which is no step of a skill. Click the link that gives the file.');
    if (UNRECORDED.has(action.action)) return;
    if (this.length >= MAX_STEPS) return this.warn(`Only the first ${MAX_STEPS} actions were recorded.`);
    const lost = () => this.warn(`A ${action.action} step could not be recorded, as its page went away.`);
    const entering = action.action === 'fill' || action.action === 'type' ? action.text : '';
    const purpose = action.action === 'read' || action.action === 'extract' ? 'read' : 'act';
    const activeTab = await page.activeTab();
    const { type: asking, message } = activeTab.dialog ?? {};
    const dialog = asking === 'beforeunload' ? { leaving: true } : { message };
    const seen = await Promise.all([
      target && describe(target, purpose, entering),
      to && describe(to, 'act', ''),
      action.action === 'click' && target && ask(target.frame, 'arm'),
    ]).catch(lost);
    if (!seen) return;
    const [described, destination] = seen;
    const labels = labelsOf(described?.element, action.action === 'select' ? action.values : []);
    const inRow = target && /^(click|check)$/.test(action.action) ? watch.rowOf(target) : undefined;
    if (isInput && target) await Promise.all([watch.glance(activeTab, target), watch.askIds(target, labels)]);
    const row = await inRow;
    const mark = isInput ? watch.mark(activeTab, Date.now(), target) : undefined;
    if (mark) mark.row = row;
    const note = async (result: PageResult) => {
      const tab = target ? tabIdOf(target.frame) : result.tab_id;
      const recorded = await this.actionsOf(action, result, described, destination?.element, target);
      const place = { at: new Date().toISOString(), tab, page_url: url };
      const placed = recorded.map(
        (each): RecordedAction => ({ ...each, ...(each.type === 'dialog' && dialog), ...place }),
      );
      if (placed[0]) this.pictures.take(placed[0], this.demonstration.secretValues);
      if (mark) mark.actions = placed;
      if (action.action === 'select' && target && !result.dialog) await watch.askIds(target, labels);
      this.demonstration.actions.push(...placed);
      if (result.url !== url && result.tab_id === tab)
        this.demonstration.actions.push({ type: 'navigate', url: result.url, by: 'page', ...place });
    };
    const succeeded = done.catch(() => undefined);
    void this.queue(() => succeeded.then((result) => result && note(result).catch(lost)));
  }

  private async actionsOf(
    action: PageAction,
    result: PageResult,
    described?: Described,
    to?: ElementDescriptor,
    target?: Located,
  ): Promise<Action[]> {
    const element = described?.element;
    const enter: Action[] =
      'submit' in action && action.submit ? [{ type: 'press', element, key: 'Enter' }] : [];
    const entry = (text: string) => ({
      ...this.entry(text, described?.sensitive),
      shown_in: described?.shown_in,
    });
    // While a dialog is open, its page answers nothing.
    const askable = !result.dialog && !result.navigated && target;
    switch (action.action) {
      case 'navigate':
        return [
          { type: 'navigate', url: /^https?:/i.test(action.url) ? action.url : result.url, by: 'address' },
        ];
      case 'forward':
      case 'reload':
        return [{ type: 'navigate', url: result.url, by: 'address' }];
      case 'back':
        return [{ type: 'navigate', url: result.url, by: 'back' }];
      case 'tabs':
        return action.open ? [{ type: 'navigate', url: result.url, by: 'address' }] : [];
      case 'dialog':
        return [
          {
            type: 'dialog',
            accept: action.accept,
            entry: action.text === undefined ? undefined : { value: action.text },
          },
        ];
      case 'extract': {
        const { role, name, selector: css } = action.next ?? {};
        const next_page = name || css ? { role, name, css } : undefined;
        return [
          {
            type: 'extract',
            element,
            pages: action.pages ?? 1,
            next_page,
            not_next: result.table?.followed_by,
          },
        ];
      }
      case 'wait':
        return action.text ? [{ type: 'wait', text: action.text, gone: action.gone }] : [];
      case 'press':
        return [{ type: 'press', element, key: action.key }];
      case 'type': {
        if (!element || !askable || described.sensitive || !PICKERS.test(element.target.hints?.type ?? ''))
          return [{ type: 'type', element, ...entry(action.text) }, ...enter];
        return [
          { type: 'fill', element, value: await ask(askable.frame, 'contentOf', askable.ref) },
          ...enter,
        ];
      }
    }
    if (!element) return [];
    switch (action.action) {
      case 'click': {
        // A second click would undo the first, so what is kept is the state that it gave.
        const plain = askable && !action.count && !action.button && !action.modifiers?.length;
        const checked = plain ? await askable.frame.ask('checked', askable.ref).catch(ignoreGone) : undefined;
        if (typeof checked === 'boolean') return [{ type: 'check', element, checked }];
        const [changed, sets] = askable
          ? await Promise.all([
              ask(askable.frame, 'reacted').catch(() => true),
              ask(askable.frame, 'stateSince').catch(ignoreGone),
            ])
          : [result.navigated];
        const { count, modifiers } = action;
        const button = action.button === 'left' ? undefined : action.button;
        return [{ type: 'click', element, button, count, modifiers, changed, sets }];
      }
      case 'hover':
        return [{ type: 'hover', element }];
      case 'fill': {
        const held =
          askable && !enter.length && !described.sensitive
            ? await ask(askable.frame, 'contentOf', askable.ref).catch(ignoreGone)
            : '';
        const reformatted = (held && !isFaithful(action.text, held)) || undefined;
        return [{ type: 'fill', element, ...entry(action.text), reformatted }, ...enter];
      }
      case 'select':
        return [{ type: 'select', element, values: action.values }];
      case 'check':
        return [{ type: 'check', element, checked: action.checked ?? true }];
      case 'drag':
        return to ? [{ type: 'drag', element, to }] : [];
      case 'upload':
        return [{ type: 'upload', element, files: action.paths }];
      case 'read': {
        const value = askable ? await ask(askable.frame, 'contentOf', askable.ref) : '';
        return value && value.length <= LONGEST_OUTPUT ? [{ type: 'read', element, value }] : [];
      }
      default:
        return [];
    }
  }

  private entry(text: string, sensitive = false): Entry {
    if (!sensitive || !text || text.includes('{{secret:')) return { value: text };
    const { secretValues } = this.demonstration;
    if (!secretValues.includes(text)) secretValues.push(text);
    return { secret: secretValues.indexOf(text) };
  }
}

async function describe({ frame, ref }: Located, purpose: Purpose, entering: string): Promise<Described> {
  const [described, path] = await Promise.all([
    ask(frame, 'describe', ref, purpose, entering),
    framePath(frame),
  ]);
  for (const { target } of [described.element, ...described.shown_in]) target.frame = path;
  return described;
}
