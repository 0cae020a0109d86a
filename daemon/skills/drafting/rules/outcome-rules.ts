import type { RecordedRequest } from '../../../contract/handoffs.ts';
import type { Commit, Write } from '../../../contract/skill-checks.ts';
import { stepSummary } from '../../format/step-summary.ts';
import { literal, usesIn } from '../../format/template.ts';
import { valuesOf } from '../../outcome/find-fields.ts';
import { statusClass } from '../../outcome/request-kinds.ts';
import { kindOf } from '../classify-writes.ts';
import { freshName } from '../names.ts';
import { rowChecksOf } from '../row-checks.ts';
import { expectedOf, patternOf, templateOf } from '../value-templates.ts';
import { isOnBackground } from './action-rules.ts';
import type { DraftStep, StepContext, StepRule } from './rule.ts';

const FEW_TEXTS = 2;
const DISMISSES =
  /^(close|dismiss|got it|ok(ay)?|no,? thanks|skip\b.*|not now|(maybe )?later|accept( all)?( cookies)?|i agree|get started|[×✕x])[.!]?$/i;

const orNone = <Items extends object>(items: Items) => (Object.keys(items).length ? items : undefined);
const hasParam = (part: unknown) => usesIn(JSON.stringify(part)).length > 0;

function writeOf(
  request: RecordedRequest,
  steps: DraftStep[],
  pageUrl: string,
  { example, urls }: StepContext,
): Write {
  const pathOf = (url: string) => urls.pattern(url, pageUrl).replace(/\{\{.*?\}\}/g, '*') || '/';
  const { status, redirect, tokens, answer, method } = request;
  const filled = tokens.map((name) => [name, { as: 'filled' }]);
  const marks = Object.entries((request.hasAutosaves && request.marks) || {}).map(([name, word]) => [
    name,
    word ? { value: literal(word), as: 'state' } : { as: 'filled' },
  ]);
  const echoes = Object.entries(expectedOf(answer.echoes, steps, example)).filter(hasParam);
  const flags = Object.entries(answer.flags).map(([name, value]) => [name, literal(value)]);
  return {
    request: kindOf(request, pageUrl, example, pathOf(request.url)),
    fields: orNone({
      ...expectedOf(request.fields, steps, example),
      ...Object.fromEntries([...filled, ...marks]),
    }),
    ...rowChecksOf(request, steps),
    status: status && method !== 'WS' ? (statusClass(status) as Commit['status']) : undefined,
    redirect: redirect && pathOf(redirect),
    answer: orNone(Object.fromEntries([...flags, ...echoes])),
  };
}

export const OUTCOME_RULES: StepRule[] = [
  {
    name: 'mark the step that commits, with what it sent and what success looked like',
    reason: 'Without it, a run could send anything, and one that the site refuses would end as done.',
    apply(current, context) {
      const { step, action } = current;
      const { example, earlier } = context;
      const { requests = [], messages = [], shown = [], closed, landing_url } = action.effects ?? {};
      if (requests.some(({ role }) => role === 'refused'))
        example.warnings.add(
          `The site refused this in the example, so it may be a step to drop: ${stepSummary(step)}.`,
        );
      const steps = [...earlier, current];
      const writes = requests
        .filter(({ role }) => role === 'commit')
        .map((request) => writeOf(request, steps, action.page_url, context));
      // A field that saves itself does so at each pause in the typing.
      const [first, ...also] = new Map(
        writes.map((write) => [
          write.request + (step.action === 'click' ? Object.keys(write.fields ?? {}).join() : ''),
          write,
        ]),
      ).values();
      if (!first) return;
      const patterns = (kind: RegExp) => [
        ...new Set(
          messages
            .filter((message) => kind.test(message.kind))
            .flatMap(({ text }) => patternOf(text, example, steps) ?? []),
        ),
      ];
      const [live, plain] = [patterns(/alert|status/), landing_url ? [] : patterns(/text/)];
      // One that was only passing, such as "Saving…", comes first.
      const message = live.at(-1) ?? (plain.length <= FEW_TEXTS && !first.fields ? plain.at(-1) : undefined);
      const texts = steps
        .flatMap((each) => (each.action ? valuesOf(each.action) : []))
        .filter(({ kind, text }) => kind === 'text' && shown.includes(text));
      step.commit = {
        ...first,
        also: orNone(also),
        message,
        shows: orNone(
          [...new Set(texts.flatMap((value) => templateOf(value, steps, example) ?? []))].filter(
            (template) => hasParam(template) && JSON.stringify(writes).includes(JSON.stringify(template)),
          ),
        ),
        closes: (step.action === 'click' && closed) || undefined,
        quiet: (!messages.length && !landing_url && !closed && !shown.length) || undefined,
        ignore: orNone(patterns(/alert/).filter((pattern) => pattern !== message)),
      };
    },
  },
  {
    name: 'wait for the read that carried what was entered',
    reason: 'Until it is answered, the page shows the results for another value.',
    apply({ step, action }, { example }) {
      if ((step.action !== 'fill' && step.action !== 'type') || !hasParam(step.value)) return;
      const reads =
        action.effects?.requests?.filter(
          ({ role = 'read', carries, isForeign, isBeacon }) =>
            role === 'read' && carries.includes(action.at) && !isForeign && !isBeacon,
        ) ?? [];
      step.awaits = orNone([...new Set(reads.map((request) => kindOf(request, action.page_url, example)))]);
    },
  },
  {
    name: 'keep what a dialog said',
    reason: '"Already paid. Pay again?" must not be answered as "Send this payment?" was.',
    apply({ step, action }, { example, earlier }) {
      if (step.action === 'dialog' && action.type === 'dialog' && action.message)
        step.message = patternOf(action.message, example, earlier);
    },
  },
  {
    name: 'require no request of a link that led where it said',
    reason: 'A page may note a first visit or a preference, which it does not do again.',
    apply({ step, action }, { example, later: [next] }) {
      const [request, other] = action.effects?.requests?.filter(({ role }) => role === 'commit') ?? [];
      if (step.action !== 'click' || !request || other || request.carries.length || request.isWritingLink)
        return;
      const { href } = step.target.hints ?? {};
      const pathOf = (url: string) => URL.parse(url)?.pathname;
      if (
        next?.type !== 'navigate' ||
        !href ||
        pathOf(next.url) !== href ||
        pathOf(request.url) === href ||
        href === pathOf(action.page_url)
      )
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
    name: 'keep the state that a click gave its element',
    reason: 'A site may remember a fold or a switch, and the same click then undoes it or does nothing.',
    apply({ step, action }) {
      if (step.action !== 'click' || action.type !== 'click' || step.commit || step.expect?.url) return;
      if (!step.count && !step.button && !step.download) step.sets = action.sets?.map(literal);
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
    apply({ step, action }, { earlier, later }) {
      if (step.action !== 'click' || action.type !== 'click' || !DISMISSES.test(step.target.name ?? ''))
        return;
      const last = earlier.at(-1)?.step;
      const cameWithPage = !last || last.action === 'open' || last.optional || last.expect?.url;
      if (
        cameWithPage &&
        later[0]?.type !== 'dialog' &&
        !step.expect?.url &&
        !step.target.row &&
        !step.commit
      )
        Object.assign(step, { optional: true, expect: undefined });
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
