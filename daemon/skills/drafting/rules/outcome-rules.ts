import type { Effects, PageMessage } from '../../../contract/handoffs.ts';
import type { Commit } from '../../../contract/skill-steps.ts';
import { stepSummary } from '../../format/step-summary.ts';
import { literal, usesIn } from '../../format/template.ts';
import { statusClass } from '../../outcome/requests.ts';
import type { ExampleValues } from '../example-values.ts';
import { freshName } from '../names.ts';
import { isOnBackground } from './action-rules.ts';
import type { DraftStep, StepRule } from './rule.ts';

const LONGEST_PATTERN = 120;
const DISMISSES =
  /^(close|dismiss|got it|ok(ay)?|no,? thanks|skip\b.*|not now|(maybe )?later|accept( all)?( cookies)?|i agree|get started|[×✕x])[.!]?$/i;

/** The templates of the earlier steps that entered these values. A fixed text is no evidence of this run's. */
function templatesOf(values: string[], earlier: DraftStep[], example: ExampleValues): string[] | undefined {
  const templates = earlier.flatMap(({ step, action }) => {
    const isEntry = (step.action === 'fill' || step.action === 'type') && action && 'value' in action;
    if (!isEntry || !values.includes(action.value)) return [];
    // The example doesn't have a secret, which may only be entered.
    const uses = usesIn(step.value);
    return uses.length && uses.every(({ name }) => example.has(name)) ? step.value : [];
  });
  return templates.length ? [...new Set(templates)] : undefined;
}

/** A message with its values as parameters, and a * for whatever else another run will see differently. */
function patternOf({ text }: PageMessage, example: ExampleValues): string | undefined {
  const template = example.find(text, { part: (value) => value.length > 2 }) ?? literal(text);
  const words = template.split(/(\{\{.*?\}\})|\s+/).filter(Boolean);
  const varies = (word: string) => !word.startsWith('{{') && (/[\d*]/.test(word) || example.sharesWord(word));
  const pattern = words
    .reduce((rest, word) => (varies(word) ? rest.replace(word, '*') : rest), template)
    .replace(/\*( \*)+/g, '*');
  const cut =
    pattern.length > LONGEST_PATTERN
      ? pattern.slice(0, LONGEST_PATTERN).replace(/\s*(\{\{[^}]*|\S*)$/, '*')
      : pattern;
  return /\p{L}{2}/u.test(cut.replace(/\{\{.*?\}\}/g, '')) ? cut : undefined;
}

const hasFailed = ({ request, messages }: Effects) =>
  request ? (request.status ?? 0) >= 400 : messages.some(({ kind }) => kind === 'error');

export const OUTCOME_RULES: StepRule[] = [
  {
    name: 'mark the step that commits, with what success looked like',
    reason: 'Without it, a run that the site refuses would end as done.',
    apply({ step, action: { effects, page_url } }, { example, urls, earlier }) {
      if (!effects) return;
      const { request, messages, shown, closed } = effects;
      if (hasFailed(effects)) {
        example.warnings.add(
          `The site seems to have refused this in the example, so it may be a step to drop: ${stepSummary(step)}.`,
        );
        return;
      }
      const confirmation = messages.find(({ kind }) => kind === 'success');
      // Some pages save over a WebSocket, or later, and only say so.
      if (!request && !(confirmation && /^(click|press|dialog)$/.test(step.action))) return;
      const ignore = messages
        .filter(({ kind }) => kind === 'error' || kind === 'alert')
        .flatMap((other) => patternOf(other, example) ?? []);
      const path = request && urls.pattern(request.url, page_url).replace(/\{\{.*?\}\}/g, '*');
      const commit: Commit = {
        request: request && `${request.method} ${path || '/'}`,
        status: request?.status ? (statusClass(request.status) as Commit['status']) : undefined,
        sends: templatesOf(request?.sends ?? [], earlier, example),
        message: confirmation && patternOf(confirmation, example),
        shows: templatesOf(shown, earlier, example),
        closes: (step.action === 'click' && closed) || undefined,
        ignore: ignore.length ? ignore : undefined,
      };
      step.commit = commit;
      if (!commit.message && !commit.shows && !commit.closes && !step.expect?.url)
        example.warnings.add(
          `The page showed no sign of success after this, so a run goes by the server's status alone: ${stepSummary(step)}.`,
        );
    },
  },
  {
    name: 'require no request of a link that led where it said',
    reason: 'A page may note a first visit or a preference on the way, which it does not do again.',
    apply({ step, action }, { example, later: [next] }) {
      const { request, messages } = action.effects ?? {};
      if (step.action !== 'click' || !step.commit || !request || request.sends.length || messages?.length)
        return;
      const { href } = step.target.hints ?? {};
      const pathOf = (url: string) => URL.parse(url)?.pathname;
      if (next?.type !== 'navigate' || !href || pathOf(next.url) !== href || pathOf(request.url) === href)
        return;
      step.commit = true;
      example.warnings.add(
        `The page sent ${request.method} ${pathOf(request.url)} on the way. If that is not the skill's work, unmark the commit: ${stepSummary(step)}.`,
      );
    },
  },
  {
    name: 'keep a download as an output',
    reason: 'The file is what the step was for, and a run must not end before it has come.',
    apply({ step, action }, { earlier }) {
      const isTaken = (name: string) => earlier.some((other) => other.step.download === name);
      if (action.effects?.downloaded) step.download = freshName([], 'file', isTaken);
    },
  },
  {
    name: 'let a field reformat its text as it did in the example',
    reason: 'Any other change to the text means that the site will store something else.',
    apply({ step, action }) {
      if (step.action === 'fill' && action.type === 'fill' && action.reformatted) step.reformats = true;
    },
  },
  {
    name: 'make a leave-page dialog optional',
    reason: 'It came because the page had been edited before, which in a run it need not be.',
    apply({ step, action }) {
      if (action.type === 'dialog' && action.leaving) step.optional = true;
    },
  },
  {
    name: 'make the dismissal of a notice optional',
    reason: 'A welcome dialog or a cookie banner shows once, and no step of the skill opened it.',
    apply({ step, action }, { earlier }) {
      if (step.action !== 'click' || action.type !== 'click' || !DISMISSES.test(step.target.name ?? ''))
        return;
      const last = earlier.at(-1)?.step;
      const cameWithPage = !last || last.action === 'open' || last.optional || last.expect?.url;
      if (
        !cameWithPage ||
        step.expect?.url ||
        step.target.row ||
        (/^ok/i.test(step.target.name ?? '') && step.commit)
      )
        return;
      // The site may store that it was seen, which is not the skill's work.
      Object.assign(step, { optional: true, commit: step.commit && false, expect: undefined });
    },
  },
  {
    name: 'make a click on the background optional',
    reason: 'It closed a menu, which a run may not have open.',
    apply({ step, action }) {
      if (isOnBackground(action) && !step.commit && !step.expect?.url)
        Object.assign(step, { optional: true, expect: undefined });
    },
  },
];
