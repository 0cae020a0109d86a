// A list that lacks a new record proves nothing if it may have it under another name, or may leave such records out.
import { createHash } from 'node:crypto';
import type { Look } from '../../contract/skill-checks.ts';
import type { ParamValue, Plan } from '../../contract/skill-steps.ts';
import { flatten, isPageStep } from '../format/step-tree.ts';
import { render, usesIn } from '../format/template.ts';
import { hasGuard } from '../guarded-address.ts';
import type { Count } from '../replay/run-observer.ts';
import { differenceIn, idTemplatesIn, type Known, spelledOut } from './expected-fields.ts';
import type { Listed, Sighting } from './read-back.ts';
import { commitOf } from './request-kinds.ts';
import { sameValue } from './same-value.ts';

const shows = ({ fields }: Listed, text: string) =>
  text !== '' && fields.some(({ value }) => sameValue(text, value, true));

/** Knows a record again by its links, its id or its name. Its other texts, such as "a minute ago", change. */
export function markOf({ fields, links = [] }: Listed, look: Look): string {
  const [key] = Object.keys(look.fields);
  const addresses = links.map(([, url]) => url).filter((url) => !hasGuard(url));
  const names = addresses.length ? [] : fields.filter(({ name }) => name === 'id' || name === key);
  return createHash('sha1')
    .update(JSON.stringify([addresses, names]))
    .digest('base64url')
    .slice(0, 6);
}

/** Whether a record has come since the count that no other run of the skill was to add. */
export function hasStranger(
  look: Look,
  { listed }: Sighting,
  before: Count | undefined,
  others: () => Record<string, ParamValue>[],
): boolean {
  if (!before?.marks) return true;
  const unmet = [...before.marks];
  const older: Listed[] = [];
  const added: Listed[] = [];
  for (const record of listed) {
    const at = unmet.indexOf(markOf(record, look));
    if (at >= 0) unmet.splice(at, 1);
    (at < 0 ? added : older).push(record);
  }
  if (!added.length) return false;
  const key = look.row ?? spelledOut(Object.values(look.fields)[0] ?? '').value ?? '';
  // A box round the list is new with each row, and has the older names too.
  const names = others()
    .map((params) => render(key, ({ name }) => `${params[name] ?? ''}`))
    .filter(
      (name) => added.some((record) => shows(record, name)) && !older.some((record) => shows(record, name)),
    );
  const theirs = added.filter((record) => names.some((name) => shows(record, name)));
  // A row's own menu is a list too, and has no name. A stranger would stand in the list where theirs do.
  const lists = new Set(theirs.map(({ list }) => list));
  return !theirs.length || added.some((record) => lists.has(record.list) && !theirs.includes(record));
}

/** Whether the run has a choice, a date or a number of 0 or less with which no record was seen in the list: neither the example's nor another. */
export function mayBeFilteredOut(look: Look, { listed }: Sighting, plan: Plan, known: Known): boolean {
  const namesIn = (templates: string[]) => templates.flatMap(usesIn).map(({ name }) => name);
  const picked = namesIn(flatten(plan.steps).filter(isPageStep).map(commitOf).flatMap(idTemplatesIn));
  const ofList = namesIn([look.url ?? '']);
  return Object.entries(plan.params).some(([name, { type, choices, options, example, default: usual }]) => {
    const isChoice = choices || options || /^(boolean|date|list)$/.test(type) || picked.includes(name);
    const value = known.lookup({ name });
    // A list may leave out what is used up or overdrawn.
    if (!(isChoice || (value && Number(value) <= 0)) || ofList.includes(name)) return false;
    if (sameValue(`${example ?? usual ?? ''}`, value)) return false;
    const column = Object.entries(look.fields).find(([, each]) =>
      namesIn([spelledOut(each).value ?? '']).includes(name),
    );
    const strict = { ...known, isUntouched: () => false, isLeftOut: () => false };
    if (column && !look.row)
      return listed.every(({ fields }) => differenceIn(fields, ...column, strict, look.in === 'row'));
    // Any column may have a yes or a no.
    return type === 'boolean' || !listed.some((record) => shows(record, value));
  });
}
