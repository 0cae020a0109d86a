// Works a list that the page draws itself: opens it, finds an option, and sees that the control took it.
import { ConiferError, hasSlug } from '../../contract/errors.ts';
import type { Located } from '../hooks.ts';
import { keyFor, namedKey } from '../input/key-definitions.ts';
import { pressKey, typeKeys } from '../input/keyboard.ts';
import type { ListScript, OptionSearch } from '../list-types.ts';
import { element } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import { mention } from '../snapshot/render.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { clip } from '../text-parts.ts';
import { clickOn } from './pointer.ts';
import { settle } from './settle.ts';

const SCRIPT = 'dist/page/injected/lists.entry.js';
/** How long a list may take to open, to answer a search, or to show a choice. */
const ANSWER_MS = 1500;
const LOOK_EVERY_MS = 30;
const MOST_SCREENS = 500;
const MOST_LISTED = 25;

export const quoted = (operation: Operation, labels: string[]) =>
  labels.map((label) => JSON.stringify(clip(operation.redact(label), 120))).join(', ') || 'nothing';

export function askList<Name extends keyof ListScript>(
  { frame }: Located,
  name: Name,
  ...values: Parameters<ListScript[Name]>
): Promise<Awaited<ReturnType<ListScript[Name]>>> {
  return frame.call(SCRIPT, name, ...values);
}

const fold = (text: string) =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;
const mentions = (texts: string[], label: string) => texts.some((text) => fold(text).includes(fold(label)));
const hasOptions = ({ seen }: OptionSearch) => seen.length > 0;

class CustomList {
  private readonly seen = new Set<string>();
  private typed = false;
  /** Only a list that was read from its top to its end is known to lack an option. */
  private sawAll = false;

  constructor(
    private readonly operation: Operation,
    private readonly list: Located,
    private readonly again: boolean,
  ) {}

  /** Returns the option's label, once the control shows it. Choices that are not among `only` are taken back. */
  async choose(value: string, tries: number, only?: string[]): Promise<string> {
    const { operation, list } = this;
    const summary = `Opened ${mention(list)}.`;
    await operation.announce({ target: list });
    const { shown: shownBefore = [], text } = (await askList(list, 'chosenIn', list.ref, null)) ?? {};
    const { opener } = await askList(list, 'beginChoice', list.ref, this.again);
    if (opener) await clickOn(operation, await element(operation, { ref: opener }), summary, tries);
    const option = await this.find(value);
    if (!option || option.disabled || option.namesakes) {
      await askList(list, 'leave');
      // To search, the field's own text had to go.
      const lost = text && this.typed && !(await shownIn(list))?.includes(text);
      throw this.refusal(value, option, lost ? ` It no longer holds ${quoted(operation, [text])}.` : '');
    }
    // In a list of several choices, a second click would undo the first.
    const isChosen = option.selected || (option.marked && shownBefore.includes(option.label));
    if (!isChosen) await this.click(option.ref, summary);
    if (only) await this.dropOthers([...only, option.label], summary);
    await this.confirm(option, isChosen);
    if (only) await this.close(option.ref, summary);
    return option.label;
  }

  /** Some lists stay open without the focus, and take their choices only as they close. */
  private async close(option: string, summary: string): Promise<void> {
    const { operation, list } = this;
    for (const until = Date.now() + ANSWER_MS / 3; Date.now() < until; await operation.sleep(LOOK_EVERY_MS))
      if (!(await askList(list, 'chosenIn', list.ref, option).catch(ignoreGone))?.open) return;
    const closer = await askList(list, 'closerOf', list.ref);
    if (closer) await this.click(closer, summary);
  }

  private async dropOthers(wanted: string[], summary: string): Promise<void> {
    const { operation, list } = this;
    for (const dropped = new Set<string>(); ; ) {
      await list.frame.ask('awaitFrames', 2).catch(ignoreGone);
      const other = await askList(list, 'surplus', list.ref, wanted).catch(ignoreGone);
      if (!other) return;
      if (dropped.has(other.label))
        throw new ConiferError(
          'value-not-accepted',
          `The ${mention(list)} still has ${quoted(operation, [other.label])} too.`,
        );
      dropped.add(other.label);
      await this.click(other.ref, summary);
      operation.notes.push(`It no longer has ${quoted(operation, [other.label])}.`);
    }
  }

  private async find(value: string): Promise<OptionSearch['option']> {
    const { operation, list } = this;
    let search = await this.look(value, (first) => hasOptions(first) || first.filter !== undefined);
    if (!search.option && search.filter !== undefined) {
      this.typed = true;
      await operation.beginInput(`Searched ${mention(list)}.`, list);
      // In an empty field, select-all may take the values that are chosen already.
      if (search.filter) await pressKey(operation, keyFor('a'), ['Control']);
      await typeKeys(operation, value.replace(/\s/g, ' '));
      search = await this.look(value, () => false);
      if (search.option) return search.option;
      if (search.filter) await this.clearFilter();
      search = await this.look(value, hasOptions);
    }
    let isDrawn = true;
    for (let screen = 0, rests = 0; hasOptions(search) && screen < MOST_SCREENS && rests < 2; screen++) {
      const { moved, drawn } = await askList(list, 'scrollOptions', list.ref, screen === 0);
      rests = (moved && drawn) || !screen ? 0 : rests + 1;
      // A list may load more at its end.
      if (rests === 1) await settle(operation);
      operation.extend();
      search = await this.look(value, hasOptions);
      isDrawn &&= drawn;
      this.sawAll = isDrawn && rests === 2;
    }
    return search.option;
  }

  /** Looks until the option is there or `enough` holds, for as long as the page may still be answering. */
  private async look(value: string, enough: (search: OptionSearch) => boolean): Promise<OptionSearch> {
    const { operation } = this;
    for (let until = Date.now() + ANSWER_MS; ; await operation.sleep(LOOK_EVERY_MS)) {
      const search = await askList(this.list, 'findOption', this.list.ref, value, this.typed);
      for (const label of search.seen) this.seen.add(label);
      const isLoading = operation.activity.requests.length > 0 && operation.remainingMs > 0;
      if (isLoading) until = Math.max(until, Date.now() + ANSWER_MS / 3);
      if (search.option || (!isLoading && enough(search)) || Date.now() > until) return search;
    }
  }

  /** The list may still be sliding open. A click that is swallowed then has changed nothing. */
  private async click(ref: string, summary: string): Promise<void> {
    const { operation } = this;
    for (let tries = 0; ; tries++) {
      try {
        return await clickOn(operation, await element(operation, { ref }), summary, tries);
      } catch (error) {
        operation.markInputSent();
        if (!hasSlug(error, 'target-not-ready', 'target-covered') || !operation.remainingMs) throw error;
        await operation.sleep(LOOK_EVERY_MS);
      }
    }
  }

  private async confirm(
    { ref, label }: NonNullable<OptionSearch['option']>,
    wasChosen: boolean,
  ): Promise<void> {
    const { operation, list } = this;
    let left = false;
    for (const until = Date.now() + ANSWER_MS; ; await operation.sleep(LOOK_EVERY_MS)) {
      const state = await askList(list, 'chosenIn', list.ref, ref).catch(ignoreGone);
      // A cell's editor closes on a choice, and some lists load another page.
      if (!state) return;
      // The search's own text proves nothing while the list is open.
      const shown = state.text && !(this.typed && state.open) ? [...state.shown, state.text] : state.shown;
      const shows = mentions(shown, label);
      // Nor does it afterwards, unless it outlasts the focus.
      if (shows && this.typed && !left && !mentions(state.shown, label)) {
        await askList(list, 'leave');
        await list.frame.ask('awaitFrames', 2).catch(ignoreGone);
        left = true;
        continue;
      }
      if (shows || state.ticked || (state.selected && (wasChosen || !shown.length)))
        return state.open ? askList(list, 'leave') : undefined;
      if (Date.now() < until || (operation.activity.requests.length && operation.remainingMs)) continue;
      if (state.selected) return;
      const message = `The option ${quoted(operation, [label])} was clicked, but the ${mention(list)} shows ${quoted(operation, shown)}. Look at the page before you repeat it.`;
      throw new ConiferError('value-not-accepted', message);
    }
  }

  private async clearFilter(): Promise<void> {
    await pressKey(this.operation, keyFor('a'), ['Control']);
    await pressKey(this.operation, namedKey('Backspace'));
  }

  private refusal(value: string, option: OptionSearch['option'], note: string): ConiferError {
    const { operation, list } = this;
    const [subject, wanted, labels] = [`The ${mention(list)}`, quoted(operation, [value]), [...this.seen]];
    if (option?.namesakes)
      return new ConiferError(
        'ambiguous-target',
        `${subject} has ${option.namesakes + 1} options for ${wanted}. Give one's whole text, or "Group > Option".${note}`,
      );
    if (option)
      return new ConiferError('target-not-ready', `${subject} has its option ${wanted} disabled.${note}`);
    if (!labels.length)
      return new ConiferError(
        'element-not-found',
        `${subject} was clicked, but showed no options. Take a snapshot to see what it did.${note}`,
      );
    const more = labels.length > MOST_LISTED ? ' and more' : '';
    const finding = this.sawAll
      ? `has no option ${wanted}. It has`
      : `could not be read to its end, and may still have ${wanted}. It showed`;
    return new ConiferError(
      'element-not-found',
      `${subject} ${finding} ${quoted(operation, labels.slice(0, MOST_LISTED))}${more}.${note}`,
    );
  }
}

/** What the control shows as chosen. Undefined if it has gone. */
async function shownIn(list: Located): Promise<string[] | undefined> {
  const state = await askList(list, 'chosenIn', list.ref, null).catch(ignoreGone);
  return state && [...new Set([...state.shown, state.text])].filter(Boolean);
}

export async function comesToShow(operation: Operation, list: Located, labels: string[]): Promise<boolean> {
  for (const until = Date.now() + ANSWER_MS / 3; Date.now() < until; await operation.sleep(LOOK_EVERY_MS)) {
    const shown = await shownIn(list);
    if (!shown?.length || labels.every((label) => mentions(shown, label))) return true;
  }
  return false;
}

/** A list of several choices is left with just these. Returns the options' labels. */
export async function chooseInCustom(
  operation: Operation,
  list: Located,
  values: string[],
  tries: number,
): Promise<string[]> {
  const labels: string[] = [];
  for (const [index, value] of values.entries())
    labels.push(
      await new CustomList(operation, list, index > 0).choose(
        value,
        tries,
        index === values.length - 1 ? [...labels] : undefined,
      ),
    );
  await operation.describe('', list);
  const shown = (await shownIn(list)) ?? [];
  const [whole, last] = [fold(shown.join(' ')), labels.at(-1) ?? ''];
  if (new Set(labels).size > 1 && whole === fold(last)) {
    const message = `The ${mention(list)} keeps one choice at a time, and now shows ${quoted(operation, [last])}.`;
    throw new ConiferError('value-not-accepted', message);
  }
  if (mentions(shown, last) && whole !== fold(labels.join(' ')))
    operation.notes.push(`It now shows ${quoted(operation, shown)}.`);
  return labels;
}
