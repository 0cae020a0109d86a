import { z } from 'zod';
import { ConiferError, hasSlug } from '../../contract/errors.ts';
import { type PageAction, type PageResult, PageSteps, pageActions } from '../../contract/page.ts';
import type { RunOptions } from '../../page/hooks.ts';
import { READING, runSteps } from '../../page/steps.ts';
import { defineTool, type ToolCall, type ToolHost, type ToolResult } from './tool.ts';

/** A page's message about a field may quote what was typed, which the feed never holds. */
const TYPING = /^(fill|type|dialog)$/;
const SAFE_TO_QUOTE = /^(element-not-found|ambiguous-target|stale-ref|target-covered|target-not-ready)$/;

/** One page action. If a request of it is held, its report is of the page after the person's decision. */
export async function drive(
  host: ToolHost,
  action: PageAction,
  call: ToolCall,
  options: RunOptions = {},
): Promise<PageResult> {
  const { changes } = host;
  const run = (each: PageAction) => host.page().run(each, call.signal, { ...host.pageOptions(), ...options });
  async function awaitPerson() {
    await changes.awaitPerson(call);
    if (changes.isWaiting)
      throw new ConiferError(
        'change-not-made',
        'A request waits for a person. Do not repeat it: tell the user, and call wait to hear the outcome.',
      );
  }
  if (action.action === 'wait') await awaitPerson();
  const { holds } = changes;
  const result = await run(action).catch((error) => {
    if (changes.holds !== holds && hasSlug(error, 'page-timeout')) return undefined;
    if (error instanceof ConiferError && TYPING.test(action.action) && !SAFE_TO_QUOTE.test(error.slug))
      error.extensions.reason = error.slug.replaceAll('-', ' ');
    throw error;
  });
  if (result && !(changes.holds !== holds && changes.isWaiting)) return result;
  await awaitPerson();
  const after = await run({ action: 'wait', duration_ms: 1 });
  const text = [result?.text, 'After the wait for a person:', after.text].filter(Boolean).join('\n');
  return { ...after, text, target: result?.target };
}

export const factsOf = ({ url, title, target }: PageResult): ToolResult['facts'] => ({
  page: { url, title },
  target: target && { role: target.role, name: target.name },
});

const field = (type: string, names: string) =>
  Object.fromEntries(names.split(' ').map((name) => [name, { type }]));
const texts = { type: 'array', items: { type: 'string' } };

/** One flat object, which every provider takes. The other fields of each page tool work too. */
const STEP = {
  type: 'object',
  properties: {
    action: {
      type: 'string',
      enum: Object.keys(pageActions).filter((name) => !/^(screenshot|forward)$/.test(name)),
    },
    ...field(
      'string',
      'ref label name role row column within selector text key url direction file read open switch close',
    ),
    values: texts,
    paths: texts,
    to: { type: 'object', properties: field('string', 'ref name') },
    ...field('boolean', 'submit checked accept gone controls report'),
    count: { type: 'integer' },
  },
  required: ['action'],
};

export const actTool = (host: ToolHost, titles: Record<string, string>) =>
  defineTool({
    name: 'act',
    description: `Do steps in the browser, in order, up to the first failure, and get one report of what changed. Put a whole form, with its submit, in one call.
Name an element by ref; or by its whole label, or name and role, which also work on a page not yet seen, or one that a choice redraws; or by CSS selector. row, column and within (a section's title) narrow that.
navigate: url. fill: text replaces a field's (dates as 2031-04-25), submit presses Enter. type: text, key by key. select: values, in any list or combobox. check: checked. click: count. press: key, such as Control+a. scroll: direction. drag: to. upload: paths. wait: text, url or an element, or until gone. dialog: accept, text. tabs: open, switch, close. download: saves url with the browser's cookies. pdf: saves the page as file, or gives the text of the PDF at the path read. console, requests: the page's logs.
Steps may read too. To keep the report short, end with find, read or snapshot with controls, or set report to false.`,
    input: z.strictObject({ steps: PageSteps.shape.steps }),
    schema: { type: 'object', properties: { steps: { type: 'array', items: STEP } }, required: ['steps'] },
    kind: 'browser',
    title: 'Work the page',
    async run({ steps }, call) {
      const done: string[] = [];
      const { doubts } = host.changes;
      const result = await runSteps(steps, async (action, options, isStep) => {
        if (isStep && done.length) await host.changes.awaitAnswers(call.signal);
        const givesInput = action.action !== 'wait' && !READING.test(action.action);
        if (isStep && givesInput && host.changes.doubts !== doubts)
          throw new ConiferError(
            'change-not-made',
            'It was not begun, as a change before it may not have gone through.',
          );
        const stepResult = await drive(host, action, call, options);
        const { target } = stepResult;
        done.push(
          [titles[action.action], target && `${target.role} ${JSON.stringify(target.name)}`]
            .filter(Boolean)
            .join(' '),
        );
        return stepResult;
      });
      const { page } = factsOf(result) ?? {};
      return {
        text: result.text || 'There is no text.',
        problems: result.problems,
        facts: { page, steps: done },
      };
    },
  });
