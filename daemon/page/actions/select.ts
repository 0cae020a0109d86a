// Chooses in a native list, or in one that the page draws itself.
import { ConiferError, hasSlug } from '../../contract/errors.ts';
import type { Located } from '../hooks.ts';
import { aim } from '../input/hit-point.ts';
import { keyFor, namedKey } from '../input/key-definitions.ts';
import { pressKey, typeKeys } from '../input/keyboard.ts';
import type { ListScript, OptionSearch } from '../list-types.ts';
import { element, unwrap, withTarget } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import { isObstacle } from '../script-types.ts';
import { mention } from '../snapshot/render.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { clip } from '../text-parts.ts';
import type { Handlers } from './handlers.ts';
import { clickOn } from './pointer.ts';
import { settle } from './settle.ts';

const SCRIPT = 'dist/page/injected/lists.entry.js';
/** How long a list may take to open, to answer a search, or to show a choice. */
const ANSWER_MS = 1500;
const LOOK_EVERY_MS = 30;
const MOST_SCREENS = 500;
const MOST_LISTED = 25;

const quoted = (operation: Operation, labels: string[]) =>
  labels.map((label) => JSON.stringify(clip(operation.redact(label), 120))).join(', ') || 'nothing';

async function chooseNative(operation: Operation, list: Located, values: string[]): Promise<string[]> {
  await operation.beginInput(`Chose in ${mention(list)}.`, list);
  const chosen = await list.frame.inWorld((world) => {
    const revealed = values.map((value) => operation.settings.reveal?.(value, world.origin) ?? value);
    return world.call<string[]>('choose', [{ value: list.ref }, { value: revealed }]);
  });
  if (isObstacle(chosen)) operation.markInputBlocked();
  const labels = unwrap(operation, list, chosen);
  const before = list.frame.prefix;
  operation.afterSettling = async () => {
    const now =
      list.frame.prefix === before && (await list.frame.ask('fieldValue', list.ref).catch(ignoreGone));
    if (!now || labels.every((label) => now.chosen?.includes(label))) return;
    // A list that serves as a menu goes back to its first line after it has acted, so this is no error.
    operation.summary += ` The page has since set the list to ${quoted(operation, now.chosen ?? [])}.`;
  };
  return labels;
}

class CustomList {
  private readonly seen = new Set<string>();
  private typed = false;

  constructor(
    private readonly operation: Operation,
    private readonly list: Located,
  ) {}

  /** Returns the option's label, once the control shows it. */
  async choose(value: string, tries: number): Promise<string> {
    const { operation, list } = this;
    const summary = `Opened ${mention(list)}.`;
    await operation.announce({ target: list });
    const shownBefore = (await this.ask('chosenIn', list.ref, null))?.shown ?? [];
    const { opener } = await this.ask('beginChoice', list.ref);
    if (opener) await clickOn(operation, await element(operation, { ref: opener }), summary, tries);
    const option = await this.find(value);
    if (!option || option.disabled) throw await this.giveUp(value, option);
    // In a list of several choices, a second click would undo the first.
    const isChosen = option.selected && (!opener || shownBefore.includes(option.label));
    if (!isChosen) await this.click(option.ref, summary);
    await this.confirm(option, isChosen);
    return option.label;
  }

  private async find(value: string): Promise<OptionSearch['option']> {
    const { operation, list } = this;
    let search = await this.look(value, ({ seen, filter }) => seen.length > 0 || filter !== undefined);
    if (!search.option && search.filter) {
      this.typed = true;
      await pressKey(operation, keyFor('a'), ['Control']);
      await typeKeys(operation, value.replace(/\s/g, ' '));
      search = await this.look(value, () => false);
      if (search.option) return search.option;
      await this.clearFilter();
      search = await this.look(value, ({ seen }) => seen.length > 0);
    }
    for (let screen = 0; !search.option && screen < MOST_SCREENS; screen++) {
      const moved = await this.ask('scrollOptions', list.ref, screen === 0);
      if (!moved && screen) {
        // A list may load more at its end.
        await settle(operation);
        if (!(await this.ask('scrollOptions', list.ref, false))) break;
      }
      operation.extend();
      search = await this.look(value, () => true);
    }
    return search.option;
  }

  /** Looks until the option is there or `enough` holds, for as long as the page may still be answering. */
  private async look(value: string, enough: (search: OptionSearch) => boolean): Promise<OptionSearch> {
    const { operation } = this;
    for (let until = Date.now() + ANSWER_MS; ; await operation.sleep(LOOK_EVERY_MS)) {
      const search = await this.ask('findOption', this.list.ref, value);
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
    const fold = (text: string) =>
      ` ${text
        .toLowerCase()
        .replace(/[^\p{L}\p{N}]+/gu, ' ')
        .trim()} `;
    for (const until = Date.now() + ANSWER_MS; ; await operation.sleep(LOOK_EVERY_MS)) {
      const state = await this.ask('chosenIn', list.ref, ref).catch(ignoreGone);
      // A cell's editor closes on a choice, and some lists load another page.
      if (!state) return;
      // The search's own text proves nothing while the list is open.
      const shown = state.text && !(this.typed && state.open) ? [...state.shown, state.text] : state.shown;
      const shows = shown.some((text) => fold(text).includes(fold(label)));
      if (shows || (state.selected && (wasChosen || !shown.length)))
        return state.open ? this.ask('leave') : undefined;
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

  private async giveUp(value: string, disabled?: object): Promise<ConiferError> {
    const { operation, list } = this;
    await this.ask('leave');
    const [subject, wanted, labels] = [`The ${mention(list)}`, quoted(operation, [value]), [...this.seen]];
    if (disabled)
      return new ConiferError('target-not-ready', `${subject} has its option ${wanted} disabled.`);
    if (!labels.length)
      return new ConiferError(
        'element-not-found',
        `${subject} was clicked, but showed no options. Take a snapshot to see what it did.`,
      );
    const more = labels.length > MOST_LISTED ? ` and ${labels.length - MOST_LISTED} more` : '';
    return new ConiferError(
      'element-not-found',
      `${subject} has no option ${wanted}. It has ${quoted(operation, labels.slice(0, MOST_LISTED))}${more}.`,
    );
  }

  private ask<Name extends keyof ListScript>(
    name: Name,
    ...values: Parameters<ListScript[Name]>
  ): Promise<Awaited<ReturnType<ListScript[Name]>>> {
    return this.list.frame.call(SCRIPT, name, ...values);
  }
}

export const selecting: Handlers<'select'> = {
  select: (operation, { values, ...target }) =>
    withTarget(operation, target, async (found, tries) => {
      let labels: string[] = [];
      if (found.nativeList) {
        await aim(operation, found, { need: 'choice' }, tries);
        labels = await chooseNative(operation, found, values);
      } else {
        if (!values.length || /^(link|checkbox|radio|switch|option)$/.test(found.role))
          unwrap(operation, found, {
            obstacle: 'invalid-field',
            reason: 'is no list, or was given no value',
          });
        for (const value of values) labels.push(await new CustomList(operation, found).choose(value, tries));
        await operation.describe('', found);
      }
      operation.summary = `Chose ${quoted(operation, labels)} in ${mention(found)}.`;
    }),
};
