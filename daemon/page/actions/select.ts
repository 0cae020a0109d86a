// Chooses in a native list, or in one that the page draws itself.
import { hasSlug } from '../../contract/errors.ts';
import type { Located } from '../hooks.ts';
import { aim } from '../input/hit-point.ts';
import { element, type Found, unwrap, withTarget } from '../locator/locate.ts';
import type { Operation } from '../operation.ts';
import { isObstacle } from '../script-types.ts';
import { mention } from '../snapshot/render.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { askList, chooseInCustom, comesToShow, quoted } from './custom-list.ts';
import type { Handlers } from './handlers.ts';

async function chooseNative(
  operation: Operation,
  list: Located,
  values: string[],
  tries: number,
): Promise<string[]> {
  await aim(operation, list, { need: 'choice' }, tries);
  await operation.beginInput(`Chose in ${mention(list)}.`, list);
  const chosen = await list.frame.inWorld((world) => {
    const revealed = values.map((value) => operation.settings.reveal?.(value, world.origin) ?? value);
    return world.call<string[]>('choose', [
      { value: list.ref },
      { value: revealed },
      { value: operation.settings.labelsOnly ?? false },
    ]);
  });
  if (isObstacle(chosen)) operation.markInputBlocked();
  const labels = unwrap(operation, list, chosen);
  operation.settings.onChosen?.(labels);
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

/** The control that is drawn in a hidden list's place may not follow it, or may fetch its options as one types. */
async function chooseNativeOrTwin(
  operation: Operation,
  list: Found,
  values: string[],
  tries: number,
): Promise<string[]> {
  const ref = !list.nativeList?.seen && (await askList(list, 'twinOf', list.ref));
  if (!ref) return chooseNative(operation, list, values, tries);
  const twin = await element(operation, { ref });
  const labels = await chooseNative(operation, list, values, tries).catch((error) => {
    if (!values.length || !hasSlug(error, 'element-not-found', 'target-not-ready')) throw error;
  });
  if (labels && (await comesToShow(operation, twin, labels))) return labels;
  return chooseInCustom(operation, twin, labels ?? values, tries);
}

export const selecting: Handlers<'select'> = {
  select: (operation, { values, ...target }) =>
    withTarget(operation, target, async (found, tries) => {
      if (!found.nativeList && (!values.length || /^(link|checkbox|radio|switch|option)$/.test(found.role)))
        unwrap(operation, found, { obstacle: 'invalid-field', reason: 'is no list, or was given no value' });
      const labels = await (found.nativeList ? chooseNativeOrTwin : chooseInCustom)(
        operation,
        found,
        values,
        tries,
      );
      operation.summary = `Chose ${quoted(operation, labels)} in ${mention(found)}.`;
    }),
};
