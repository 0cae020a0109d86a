import { z } from 'zod';
import { targetOf } from './target.ts';

export const DEFAULT_TIMEOUT_MS = 10_000;
export const NAVIGATION_TIMEOUT_MS = 30_000;
export const LONGEST_TIMEOUT_MS = 300_000;

const phrase = z.string().min(1).max(2000);

/** The ways in which a caller names one element. */
export const Target = targetOf(phrase, phrase).pick({
  ref: true,
  name: true,
  role: true,
  selector: true,
  label: true,
  row: true,
  column: true,
  within: true,
});
const target = Target.shape;
export type Target = z.output<typeof Target>;

const part = z.int().min(1).optional().describe('Which part of a long result, from 1.');

const filename = z
  .string()
  .max(200)
  .regex(/^[^/\0]+$/, 'expected a file name without a slash');

const logFilter = {
  errors: z.boolean().optional().describe('Only failures.'),
  filter: phrase.optional().describe('Only lines with this text.'),
};

function action<Shape extends z.ZodRawShape>(description: string, shape: Shape) {
  const timeout_ms = z
    .int()
    .min(1)
    .max(LONGEST_TIMEOUT_MS)
    .optional()
    .describe('How long to wait before giving up.');
  return z.strictObject({ ...shape, timeout_ms }).describe(description);
}

/** An action that a program may repeat many times, and need not hear about. */
function input<Shape extends z.ZodRawShape>(description: string, shape: Shape) {
  const report = z.boolean().optional().describe('False leaves out what changed.');
  return action(description, { ...shape, report });
}

/** Each page tool's input, less `action`. The descriptions are what a model reads. */
export const pageActions = {
  navigate: input('Open a URL in the current tab. Returns a snapshot of the page.', {
    url: z.string().min(1).max(65_536).describe('An http or https URL.'),
  }),
  back: input('Go back one page in the current tab.', {}),
  forward: input('Go forward one page in the current tab.', {}),
  reload: input('Load the current page again. This also revives a crashed page.', {}),
  snapshot: action(
    'Read the page as an outline of its text and controls, frames included. Each control has a ref for other tools. Actions report what they changed, so a new snapshot is seldom needed after one.',
    {
      diff: z.boolean().optional().describe('Only what changed since the last snapshot.'),
      controls: z.boolean().optional().describe('Only controls, headings and alerts.'),
      part,
      urls: z.boolean().optional().describe('Show where each link leads.'),
      ...target,
      ref: target.ref.describe('Only what is inside this element.'),
    },
  ),
  find: action('Search the whole page, however long, and get the matching lines of its outline with refs.', {
    text: phrase.optional().describe('Part of a name, value or text, in any letter case.'),
    role: phrase.optional().describe('Only this role, such as button or link.'),
    selector: phrase.optional().describe('In place of text: list what this CSS selector matches.'),
    part,
  }),
  read: action('Read the visible text of the page, or of one element, without refs.', { ...target, part }),
  extract: action(
    'Get the rows of a table, grid or repeated list: the largest, or the one at an element. It scrolls by itself.',
    {
      ...target,
      pages: z
        .int()
        .min(1)
        .max(1000)
        .optional()
        .describe('Follow the next-page control through this many pages. 1 by default.'),
      next: Target.omit({ ref: true }).optional().describe('That control, if it is not found.'),
      not_next: phrase.optional().describe('Words of a control below the list that adds no rows.'),
      rows: phrase.optional().describe('CSS of the table, or of the items.'),
      max_rows: z.int().min(1).max(100_000).optional(),
      urls: z.boolean().optional().describe("Add each link's address."),
      file: filename
        .regex(/\.(csv|json)$/i, 'expected a name that ends in .csv or .json')
        .optional()
        .describe('Save them in downloads/ under this .csv or .json name.'),
    },
  ),
  console: action("Read the page's console messages and script errors.", logFilter),
  requests: action("List the tab's latest requests, with their status.", logFilter),
  pdf: action('Save the page as a PDF in downloads/, or read the text of a PDF file.', {
    file: filename.optional().describe('The name to save it under.'),
    read: z.string().min(1).max(4096).optional().describe('The path of a PDF to read instead.'),
    part,
  }),
  download: action("Save what a URL gives in downloads/, with the browser's cookies. The page stays.", {
    url: z.string().min(1).max(65_536).describe('An http or https URL.'),
    file: filename.optional().describe("The name to save it under, in place of the site's."),
  }),
  click: input('Click an element, once it is visible, enabled and not covered.', {
    ...target,
    button: z.enum(['left', 'right', 'middle']).optional(),
    count: z.int().min(1).max(3).optional().describe('2 is a double click.'),
    modifiers: z
      .array(z.enum(['Alt', 'Control', 'Meta', 'Shift']))
      .max(4)
      .optional(),
  }),
  hover: action('Move the pointer over an element.', target),
  fill: input('Replace the whole text of a field or editor. Dates are written 2031-04-25.', {
    ...target,
    text: z.string().max(1_000_000).describe('Empty text clears the field.'),
    submit: z.boolean().optional().describe('Press Enter afterwards.'),
  }),
  type: input(
    'Type key by key, adding to an element or to whatever has the focus. Use fill unless the page reacts to each key.',
    {
      ...target,
      text: z.string().min(1).max(10_000),
      submit: z.boolean().optional().describe('Press Enter afterwards.'),
    },
  ),
  select: input('Choose in any list or combobox. It opens, searches and scrolls the list by itself.', {
    ...target,
    values: z.array(z.string().max(2000)).max(1000).describe('The label or value of each option to choose.'),
  }),
  check: input('Set a checkbox, radio button or switch.', {
    ...target,
    checked: z.boolean().optional().describe('False clears it. True by default.'),
  }),
  press: input('Press a key, in an element or in whatever has the focus.', {
    ...target,
    key: z.string().min(1).max(100).describe('Such as Enter, Escape, ArrowDown, a or Control+a.'),
  }),
  scroll: action('Scroll the page or an element. With an element and no direction, bring it into view.', {
    ...target,
    direction: z.enum(['up', 'down', 'left', 'right']).optional(),
    pixels: z.int().min(1).max(10_000_000).optional().describe('Most of one screen by default.'),
  }),
  drag: action('Drag an element and drop it on another.', {
    ...target,
    to: Target.describe('Where to drop it.'),
  }),
  upload: action('Give files to a file input, or to the button that asks for them.', {
    ...target,
    paths: z.array(z.string().min(1).max(4096)).min(1).max(100).describe('Paths in the working directory.'),
  }),
  wait: input('Wait for text, an element or a URL to appear or to go, or for a download to finish.', {
    ...target,
    text: phrase.optional().describe('Text anywhere on the page, in any letter case.'),
    url: phrase.optional().describe('Part of the URL.'),
    gone: z.boolean().optional().describe('Wait until it is no longer there.'),
    download: z.boolean().optional().describe('Wait until the downloads under way are saved.'),
    duration_ms: z.int().min(1).max(60_000).optional().describe('Just pause. A condition is better.'),
  }),
  dialog: action(
    'Answer the open alert, confirm, prompt or leave-page dialog, or a request for an HTTP password.',
    {
      accept: z.boolean().describe('True is OK; false is Cancel.'),
      text: z.string().max(10_000).optional().describe('The answer to a prompt, or the password.'),
      username: z.string().max(1000).optional(),
    },
  ),
  tabs: action('List the tabs, after opening, switching to or closing one if asked.', {
    open: z.string().min(1).max(65_536).optional().describe('A URL to open in a new tab.'),
    switch: phrase.optional().describe('The id of the tab to work in.'),
    close: phrase.optional().describe('The id of the tab to close.'),
  }),
  screenshot: action('Take a picture of the viewport, the whole page or one element.', {
    ...target,
    full_page: z.boolean().optional(),
    format: z.enum(['png', 'jpeg', 'webp']).optional().describe('png by default.'),
  }),
};

export type PageActionName = keyof typeof pageActions;
export type PageInput<Name extends PageActionName> = z.output<(typeof pageActions)[Name]>;
export type PageAction = { [Name in PageActionName]: { action: Name } & PageInput<Name> }[PageActionName];

const variants = Object.entries(pageActions).map(([name, schema]) =>
  z.strictObject({ action: z.literal(name), ...schema.shape }).describe(schema.description ?? name),
);
type Variant = (typeof variants)[number];

export const PageAction = z.discriminatedUnion('action', variants as [Variant, ...Variant[]], {
  error: `expected one of ${Object.keys(pageActions).join(', ')}`,
}) as z.ZodType as z.ZodType<PageAction, PageAction>;

export type PageStep = Exclude<PageAction, { action: 'screenshot' }>;

export const PageSteps = z.strictObject({
  steps: z
    .array(PageAction.refine(({ action }) => action !== 'screenshot', 'a screenshot is a call of its own'))
    .min(1)
    .max(100)
    .describe('They run in order, and stop at the first that fails.') as z.ZodType<PageStep[], PageStep[]>,
});

export const PageElement = z.object({ ref: z.string(), role: z.string(), name: z.string() });
export type PageElement = z.output<typeof PageElement>;

export const PageDialog = z.object({
  type: z.enum(['alert', 'confirm', 'prompt', 'beforeunload']),
  message: z.string(),
});
export type PageDialog = z.output<typeof PageDialog>;

export const ExtractedTable = z.object({
  columns: z.array(z.string()),
  rows: z.array(z.record(z.string(), z.string())),
  complete: z.boolean().describe('Nothing on the page suggests further rows.'),
  reason: z.string().optional().describe('Why it is not complete.'),
  followed_by: z
    .string()
    .optional()
    .describe('The words of a lone control below the list, which may add rows.'),
});
export type ExtractedTable = z.output<typeof ExtractedTable>;

export const PageResult = z.object({
  text: z.string().describe('The whole answer, written for a model: what was done, seen or changed.'),
  tab_id: z.string(),
  url: z.string(),
  title: z.string(),
  target: PageElement.optional().describe('The element that was acted on.'),
  navigated: z.boolean().optional().describe('A new document was loaded, so older refs are stale.'),
  dialog: PageDialog.optional().describe('A dialog that is now open and needs an answer.'),
  next_part: z.int().optional().describe('The text was cut. Ask for this `part` to read on.'),
  problems: z.array(z.string()).optional().describe("The page's script errors and failed requests."),
  matches: z.array(PageElement).optional().describe('From find: the controls in `text`.'),
  table: ExtractedTable.optional().describe('From extract.'),
  downloads: z.array(z.string()).optional().describe('Paths of downloads saved since the last call.'),
  tabs: z
    .array(z.object({ id: z.string(), url: z.string(), title: z.string(), active: z.boolean() }))
    .optional(),
  screenshot: z.string().optional().describe('An image in base64.'),
  media_type: z.string().optional().describe("The screenshot's type."),
  screenshot_size: z.object({ width: z.int(), height: z.int() }).optional(),
});
export type PageResult = z.output<typeof PageResult>;

export const StepsResult = PageResult.extend({
  steps_done: z.int().describe('An error has this too. The steps after the one that failed were not run.'),
});
export type StepsResult = z.output<typeof StepsResult>;
