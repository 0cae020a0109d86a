// Which button may have taken the place of one that is gone.
import { nameOf } from '../../page/injected/dom/names.ts';
import { agreeing } from '../../page/injected/locator/hints.ts';
import { locate } from '../../page/injected/locator/locate.ts';
import type { SkillScript } from '../script-types.ts';
import { describeElement } from './describe-element.ts';

const MOST_SUCCESSORS = 3;

/** It only proposes: a dry run and a reviewer decide. Links are left out: what one changes, a dry run can't hold back. */
export const successorsOf: SkillScript['successorsOf'] = ({ name, hints = {} }) => {
  const { elements } = locate({ role: 'button' }, { recorded: true, all: true, exact: true });
  const likeness = (button: Element) =>
    (nameOf(button) === name ? 10 : 0) +
    agreeing(button, hints).filter((key) => key !== 'tag').length +
    Number((button as HTMLButtonElement).type === 'submit' && (button as HTMLButtonElement).form !== null);
  const buttons = elements.filter((button) => !button.closest('a[href]'));
  const best = Math.max(...buttons.map(likeness));
  const likeliest = buttons.filter((button) => likeness(button) === best);
  return likeliest.length > MOST_SUCCESSORS
    ? []
    : likeliest.map((button) => describeElement(button, 'act').target);
};

const wordsIn = (text: string) =>
  [...new Intl.Segmenter(undefined, { granularity: 'word' }).segment(text.toLowerCase())]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment);

/** The same button by its markup, which says more or less than it did, as "Attach another file" does. */
export const rewordingOf: SkillScript['rewordingOf'] = ({ name = '', ...target }) => {
  const [button, other] = locate(target, { recorded: true, all: true, exact: true }).elements.filter((each) =>
    agreeing(each, target.hints ?? {}).some((key) => key === 'id' || key === 'test_id'),
  );
  if (!button || other || button.closest('a[href]')) return undefined;
  const [fewer = [], more = []] = [name, nameOf(button)].map(wordsIn).sort((a, b) => a.length - b.length);
  return fewer.length && fewer.every((word) => more.includes(word)) ? nameOf(button) : undefined;
};
