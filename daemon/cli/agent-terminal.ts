import { createInterface } from 'node:readline';
import type { Activity, AgentEvent, Turn, TurnResult } from '../contract/agent.ts';
import { describeChange } from '../contract/change-words.ts';
import type { Decision } from '../contract/changes.ts';
import { messageOf } from '../contract/errors.ts';
import { describeApproval } from './approval.ts';
import { type Cli, printable, splitSession } from './cli.ts';
import { printLink } from './links.ts';

const EXIT_CODES: Partial<Record<TurnResult['terminal_reason'], number>> = {
  completed: 0,
  needs_input: 3,
  unconfirmed: 4,
  canceled: 130,
};

const DECISIONS: Record<string, Decision> = {
  y: 'allow',
  yes: 'allow',
  k: 'allow_kind',
  n: 'refuse',
  no: 'refuse',
};

/** What a model wrote, with its lines but without anything that steers a terminal. */
const prose = (text: string) => text.split(/\r?\n/).map(printable).join('\n');

/** Shows a turn as it runs, and the turns that answering its questions starts. */
export async function attendTurn(cli: Cli, reference: string, first: Turn): Promise<void> {
  const { agent } = cli.session(reference);
  const complain = (error: unknown) => cli.note(`conifer: ${messageOf(error)}`);
  let turn = first;
  let asking = false;
  let approval: string | undefined;
  const { approvals } = cli.client().computer(splitSession(reference)[0]);

  // At a terminal, a line steers unless a question is open. From a pipe, each line is the next answer.
  const input = createInterface({ input: process.stdin, terminal: false });
  const typed = (async function* () {
    for await (const line of input) {
      if (!line.trim()) continue;
      const decision = DECISIONS[line.trim().toLowerCase()];
      if (asking || !process.stdin.isTTY) yield line.trim();
      else if (approval && decision) await approvals.decide(approval, decision).catch(complain);
      else await agent.steer(turn.turn_id, line).catch(complain);
    }
  })();
  let answer = typed.next();

  // A second Ctrl-C finds no listener, and ends this program.
  const cancel = () => void agent.cancel(turn.turn_id).then(() => input.close(), complain);
  process.once('SIGINT', cancel);

  try {
    for (;;) {
      for await (const event of agent.follow(turn)) {
        // A typed yes is for what has been shown, and for nothing that came since.
        if (event.type === 'status') approval = undefined;
        await show(cli, reference, event);
        if (event.type === 'status') approval = event.payload.approval;
      }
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
  const { text, sign_in, approval } = event.payload;
  if (approval) return showApproval(cli, reference, approval);
  cli.note(`  … ${printable(text)}`);
  if (!sign_in) return;
  const { signIns } = cli.client().computer(splitSession(reference)[0]);
  // A replayed event may name a sign-in that is over, or one that a person is in the middle of.
  if ((await signIns.get(sign_in.session).catch(() => undefined))?.state !== 'waiting') return;
  cli.note('Open this link, sign in and press Done. It works once:');
  await printLink(cli, await signIns.link(sign_in.session));
}

async function showApproval(cli: Cli, reference: string, id: string): Promise<void> {
  const [computer] = splitSession(reference);
  const waiting = (await cli.client().computer(computer).approvals.list()).find((each) => each.id === id);
  if (!waiting) return;
  const kind = waiting.kind === 'request' ? ', k to allow its kind' : '';
  const how = process.stdin.isTTY
    ? `Type y to allow it once${kind}, or n to refuse.`
    : `To decide: conifer approval allow ${computer} ${id}, or refuse in place of allow.`;
  cli.note(`\nThis waits for you. ${describeApproval(waiting)}\n${how}`);
}

function describe({ state, title, reason, facts = {} }: Activity): string {
  const { target, skill, files, page, steps } = facts;
  const object =
    (target && `${target.role} "${target.name}"`) ??
    skill?.name ??
    files?.[0]?.path ??
    steps?.join(', ') ??
    page?.url;
  const line = state === 'completed' ? `  ✓ ${title}` : `  ✗ ${title} (${state})`;
  return printable([line, object, reason].filter(Boolean).join(': '));
}

function report(
  cli: Cli,
  { terminal_reason: reason, summary, options = [], artifacts, usage, changes = [] }: TurnResult,
): void {
  if (cli.options.json) return;
  const choices = options.map((option, index) => `\n  ${index + 1}. ${printable(option)}`).join('');
  if (/^(completed|needs_input|unconfirmed)$/.test(reason)) cli.print(undefined, prose(summary) + choices);
  else cli.note(prose(summary));
  for (const change of changes) cli.note(`Change: ${printable(describeChange(change))}`);
  for (const { relative_path } of artifacts) cli.note(`Artifact: ${printable(relative_path)}`);
  if (reason === 'needs_input') return;
  const cost = usage.cost.total === null ? '' : `, $${usage.cost.total.toFixed(2)}`;
  const seconds = Math.round(usage.duration.total_ms / 1000);
  cli.note(`[${reason}; steps: ${usage.steps}, tokens: ${usage.llm.total_tokens}, ${seconds} s${cost}]`);
}
