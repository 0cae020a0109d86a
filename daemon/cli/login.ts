import { withScheme } from '../contract/web-address.ts';
import { type Cli, COMPUTER_ARGUMENT, wholeNumber } from './cli.ts';
import { printLink } from './links.ts';

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

interface LoginFlags {
  reason?: string;
  expires?: number;
}

export function addCommands(cli: Cli): void {
  cli.program
    .command('login')
    .description('sign a Computer in to a site, in a window that no agent or program sees')
    .argument(...COMPUTER_ARGUMENT)
    .argument('<url>', "the site's sign-in page")
    .option('--reason <text>', 'a note for the person who opens the link')
    .option('--expires <seconds>', 'how long the link waits to be opened (default: 900)', wholeNumber)
    .action((computer: string, url: string, flags: LoginFlags) => login(cli, computer, url, flags));
}

async function login(cli: Cli, computer: string, url: string, flags: LoginFlags): Promise<void> {
  const { signIns } = cli.client().computer(computer);
  // From the start, so that a Ctrl-C while the window opens leaves no session either.
  const interrupt = new AbortController();
  for (const [signal, code] of Object.entries(EXIT_CODES)) process.once(signal, () => interrupt.abort(code));

  const request = { url: withScheme(url), reason: flags.reason, expires_in_seconds: flags.expires };
  const begun = await cli.progress('Opening', signIns.begin(request));
  cli.note(`Open this link, sign in to ${begun.site} and press Done. It works once:\n`);
  await printLink(cli, begun);
  cli.note('\nWaiting. Ctrl-C cancels.');

  const ended = await signIns.wait(begun.session, { signal: interrupt.signal }).catch((error: unknown) => {
    if (!interrupt.signal.aborted) throw error;
    return signIns.cancel(begun.session);
  });
  cli.print(ended, '');
  if (ended.state === 'done') {
    const { state, message = '' } = ended.check ?? {};
    if (state === 'signed_in') return cli.note(`Done. Every session of ${computer} shares this sign-in.`);
    if (state !== 'signed_out') return cli.note(`Done, but not confirmed. ${message}`);
    process.exitCode = 1;
    return cli.note(`Not signed in. ${message} Run the command again for a new link.`);
  }
  cli.note(
    ended.state === 'expired'
      ? 'Time ran out. Run the command again for a new link.'
      : `Canceled. ${ended.cause ?? `If the sign-in went through, it holds. To undo it: conifer identity sign-out ${computer} ${begun.site?.replace(/:\d+$/, '')}`}`,
  );
  process.exitCode = interrupt.signal.reason ?? 1;
}
