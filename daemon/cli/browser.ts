import { withScheme } from '../contract/web-address.ts';
import { startRelay } from '../sdk/index.ts';
import { type Cli, printable, SESSION_ARGUMENT, table } from './cli.ts';

export function addCommands(cli: Cli): void {
  cli.program
    .command('open')
    .description("open a page in a new tab of a session's window")
    .argument(...SESSION_ARGUMENT)
    .argument('<url>', 'the address, as the Computer reaches it')
    .option('--label <text>', 'a note on the tab')
    .action(async (session: string, url: string, { label }: { label?: string }) => {
      const tab = await cli.progress('Loading', cli.session(session).tabs.open(withScheme(url), { label }));
      cli.print(tab, printable(`${tab.target_id}  ${tab.title}`));
    });

  cli.program
    .command('tabs')
    .description("list a session's tabs; * marks the one in front")
    .argument(...SESSION_ARGUMENT)
    .option('--activate <id>', 'first bring this tab to the front')
    .option('--close <id>', 'first close this tab')
    .action(async (session: string, { activate, close }: { activate?: string; close?: string }) => {
      const { tabs } = cli.session(session);
      if (activate) await tabs.update(activate, { active: true });
      if (close) await tabs.close(close);
      const list = await tabs.list();
      const rows = list.map((tab) => [
        tab.active ? '*' : '',
        tab.target_id,
        tab.label ?? '',
        tab.title,
        tab.url,
      ]);
      cli.print(list, table(['', 'ID', 'LABEL', 'TITLE', 'URL'], rows));
    });

  cli.program
    .command('cdp-url')
    .description("print a session's CDP endpoint, with a token, for Playwright or Puppeteer")
    .argument(...SESSION_ARGUMENT)
    .option(
      '--relay',
      "keep running as a relay that carries downloads and uploads to and from this user's files",
    )
    .action(async (session: string, { relay }: { relay?: boolean }) => {
      const url = relay ? (await startRelay(cli.session(session))).url : await cli.session(session).cdpUrl();
      cli.print({ url }, url);
    });
}
