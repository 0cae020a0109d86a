import { writeFileSync } from 'node:fs';
import { extname } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import type { PageAction, PageActionName, PageResult, Target } from '../contract/page.ts';
import { type Cli, SESSION_ARGUMENT, wholeNumber } from './cli.ts';

const TARGET_HELP =
  'a ref such as e12; css=SELECTOR; label=TEXT; row=TEXT; column=HEADER; or the name or text of the element (name=… if it looks like a ref)';
const FORMATS: Record<string, 'png' | 'jpeg' | 'webp'> = {
  '.png': 'png',
  '.jpg': 'jpeg',
  '.jpeg': 'jpeg',
  '.webp': 'webp',
};

function targetOf(word: string): Target {
  if (/^@?[a-z]{1,3}\d+$/.test(word)) return { ref: word };
  const [, way = 'name', text = word] = /^(css|name|label|row|column)=(.*)$/s.exec(word) ?? [];
  return { [way === 'css' ? 'selector' : way]: text };
}

const on = () => new Option('--on <target>', TARGET_HELP);
const part = () => new Option('--part <number>', 'which part of a long result').argParser(wholeNumber);
const role = () => new Option('--role <role>', 'only an element of this role, such as button');
const flag = (flags: string, description: string) => new Option(flags, description);
const number = (flags: string, description: string) => flag(flags, description).argParser(wholeNumber);
const narrowing = () => [
  flag('--row <text>', 'only in the row that has this text'),
  flag('--column <header>', 'only in this column, by its header or number'),
  flag('--within <title>', 'only in the section or dialog with this title'),
];
const submit = () => flag('--submit', 'press Enter afterwards');

/** Each tool's description, arguments and options. Their names are the fields of its request. */
const tools = (): Record<Exclude<PageActionName, 'screenshot'>, [string, string, ...Option[]]> => ({
  navigate: ['open a URL in the current tab', '<url>', flag('--quiet', 'print no snapshot')],
  back: ['go back', ''],
  forward: ['go forward', ''],
  reload: ['load the page again', ''],
  snapshot: [
    'print an outline of the page, with refs',
    '[target]',
    flag('--diff', 'only what changed since the last snapshot'),
    flag('--controls', 'only controls, headings and alerts'),
    flag('--urls', 'show where links lead'),
    role(),
    part(),
  ],
  find: ['search the outline', '[text]', flag('--selector <css>', 'list what this matches'), role(), part()],
  read: ['print the text of the page or an element', '[target]', role(), part()],
  extract: [
    'print the rows of a table, grid or repeated list',
    '[target]',
    role(),
    number('--pages <number>', 'follow the next-page control through this many pages'),
    flag('--next <target>', 'that control, if it is not found').argParser(targetOf),
    flag('--not-next <words>', 'a control below the list that adds no rows'),
    number('--max-rows <number>', 'stop there (default: 10000)'),
    flag('--urls', "add each link's address"),
    flag('--file <name>', "save them in the session's downloads/, as .csv or .json"),
  ],
  console: ["print the page's console messages and errors", '[filter]', flag('--errors', 'only errors')],
  requests: ["list the tab's latest requests", '[filter]', flag('--errors', 'only failures')],
  pdf: [
    "save the page as a PDF in the session's downloads/, or read one",
    '[file]',
    flag('--read <path>', 'print the text of this PDF instead'),
    part(),
  ],
  download: ["save a URL in the session's downloads/, with the browser's cookies", '<url> [file]'],
  click: [
    'click an element',
    '<target>',
    role(),
    flag('--button <button>', 'left, right or middle'),
    number('--count <number>', '2 is a double click'),
    flag('--modifiers <keys...>', 'Alt, Control, Meta or Shift'),
  ],
  hover: ['move the pointer over an element', '<target>', role()],
  fill: ["replace a field's text", '<target> <text>', role(), submit()],
  type: ['type key by key', '<text>', on(), submit()],
  select: ['choose in a list or combobox, by label or value', '<target> <values...>'],
  check: ['set a checkbox, radio button or switch', '<target>', role(), flag('--no-checked', 'clear it')],
  press: ['press a key, such as Enter or Control+a', '<key>', on()],
  scroll: [
    'scroll up, down, left or right, or to an element',
    '[direction]',
    on(),
    number('--pixels <number>', 'how far'),
  ],
  drag: ['drag an element onto another', '<target> <to>'],
  upload: ["give files of the session's directory to a file input or button", '<target> <paths...>'],
  wait: [
    'wait for an element, text, a URL or a download',
    '[target]',
    flag('--text <text>', 'text anywhere on the page'),
    flag('--address <text>', 'part of the URL'),
    flag('--gone', 'until it is no longer there'),
    flag('--download', 'until downloads are saved'),
  ],
  dialog: [
    'accept the open dialog, with the answer to a prompt',
    '[text]',
    flag('--no-accept', 'dismiss it'),
    flag('--username <name>', 'for an HTTP password, which is then the text'),
  ],
  tabs: [
    'list the tabs',
    '',
    flag('--open <url>', 'open one first'),
    flag('--switch <id>', 'work in this one'),
    flag('--close <id>', 'close this one'),
  ],
});

function requestOf(command: Command): PageAction {
  const given = command.registeredArguments.map((argument, index) => [
    argument.name(),
    command.processedArgs[index],
  ]);
  const {
    session: _,
    target,
    on,
    to,
    timeout,
    address,
    maxRows,
    notNext,
    quiet,
    ...fields
  } = { ...Object.fromEntries(given), ...command.opts() };
  const word = target ?? on;
  return {
    action: command.name(),
    ...fields,
    ...(word !== undefined && targetOf(word)),
    ...(to && { to: targetOf(to) }),
    // `--url` is taken: it names the daemon.
    ...(address && { url: address }),
    ...(quiet && { report: false }),
    max_rows: maxRows,
    not_next: notNext,
    timeout_ms: timeout && timeout * 1000,
  };
}

export function addCommands(cli: Cli): void {
  cli.program
    .command('screenshot')
    .description("save a picture of a session's current tab")
    .argument(...SESSION_ARGUMENT)
    .argument('[file]', 'a .png, .jpg or .webp file, or - for standard output', 'screenshot.png')
    .option('--full-page', 'the whole page, not only the viewport')
    .addOption(on())
    .action(
      async (reference: string, file: string, { fullPage, on }: { fullPage?: boolean; on?: string }) => {
        const { page } = cli.session(reference);
        const format = FORMATS[extname(file).toLowerCase()] ?? 'png';
        // Observing also works while a person or the agent drives.
        const plain = format === 'png' && !fullPage && on === undefined;
        const {
          screenshot = '',
          screenshot_size,
          url,
        } = await (plain
          ? page.observe()
          : page.run({
              action: 'screenshot',
              format,
              full_page: fullPage,
              ...(on !== undefined && targetOf(on)),
            }));
        if (file === '-') return void process.stdout.write(screenshot, 'base64');
        writeFileSync(file, screenshot, 'base64');
        cli.print({ file, url, ...screenshot_size }, file);
      },
    );

  const page = cli.program
    .command('page')
    .description('read and work a page: snapshot, click, fill and the other page tools')
    .addHelpText(
      'after',
      `
A target is ${TARGET_HELP}.

Examples:
  conifer page snapshot work/research
  conifer page fill work/research e4 'cedar' --submit
  conifer page click work/research 'Sign in' --role button
  conifer page click work/research Edit --row 'Invoice 1042'`,
    );
  const show = async (running: Promise<PageResult>) => {
    const result = await cli.progress('Waiting for the page', running);
    // A page's text must not steer the terminal.
    cli.print(result, result.text.replace(/[^\P{Cc}\n\t]/gu, ' '));
  };
  page
    .command('act')
    .description('run several tools in order, up to the first failure, with one report')
    .argument(...SESSION_ARGUMENT)
    .argument(
      '<steps>',
      'a JSON list such as [{"action":"fill","label":"Title","text":"Cedar"}], or - for standard input',
    )
    .action(async (reference: string, steps: string) => {
      const json = steps === '-' ? await readText(process.stdin) : steps;
      await show(cli.session(reference).page.act(JSON.parse(json)));
    });
  for (const [name, [description, words, ...options]] of Object.entries(tools())) {
    const command = page
      .command(name)
      .description(description)
      .argument(...SESSION_ARGUMENT);
    for (const word of words.split(' ').filter(Boolean))
      command.argument(word, /target|<to>/.test(word) ? TARGET_HELP : undefined);
    const takesTarget = words.includes('target') || options.some(({ long }) => long === '--on');
    for (const option of [
      ...options,
      ...(takesTarget ? narrowing() : []),
      number('--timeout <seconds>', 'how long to wait'),
    ])
      command.addOption(option);
    command.action((reference: string) => show(cli.session(reference).page.run(requestOf(command))));
  }
}
