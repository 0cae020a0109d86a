import { z } from 'zod';
import { ComputerUse } from '../../contract/drive.ts';
import { describeIssues } from '../../contract/issues.ts';
import { type PageAction, type PageActionName, type PageResult, pageActions } from '../../contract/page.ts';
import { actTool, drive, factsOf } from './act.ts';
import { defineTool, type Tool, type ToolHost, type ToolResult } from './tool.ts';

const titles: Record<PageActionName, string> = {
  navigate: 'Open a page',
  back: 'Go back',
  forward: 'Go forward',
  reload: 'Reload the page',
  snapshot: 'Look at the page',
  find: 'Search the page',
  read: 'Read the page',
  extract: 'Read a table',
  console: 'Read the console',
  requests: "List the page's requests",
  pdf: 'Save or read a PDF',
  download: 'Save a URL',
  click: 'Click',
  hover: 'Point',
  fill: 'Fill in',
  type: 'Type',
  select: 'Choose',
  check: 'Tick',
  press: 'Press a key',
  scroll: 'Scroll',
  drag: 'Drag',
  upload: 'Upload',
  wait: 'Wait',
  dialog: 'Answer a dialog',
  tabs: 'Work with tabs',
  screenshot: 'Take a screenshot',
};
const reading = ['snapshot', 'find', 'read', 'wait', 'screenshot', 'console', 'requests'];

// Providers refuse a whole request for one image beyond these.
const MAX_IMAGE_SIDE = 8000;
const MAX_IMAGE_BASE64 = 5_000_000;

export function pageTools(host: ToolHost): Tool[] {
  const single = (Object.keys(pageActions) as PageActionName[]).map((action) =>
    defineTool({
      name: action,
      description: pageActions[action].description ?? '',
      input: pageActions[action],
      readOnly: reading.includes(action),
      additive: action === 'pdf' || action === 'download',
      kind: 'browser',
      title: titles[action],
      run: async (input, call) => present(await drive(host, { action, ...input } as PageAction, call)),
    }),
  );
  return [actTool(host, titles), ...single];
}

function present(result: PageResult): ToolResult {
  const { text, problems, screenshot, screenshot_size: size, media_type = 'image/png' } = result;
  const facts = factsOf(result);
  if (!screenshot) return { text: text || 'There is no text.', facts, problems };
  if (screenshot.length > MAX_IMAGE_BASE64 || Math.max(size?.width ?? 0, size?.height ?? 0) > MAX_IMAGE_SIDE)
    return { text: 'The picture is too large. Take the viewport or one element.', facts, failed: true };
  return { text, facts, image: { data: screenshot, mediaType: media_type } };
}

const actions = ComputerUse.options.flatMap(({ shape: { action } }) =>
  'options' in action ? action.options : [action.value],
);
const point = z.array(z.number()).length(2).optional();

/** A model's tool takes one flat object, where the route takes a union. */
const ComputerInput = z.strictObject({
  action: z.enum(actions).exclude(['wait', 'hold_key', 'cursor_position', 'zoom']),
  coordinate: point.describe('[x, y] in a screenshot of the viewport.'),
  end_coordinate: point.describe('Where a drag ends.'),
  text: z.string().optional().describe('What to type, or a key such as Enter or ctrl+a.'),
  scroll_direction: z.enum(['up', 'down', 'left', 'right']).optional(),
  scroll_amount: z.int().optional().describe('Notches of the wheel.'),
});

export const computerTool = (host: ToolHost) =>
  defineTool({
    name: 'computer',
    description:
      'Use the pointer and keyboard by coordinates, for what a snapshot does not show, such as a canvas or a map. Returns a screenshot.',
    input: ComputerInput,
    kind: 'browser',
    title: 'Use the pointer and keyboard',
    async run(input, call) {
      const { signal } = call;
      const use = ComputerUse.safeParse(input);
      if (!use.success) return { text: `Invalid input. ${describeIssues(use.error)}`, failed: true };
      if (input.action !== 'screenshot') await host.page().computerUse(use.data, signal, host.pageOptions());
      await host.changes.awaitPerson(call);
      // The input has landed, so a dialog that blocks the picture must not read as its failure.
      return host
        .page()
        .run({ action: 'screenshot' }, signal, host.pageOptions())
        .then(present, (error: Error) => {
          if (input.action === 'screenshot') throw error;
          return { text: `Done, but there is no screenshot. ${error.message}` };
        });
    },
  });
