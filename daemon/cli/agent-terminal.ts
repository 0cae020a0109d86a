import { createInterface } from 'node:readline';
import type { Activity, AgentEvent, Turn, TurnResult } from '../contract/agent.ts';
import { messageOf } from '../contract/errors.ts';
import { type Cli, printable, splitSession } from './cli.ts';
import { printLink } from './links.ts';

const EXIT_CODES: Partial<Record<TurnResult['terminal_reason'], number>> = {
  completed: 0,
  needs_input: 3,
  canceled: 130,
};

/** What a model wrote, with its lines but without anything that steers a terminal. */
const prose = (text: string) => text.split(/\r?\n/).map(printable).join('\n');

/** Shows a turn as it runs, and the turns that answering its questions starts. */
export async function attendTurn(cli: Cli, reference: string, first: Turn): Promise<void> {
  const { agent } = cli.session(reference);
  const complain = (error: unknown) => cli.note(`conifer: ${messageOf(error)}`);
  let turn = first;
  let asking = false;

  // At a terminal, a line steers unless a question is open. From a pipe, each line is the next answer.
  const input = createInterface({ input: process.stdin, terminal: false });
  const typed = (async function* () {
    for await (const line of input) {
      if (!line.trim()) continue;
      if (asking || !process.stdin.isTTY) yield line.trim();
      else await agent.steer(turn.turn_id, line).catch(complain);
    }
  })();
  let answer = typed.next();

  // A second Ctrl-C finds no listener, and ends this program.
  const cancel = () => void agent.cancel(turn.turn_id).then(() => input.close(), complain);
  process.once('SIGINT', cancel);

  try {
    for (;;) {
      for await (const event of agent.follow(turn)) await show(cli, reference, event);
      const { result, state } = await agent.wait(turn.turn_id);
      if (!result) return;
      report(cli, result);
      process.exitCode = EXIT_CODES[result.terminal_reason] ?? 1;
      if (state !== 'needs_input') return;

      asking = true;
      if (process.stdin.isTTY) process.stderr.write('> ');
      const { value: line } = await answer;
      asking = false;
      if (!line) return await leaveQuestion(cli, reference, turn);
      answer = typed.next();
      turn = await agent.answer(turn.turn_id, chosen(line, result.options));
    }
  } finally {
    process.off('SIGINT', cancel);
    input.close();
    process.stdin.destroy();
  }
}

/** A number picks an option, unless it is one itself. */
const chosen = (line: string, options: string[] = []) =>
  options.includes(line) ? line : (options[Number(line) - 1] ?? line);

async function leaveQuestion(cli: Cli, reference: string, { turn_id }: Turn): Promise<void> {
  const { state } = await cli.session(reference).agent.turn(turn_id);
  if (state === 'canceled') process.exitCode = EXIT_CODES.canceled;
  else cli.note(`\nTo go on: conifer agent answer ${reference} "ANSWER"`);
}

async function show(cli: Cli, reference: string, event: AgentEvent): Promise<void> {
  cli.print(event, '');
  if (cli.options.json) return;
  if (event.type === 'progress') cli.note(prose(event.payload.text));
  if (event.type === 'activity' && event.payload.state !== 'running') cli.note(describe(event.payload));
  if (event.type !== 'status' || event.payload.state === 'running') return;
  const { text, sign_in } = event.payload;
  cli.note(`  … ${printable(text)}`);
  if (!sign_in) return;
  const { signIns } = cli.client().computer(splitSession(reference)[0]);
  // A replayed event may name a sign-in that is over, or one that a person is in the middle of.
  if ((await signIns.get(sign_in.session).catch(() => undefined))?.state !== 'waiting') return;
  cli.note('Open this link, sign in and press Done. It works once:');
  await printLink(cli, await signIns.link(sign_in.session));
}

function describe({ state, title, facts = {} }: Activity): string {
  const { target, skill, files, page } = facts;
  const object =
    (target && `${target.role} "${target.name}"`) ?? skill?.name ?? files?.[0]?.path ?? page?.url;
  const line = state === 'completed' ? `  ✓ ${title}` : `  ✗ ${title} (${state})`;
  return printable(object ? `${line}: ${object}` : line);
}

function report(
  cli: Cli,
  { terminal_reason: reason, summary, options = [], artifacts, usage }: TurnResult,
): void {
  if (cli.options.json) return;
  const choices = options.map((option, index) => `\n  ${index + 1}. ${printable(option)}`).join('');
  if (reason === 'completed' || reason === 'needs_input') cli.print(undefined, prose(summary) + choices);
  else cli.note(prose(summary));
  for (const { relative_path } of artifacts) cli.note(`Artifact: ${printable(relative_path)}`);
  if (reason === 'needs_input') return;
  const cost = usage.cost.total === null ? '' : `, $${usage.cost.total.toFixed(2)}`;
  const seconds = Math.round(usage.duration.total_ms / 1000);
  cli.note(`[${reason}; steps: ${usage.steps}, tokens: ${usage.llm.total_tokens}, ${seconds} s${cost}]`);
}
