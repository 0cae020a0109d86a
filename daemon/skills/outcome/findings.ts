// What a look at the site shows of a commit.
import type { Look } from '../../contract/skill-checks.ts';
import type { CommitRecord, Count } from '../replay/run-observer.ts';
import { type Doubt, isDenial } from './answers.ts';
import { type Known, spelledOut } from './expected-fields.ts';
import { mayShowOlder } from './older-records.ts';
import { isNear, isNewestFirst, isOfList, type Sighting } from './read-back.ts';
import { holdsAs, sameValue } from './same-value.ts';

/** `there`: the site has the record. `altered`: it has other values. `absent`: it has nothing of this run's. */
export type Finding = 'there' | 'altered' | 'absent' | 'unclear';

export interface Circumstances {
  /** What the same look found before the run. */
  before?: Count;
  doubt?: Doubt['kind'];
  /** The look doesn't have every value. */
  isPartial?: boolean;
}

const saysNo = (doubt?: Doubt['kind']) => isDenial(doubt) || doubt === 'changed';

/** The count from before the run, with the ids that its steps have since found. */
export function recounted(count: Count | undefined, look: Look, known: Known): Count | undefined {
  if (!count) return undefined;
  const [key] = Object.keys(look.fields);
  let { matches, namesakes } = count;
  for (const { ids, isNamesake, isRestSame } of count.undecided ?? []) {
    const others = ids.filter(
      ({ wanted, held = '' }) => !holdsAs('id', wanted, held, { ids: known.idsOf(wanted) }),
    );
    if (isRestSame && !others.length) matches++;
    if (!isNamesake && others.every(({ name }) => name !== key)) namesakes++;
  }
  return { ...count, matches, namesakes };
}

export function findingOf(look: Look, seen: Sighting, known: Known, given: Circumstances): Finding {
  const circumstances = { ...given, isPartial: given.isPartial || seen.isCut };
  const finding = look.gone
    ? ofRemoval(seen, circumstances)
    : look.adds
      ? ofAddition(look, seen, circumstances)
      : ofChange(look, seen, known, circumstances);
  if (finding !== 'absent' || !given.doubt) return finding;
  // What broke the save may have broken this page too, and a visitor who is signed out sees less of a list.
  const mayLackSome =
    !seen.isRead || seen.mayHaveMissed || seen.listed.length < (given.before?.marks?.length ?? 0);
  return mayLackSome ? 'unclear' : 'absent';
}

function ofRemoval({ isOffered, matches, isAnyPage }: Sighting, { doubt }: Circumstances): Finding {
  if (isOffered) return 'absent';
  const isEvidence = isAnyPage ? !doubt : !saysNo(doubt);
  return isOffered === false && matches && isEvidence ? 'there' : 'unclear';
}

/** For a record that is there: whether its values came beside the older ones or in their place, if that shows. */
export function effectOf(look: Look, seen: Sighting, known: Known, before?: Count): CommitRecord['effect'] {
  if (isOfList(look) || (look.row && look.adds)) {
    if (before && seen.namesakes > before.namesakes) return 'added';
    return seen.namesakes === 1 && (before || !look.adds) ? 'replaced' : undefined;
  }
  const wasFilled = Object.values(look.fields).some((expected) =>
    known.replacedBy(known.asEdited(spelledOut(expected).value ?? ''))?.trim(),
  );
  return !mayShowOlder(look) || (!look.adds && wasFilled) ? 'replaced' : undefined;
}

function ofAddition(look: Look, seen: Sighting, { before, doubt, isPartial }: Circumstances): Finding {
  // The browser may have repeated a commit of which nothing more was heard.
  if (doubt === 'lost' && before && seen.matches > before.matches + 1) return 'unclear';
  // Without a count from before, it may be an older record that looks the same.
  if (seen.matches > (before?.matches ?? 0))
    return !before && (saysNo(doubt) || (doubt && (isPartial || look.url))) ? 'unclear' : 'there';
  if (before ? seen.namesakes > before.namesakes : !doubt && seen.namesakes) {
    const [key] = Object.keys(look.fields);
    // A page without the first value may be another record's, or what a visitor sees who is signed out.
    if (!look.row && seen.differences.some((each) => each.name === key && !isNear(each)))
      return doubt ? 'unclear' : 'absent';
    return before && !seen.differences.length ? 'unclear' : 'altered';
  }
  // A namesake whose values differ may be older, or this run's with a value changed.
  if (doubt === 'changed') return 'unclear';
  // A page that reaches back to what was the newest record has all that were added since.
  const reachesBack = (seen.ids.at(-1) ?? Infinity) <= (before?.newest ?? -Infinity);
  // The new record may have pushed an older one like it off the page.
  const mayHaveMoved = Boolean(before?.namesakes) && seen.ids.some((id) => id > (before?.newest ?? 0));
  const wouldShow =
    seen.isWhole || (isNewestFirst(seen.ids) && !mayHaveMoved && (reachesBack || saysNo(doubt)));
  return wouldShow && (before || saysNo(doubt) || !seen.namesakes) ? 'absent' : 'unclear';
}

function ofChange(look: Look, seen: Sighting, known: Known, { doubt, isPartial }: Circumstances): Finding {
  const changed = Object.entries(look.fields).flatMap(([name, expected]) => {
    const { value = '', as } = spelledOut(expected);
    const template = known.asEdited(value);
    const difference = seen.differences.find((each) => each.name === name);
    return as === 'state' || !known.isUntouched(template)
      ? { was: known.replacedBy(template), difference, isNew: as === 'state' || known.isNew(template) }
      : [];
  });
  const replaced = changed.flatMap(({ was }) => was ?? []);
  // A blank form may add to a record, as a payment or a note does, and an older one may look the same.
  const mayBeOlder = !changed.length || (replaced.length > 0 && !replaced.some((was) => was.trim()));
  if (seen.matches) return doubt && (mayBeOlder || (saysNo(doubt) && isPartial)) ? 'unclear' : 'there';
  if (!seen.namesakes) return 'unclear';
  // A list may have several entries for one customer, and a form with a blank field may add another.
  if (doubt && isOfList(look) && (seen.namesakes > 1 || (replaced.length > 0 && mayBeOlder)))
    return 'unclear';
  // Only a value that the record did not have before shows that the site took some of it.
  if (changed.some(({ difference, isNew }) => !difference && isNew)) return 'altered';
  const differing = changed.flatMap(({ was, difference }) => (difference ? { was, difference } : []));
  if (!differing.length) return doubt ? 'unclear' : 'altered';
  // Either the site kept the old values, or it has made others of the new.
  const olds = differing.flatMap(({ was, difference }) =>
    was === undefined ? [] : sameValue(was, difference.held ?? '', true),
  );
  const isOld = olds.includes(true);
  if (!doubt)
    return olds.includes(false) && differing.some(({ difference }) => isNear(difference))
      ? 'altered'
      : 'absent';
  // Where the site has not said no, a third value or a blank one does not show that it kept the old.
  const isStrange = olds.length > 0 || differing.some(({ difference }) => difference.held === '');
  const mayBeNew =
    doubt === 'alert' ||
    doubt === 'changed' ||
    (doubt !== 'no' && isStrange) ||
    differing.some(({ difference }) => isNear(difference));
  return mayBeNew && !isOld ? 'unclear' : 'absent';
}
