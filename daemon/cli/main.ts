#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';
import { Cli } from './cli.ts';

const program = new Command('conifer')
  .description(
    'Persistent Linux desktops with one signed-in Chromium, for agents and the people who watch them.',
  )
  .version(manifest.version)
  .option('--home <dir>', "the daemon's home (default: $CONIFER_HOME or ~/.conifer)")
  .option('--url <url>', 'reach a daemon over TCP, with the token in $CONIFER_TOKEN (default: $CONIFER_URL)')
  .option('--json', 'print results as JSON')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see how it is used.')
  .addHelpText(
    'after',
    `
First steps:
  conifer serve &
  conifer computer create work
  conifer login work https://github.com/login
  conifer session create work/research
  conifer open work/research https://github.com/notifications
  conifer screenshot work/research page.png`,
  );

const cli = new Cli(program);

/** By their headings in the help: the modules, each under the commands that it defines. */
const groups: Record<string, Record<string, () => Promise<{ addCommands(cli: Cli): void }>>> = {
  'Computers and sessions:': {
    computer: () => import('./computer.ts'),
    session: () => import('./session.ts'),
    console: () => import('./console.ts'),
  },
  'Sign-ins:': {
    login: () => import('./login.ts'),
    identity: () => import('./identity.ts'),
    vault: () => import('./vault.ts'),
    passkey: () => import('./passkey.ts'),
  },
  'Work in a session:': {
    'exec shell': () => import('./shell.ts'),
    cp: () => import('./cp.ts'),
    artifact: () => import('./artifact.ts'),
    'open tabs cdp-url': () => import('./browser.ts'),
    'screenshot page': () => import('./page.ts'),
  },
  'Agents:': {
    agent: () => import('./agent.ts'),
    approval: () => import('./approval.ts'),
    skill: () => import('./skill.ts'),
    mcp: () => import('./mcp.ts'),
  },
  'Unattended work:': {
    run: () => import('./run.ts'),
    batch: () => import('./batch.ts'),
    schedule: () => import('./schedule.ts'),
    webhook: () => import('./webhook.ts'),
  },
  'The daemon:': {
    serve: () => import('./serve.ts'),
    doctor: () => import('./doctor.ts'),
    top: () => import('./top.ts'),
    key: () => import('./key.ts'),
    service: () => import('./service.ts'),
    image: () => import('./image.ts'),
  },
};

/** Defining every command takes a sixth of a short call's time, so only the one that is named is. */
async function define(words: string[]): Promise<void> {
  const isGlobal = (word: string, index: number) =>
    /^--(home|url|json)(=|$)/.test(word) || /^--(home|url)$/.test(words[index - 1] ?? '');
  const named = words.find((word, index) => !isGlobal(word, index)) ?? '';
  const all = Object.entries(groups).flatMap(([heading, modules]) =>
    Object.entries(modules).map(([names, load]) => ({ heading, names: names.split(' '), load })),
  );
  const wanted = all.filter(({ names }) => names.includes(named));
  for (const { heading, load } of wanted.length ? wanted : all) {
    program.commandsGroup(heading);
    (await load()).addCommands(cli);
  }
  program.helpCommand(true);
}

// A reader such as `head` may leave early.
process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? 0 : 1));

define(process.argv.slice(2))
  .then(() => program.parseAsync())
  .catch((error: unknown) => {
    cli.print(
      { error: error instanceof ConiferError ? error.toProblem() : { detail: messageOf(error) } },
      '',
    );
    cli.note(`conifer: ${messageOf(error)}`);
    process.exitCode = 1;
  });
