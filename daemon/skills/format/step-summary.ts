import { expressionInWords, testInWords } from '../../contract/conditions.ts';
import type { Commit, Expected, Verify } from '../../contract/skill-checks.ts';
import type { AnyStep, Check, Condition, Step, Target } from '../../contract/skill-steps.ts';
import { isPageStep, walk } from './step-tree.ts';

const quote = (text: string) => `"${text.length > 80 ? `${[...text].slice(0, 77).join('')}…` : text}"`;
const quoteAll = (texts: string[]) => texts.map(quote).join(' and ');

export function targetSummary(target: Target): string {
  const { role, name, label, text, row, column, near, within, css, frame, shadow, position, hints } = target;
  if (target.date) return `the day ${target.date} in the calendar`;
  const nameless = !name && !label && !text && !row && !css && !target.rows;
  const mark = hints?.icon ?? hints?.field ?? hints?.test_id ?? hints?.id ?? hints?.class;
  const parts = [
    `the ${role && role !== 'clickable' ? role : 'element'}`,
    name && quote(name),
    label && `labelled ${quote(label)}`,
    text && `showing ${quoteAll(text)}`,
    css && !target.rows && `matching ${css}`,
    (nameless || (hints?.icon && !name)) && mark && `(${mark})`,
    column && `in column ${quote(column)}`,
    row && `in the row ${quoteAll(row)}`,
    target.cells && `in the row ${quoteAll(Object.values(target.cells))}`,
    target.rows && !target.cells && 'in the list',
    near && `after ${quote(near)}`,
    within && `within ${quote(within)}`,
    shadow && `inside ${shadow.join(' > ')}`,
    frame && `in the frame ${quoteAll(frame)}`,
    position && `(number ${position})`,
  ];
  return parts.filter(Boolean).join(' ');
}

export function stepSummary(step: AnyStep): string {
  if (!isPageStep(step))
    return (
      logicSummary(step) + (step.when && step.action !== 'if' ? `, if ${expressionInWords(step.when)}` : '')
    );
  const parts = [
    actionSummary(step),
    step.all && 'and every other that fits',
    step.download && `keeping the download as ${step.download}`,
    step.when && `if ${expressionInWords(step.when)}`,
    step.each && `for each of ${step.each}`,
    step.next_page && `turning pages with ${targetSummary(step.next_page)}`,
    step.optional && 'if it is there',
  ];
  return parts.filter(Boolean).join(', ');
}

/** The steps inside a step, indented by their depth. */
export function innerSummaries(step: AnyStep): string[] {
  return [...walk([step])].slice(1).map(([inner, path]) => {
    const check = outcomeSummary(inner);
    const lead = `${' '.repeat(path.length - 4)}${path.at(-2) === 'else' ? 'Otherwise: ' : ''}`;
    return `${lead}${stepSummary(inner)}${check ? `; check that ${check}` : ''}`;
  });
}

export function conditionsSummary(where: Condition[] = [], types: Record<string, string> = {}): string {
  const parts = where.map(
    ({ column, test, value }) =>
      `${column ?? 'the row'} ${testInWords(test, types[column ?? ''])} ${quote(value)}`,
  );
  return parts.length ? `, only where ${parts.join(' and ')}` : '';
}

function logicSummary(step: Exclude<AnyStep, Step>): string {
  switch (step.action) {
    case 'extract': {
      const list = step.target
        ? targetSummary(step.target)
        : step.rows
          ? 'the list'
          : "the page's largest table or list";
      const kept = step.keep ? `, keeping ${Object.keys(step.keep).join(', ')}` : '';
      return `Read the rows of ${list} as ${step.as}${conditionsSummary(step.where, step.columns)}${kept}`;
    }
    case 'set':
      return `Set ${step.as} to ${step.value}`;
    case 'pick':
      if (!step.by) return `Pick the ${step.order} row of ${step.in} as ${step.as}`;
      return `Pick the row of ${step.in} with the ${step.order} ${step.by} as ${step.as}`;
    case 'call':
      return `Run the skill ${step.skill}`;
    case 'for_each':
      return `For each ${step.as} ${step.target ? `that is ${targetSummary(step.target)}` : `in ${step.in}`}:`;
    case 'if':
      return `If ${[step.when && expressionInWords(step.when), step.page && checkSummary(step.page)].filter(Boolean).join(', and ')}:`;
    case 'repeat':
      return `Repeat ${step.until ? `until ${checkSummary(step.until)}` : `${step.times} times`}:`;
  }
}

/** All that is checked after a step. */
export function outcomeSummary(step: AnyStep): string | undefined {
  const commit = isPageStep(step) && typeof step.commit === 'object' ? step.commit : {};
  const { message, shows, closes, quiet, verify } = commit;
  const signs = [
    message && `the page says ${quote(message)}`,
    shows && `the page shows ${quoteAll(shows)}`,
    closes && 'the form closes',
    quiet && 'the page says nothing new',
  ];
  const parts = [
    ...[commit, ...(commit.also ?? [])].map(writeSummary),
    isPageStep(step) && step.awaits && 'the site has answered for that value',
    ...(verify ? [verifySummary(verify)] : signs),
    step.expect && checkSummary(step.expect),
  ];
  return parts.filter(Boolean).join(', and ') || undefined;
}

const valuesIn = (fields: Record<string, Expected> = {}) =>
  Object.values(fields).flatMap((expected) =>
    typeof expected === 'string' ? expected : (expected.value ?? []),
  );

function writeSummary({ request, fields, sends = valuesIn(fields) }: Commit): string | undefined {
  const carrying = sends.length ? `what is sent has ${quoteAll(sends)} before it leaves, and ` : '';
  return request && `${carrying}the site answers it as it did in the example (${request})`;
}

function verifySummary({ fields, unchecked, gone, also = [] }: Verify): string {
  const but = unchecked ? ` (it does not show ${unchecked.join(', ')})` : '';
  const alone =
    Object.keys(fields).length || gone?.row !== undefined
      ? ''
      : ' (which by itself does not confirm the step)';
  if (gone) return `the page, loaded anew, no longer offers ${targetSummary(gone)}${but || alone}`;
  const values = new Set([fields, ...also.map((look) => look.fields)].flatMap(valuesIn));
  return `the record, loaded anew, has ${quoteAll([...values])}${but}`;
}

function actionSummary(step: Step): string {
  const target = 'target' in step && step.target ? targetSummary(step.target) : '';
  const into = target && ` in ${target}`;
  switch (step.action) {
    case 'open':
      return `Open ${step.url}${step.new_tab ? ' in a new tab' : ''}`;
    case 'back':
      return 'Go back';
    case 'tab':
      return `Switch to the tab at ${step.url}`;
    case 'click':
      return `${step.count === 2 ? 'Double-click' : step.button === 'right' ? 'Right-click' : 'Click'} ${target}`;
    case 'hover':
      return `Hover over ${target}`;
    case 'fill':
      return step.value ? `Fill ${target} with ${quote(step.value)}` : `Clear ${target}`;
    case 'type':
      return `Type ${quote(step.value)}${into}`;
    case 'select':
      return `Choose ${quoteAll(step.value)}${into}`;
    case 'check':
      if (typeof step.checked === 'string') return `Set ${target} to ${step.checked}`;
      return `${step.checked ? 'Check' : 'Uncheck'} ${target}`;
    case 'press':
      return `Press ${step.key}${into}`;
    case 'drag':
      return `Drag ${target} to ${targetSummary(step.to)}`;
    case 'upload':
      return `Upload ${quoteAll(step.files)} through ${target}`;
    case 'dialog':
      return `${step.accept ? 'Accept' : 'Dismiss'} the dialog${step.message ? ` that says ${quote(step.message)}` : ''}${step.value ? ` with ${quote(step.value)}` : ''}`;
    case 'read':
      return `Read ${target} as ${step.as}`;
    case 'wait':
      return 'Wait';
  }
}

export function checkSummary({ url, text, no_text, visible, gone, change }: Check): string {
  const parts = [
    url && `the address is ${url}`,
    text && `the page shows ${quote(text)}`,
    no_text && `the page does not show ${quote(no_text)}`,
    visible && `${targetSummary(visible)} is there`,
    gone && `${targetSummary(gone)} is gone`,
    change && 'the page reacts',
  ];
  return parts.filter(Boolean).join(', and ');
}
