import type { ComputerUseInput, ComputerUseResult, Observation } from '../contract/drive.ts';
import type {
  ExtractedTable,
  PageAction,
  PageActionName,
  PageInput,
  PageResult,
  PageStep,
  StepsResult,
  Target,
} from '../contract/page.ts';
import type { CallOptions } from './endpoint.ts';
import { SessionPart } from './route-client.ts';

/** A tool's further fields, and the call's signal. */
type Options<Name extends PageActionName, Given extends string = never> = Omit<
  PageInput<Name>,
  keyof Target | Given
> &
  CallOptions;

/** A ref from a snapshot, or such as `{ name, role }`, `{ label }`, `{ row, column }` or `{ selector }`. */
export type ElementTarget = string | Target;

const fieldsOf = (target: ElementTarget): Target => (typeof target === 'string' ? { ref: target } : target);

/**
 * The page tools, on the session's current tab. Each result's `text` says what was seen or changed.
 * @example
 * await session.page.navigate('https://example.com/login');
 * await session.page.fill({ name: 'Email' }, 'ada@example.com');
 * const { text } = await session.page.click({ role: 'button', name: 'Continue' });
 */
export class Page extends SessionPart {
  /**
   * Runs any page tool. The other methods are short for the common ones.
   * @example await session.page.run({ action: 'drag', ref: 'e4', to: { name: 'Done' } });
   */
  run(action: PageAction, { signal }: CallOptions = {}): Promise<PageResult> {
    return this.routes.call('page.run', { body: action, signal });
  }

  /**
   * Runs several tools in order, with one report. The first failure is thrown, and the rest are not run.
   * @example
   * await session.page.act([
   *   { action: 'fill', label: 'Title', text: 'Cedar' },
   *   { action: 'click', role: 'button', name: 'Create' },
   * ]);
   */
  act(steps: PageStep[], { signal }: CallOptions = {}): Promise<StepsResult> {
    return this.routes.call('page.steps', { body: { steps }, signal });
  }

  /** Saves what a URL gives, with the browser's cookies, and returns its path in the working directory. */
  async download(url: string, { signal, ...rest }: Options<'download', 'url'> = {}): Promise<string> {
    return (await this.run({ action: 'download', url, ...rest }, { signal })).downloads?.at(-1) as string;
  }

  /** Opens a URL, and returns a snapshot of the page unless `report` is false. */
  navigate(url: string, { signal, ...rest }: Options<'navigate', 'url'> = {}): Promise<PageResult> {
    return this.run({ action: 'navigate', url, ...rest }, { signal });
  }

  /** The page as an outline with refs. With `diff`, only what changed since the last one. */
  snapshot({ signal, ...rest }: PageInput<'snapshot'> & CallOptions = {}): Promise<PageResult> {
    return this.run({ action: 'snapshot', ...rest }, { signal });
  }

  /** Searches the whole page. The controls found are in `matches`. */
  find({ signal, ...rest }: PageInput<'find'> & CallOptions): Promise<PageResult> {
    return this.run({ action: 'find', ...rest }, { signal });
  }

  /** The visible text of the page, or of one element. */
  read(target: ElementTarget = {}, { signal, ...rest }: Options<'read'> = {}): Promise<PageResult> {
    return this.run({ action: 'read', ...fieldsOf(target), ...rest }, { signal });
  }

  /** Clicks once the element is visible, enabled and not covered. */
  click(target: ElementTarget, { signal, ...rest }: Options<'click'> = {}): Promise<PageResult> {
    return this.run({ action: 'click', ...fieldsOf(target), ...rest }, { signal });
  }

  /** Replaces a field's text. */
  fill(
    target: ElementTarget,
    text: string,
    { signal, ...rest }: Options<'fill', 'text'> = {},
  ): Promise<PageResult> {
    return this.run({ action: 'fill', ...fieldsOf(target), text, ...rest }, { signal });
  }

  /** Chooses in a native list or in one that the page draws. */
  select(
    target: ElementTarget,
    values: string | string[],
    { signal, ...rest }: Options<'select', 'values'> = {},
  ): Promise<PageResult> {
    return this.run({ action: 'select', ...fieldsOf(target), values: [values].flat(), ...rest }, { signal });
  }

  /**
   * The rows of a table, a grid or a repeated list: by default the page's largest.
   * @example const { rows, complete } = await session.page.extract({}, { pages: 20 });
   */
  async extract(
    target: ElementTarget = {},
    { signal, ...rest }: Options<'extract'> = {},
  ): Promise<ExtractedTable> {
    return (await this.run({ action: 'extract', ...fieldsOf(target), ...rest }, { signal }))
      .table as ExtractedTable;
  }

  /** Waits for text, an element, a URL or a download. */
  wait({ signal, ...rest }: PageInput<'wait'> & CallOptions): Promise<PageResult> {
    return this.run({ action: 'wait', ...rest }, { signal });
  }

  /**
   * A picture of the viewport, the whole page or one element.
   * @example await writeFile('page.png', await session.page.screenshot({ full_page: true }));
   */
  async screenshot({ signal, ...rest }: PageInput<'screenshot'> & CallOptions = {}): Promise<Uint8Array> {
    const { screenshot = '' } = await this.run({ action: 'screenshot', ...rest }, { signal });
    return Uint8Array.from(atob(screenshot), (character) => character.charCodeAt(0));
  }

  /** A screenshot with the URL and scroll position. Unlike the tools, it works while someone else drives. */
  observe({ signal }: CallOptions = {}): Promise<Observation> {
    return this.routes.call('computerUse.observe', { signal });
  }

  /**
   * Pointer and keyboard by coordinates.
   * @example await session.page.computerUse({ action: 'left_click', coordinate: [200, 120] });
   */
  computerUse(input: ComputerUseInput, { signal }: CallOptions = {}): Promise<ComputerUseResult> {
    return this.routes.call('computerUse.act', { body: input, signal });
  }
}
