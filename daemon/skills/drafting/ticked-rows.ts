// A step such as "Close selected" works on the rows that were ticked before it, and a dialog's Yes on the row that opened it.
// Each of them shows what came of that.
import type { RecordedAction } from '../../contract/handoffs.ts';
import type { Commit, Look, Verify } from '../../contract/skill-checks.ts';
import type { Step } from '../../contract/skill-steps.ts';
import { fold } from '../../page/same-text.ts';
import { literal, usesIn } from '../format/template.ts';
import { rowLinks } from '../outcome/records.ts';
import { rowRoleOf } from '../outcome/worked-rows.ts';
import type { ExamplePages } from './example-pages.ts';
import type { Value } from './record-search.ts';
import type { DraftStep } from './rules/rule.ts';
import { lookForState } from './state-look.ts';

const STEM = 4;
/** Each costs every run a load. */
const MOST_ROWS = 3;

/** The steps that said which rows are meant: the ticks, or else the one click in a row. */
function rowStepsAmong(steps: DraftStep[]): DraftStep[] {
  const inRows = (action: 'check' | 'click') =>
    steps.filter(
      ({ step, picked }) => step.action === action && picked && !step.all && !step.each && step.target.row,
    );
  const [ticks, clicks] = [inRows('check'), inRows('click').filter((step) => step !== steps.at(-1))];
  return ticks.length || clicks.length > 1 ? ticks : clicks;
}

/** The example never showed the row's own page, so only a word like the button's, as Closed is like Close, is taken for its state. */
async function lookOnOwnPage(
  pages: ExamplePages,
  url: string,
  pick: Value,
  words: string[],
): Promise<Look | undefined> {
  const list = await pages.load(url);
  const [link, other] = list ? rowLinks(list, pick.text) : [];
  const page = link && !other ? await pages.load(link) : undefined;
  const fields = page?.records[0]?.fields ?? [];
  const isState = ({ name, value }: (typeof fields)[number]) =>
    /^\p{Lu}[\p{L} ]*:?$/u.test(name) &&
    /^\p{L}+$/u.test(value) &&
    words.some((word) => word.length >= STEM && fold(value).startsWith(word.slice(0, STEM))) &&
    fields.filter((field) => field.name === name).length === 1;
  const [state, second] = fields.filter(isState);
  const address = pages.addressOf(url);
  if (!state || second || !address) return undefined;
  return {
    url: address,
    row: pick.template,
    in: 'page',
    fields: { [state.name]: { value: literal(state.value), as: 'state' } },
  };
}

/** Where several rows were ticked, the steps of those that no look is for. A site may take only some of them. */
export function ticksBeside({ verify, ticked }: Commit, steps: DraftStep[]): Step[] {
  const ticks = steps.flatMap(({ step }) =>
    step.action === 'check' &&
    rowRoleOf(step) === 'ticked' &&
    (ticked ?? step.target.row ?? step.target.cells ?? step.all)
      ? step
      : [],
  );
  const looked = usesIn(JSON.stringify({ ...verify, else: undefined })).map(({ name }) => name);
  return ticks.filter(({ target, all }) => {
    const names = usesIn(JSON.stringify(target)).map(({ name }) => name);
    if (all || target.cells || names.some((name) => /__\d+$/.test(name))) return true;
    return ticks.length > 1 && !(names.length && names.every((name) => looked.includes(name)));
  });
}

/** `steps` end with the commit. Undefined unless each row can be checked. */
export async function lookAtTicked(
  pages: ExamplePages,
  steps: DraftStep[],
  picks: Value[],
): Promise<Verify | undefined> {
  const ticks = rowStepsAmong(steps);
  const first = steps.findIndex((step) => ticks.includes(step));
  const later = steps.slice(first);
  const url = steps[first]?.action?.page_url;
  const isOnePage = later.every(
    ({ action, step }) => action?.page_url === url && (step === steps.at(-1)?.step || !step.commit),
  );
  if (!url || !isOnePage || ticks.length > MOST_ROWS) return undefined;
  const said = (action?: RecordedAction) => (action?.type === 'click' && action.element.target.name) || '';
  const words = later.flatMap(({ action }) => said(action).split(/\s+/).map(fold));
  const looks: Look[] = [];
  for (const tick of ticks) {
    const pick = picks.find(
      ({ template }) => 'target' in tick.step && tick.step.target?.row?.includes(template),
    );
    const look =
      pick &&
      ((await lookForState(pages, [...steps.slice(0, first), tick], [pick])) ??
        (await lookOnOwnPage(pages, url, pick, words)));
    if (!look) return undefined;
    looks.push(look);
  }
  const [own, ...also] = looks;
  return own && { ...own, also: also.length ? also : undefined };
}
