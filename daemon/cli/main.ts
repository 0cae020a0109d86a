#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { ConiferError, hasCode, messageOf } from '../contract/errors.ts';
import { addAgentCommands } from './agent.ts';
import { addBrowserCommands } from './browser.ts';
import { Cli } from './cli.ts';
import { addComputerCommands } from './computer.ts';
import { addConsoleCommands } from './console.ts';
import { addCpCommands } from './cp.ts';
import { addDoctorCommands } from './doctor.ts';
import { addImageCommands } from './image.ts';
import { addKeyCommands } from './key.ts';
import { addLoginCommands } from './login.ts';
import { addMcpCommands } from './mcp.ts';
import { addPageCommands } from './page.ts';
import { addServeCommand } from './serve.ts';
import { addServiceCommands } from './service.ts';
import { addSessionCommands } from './session.ts';
import { addShellCommands } from './shell.ts';
import { addSkillCommands } from './skill.ts';
import { addTopCommand } from './top.ts';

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
const groups = {
  'Computers and sessions:': [addComputerCommands, addSessionCommands, addLoginCommands, addConsoleCommands],
  'Work in a session:': [addShellCommands, addCpCommands, addBrowserCommands, addPageCommands],
  'Agents:': [addAgentCommands, addSkillCommands, addMcpCommands],
  'The daemon:': [
    addServeCommand,
    addDoctorCommands,
    addTopCommand,
    addKeyCommands,
    addServiceCommands,
    addImageCommands,
  ],
};
for (const [heading, adders] of Object.entries(groups)) {
  program.commandsGroup(heading);
  for (const add of adders) add(cli);
}
program.helpCommand(true);

// A reader such as `head` may leave early.
process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? 0 : 1));

program.parseAsync().catch((error: unknown) => {
  cli.print({ error: error instanceof ConiferError ? error.toProblem() : { detail: messageOf(error) } }, '');
  cli.note(`conifer: ${messageOf(error)}`);
  process.exitCode = 1;
});
