// Which button may have taken the place of one that is gone. It only proposes: a dry run and a reviewer decide.
import { nameOf } from '../../page/injected/dom/names.ts';
import { agreeing } from '../../page/injected/locator/hints.ts';
import { locate } from '../../page/injected/locator/locate.ts';
import type { SkillScript } from '../script-types.ts';
import { describeElement } from './describe-element.ts';

const MOST_SUCCESSORS = 3;

/** Links are left out: what one changes, a dry run can't hold back. */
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
