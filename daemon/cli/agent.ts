import type { Command } from 'commander';
import type { Secrets, Turn } from '../contract/agent.ts';
import type { SessionHandle } from '../sdk/index.ts';
import { type Cli, printable, repeated, SESSION_ARGUMENT, secretFrom, table, wholeNumber } from './cli.ts';

interface MessageFlags {
  secret?: string[];
  shellSecret?: string[];
  detach?: boolean;
}

interface RunFlags extends MessageFlags {
  context?: string;
  skill?: string[];
  maxTokens?: number;
  maxSteps?: number;
  maxSeconds?: number;
}

const DETACH = ['--detach', "print the turn's id and return at once"] as const;

export function addCommands(cli: Cli): void {
  const agent = cli.program
    .command('agent')
    .description("give a session's agent a goal, and follow its work");
  const command = (name: string, description: string) =>
    agent
      .command(name)
      .description(description)
      .argument(...SESSION_ARGUMENT);
  const attend = async (reference: string, turn: Turn, { detach }: MessageFlags = {}) => {
    if (detach) return cli.print(turn, turn.turn_id);
    const { attendTurn } = await import('./agent-terminal.ts');
    await attendTurn(cli, reference, turn);
  };

  withSecrets(command('run', 'work towards a goal; type to steer or answer, Ctrl-C to cancel'))
    .argument('<goal...>', 'what to do')
    .option('--context <text>', 'background that helps with the goal')
    .option('--skill <name>', 'follow this skill; may be repeated', repeated)
    .option('--max-tokens <count>', 'stop after this many tokens', wholeNumber)
    .option('--max-steps <count>', 'stop after this many answers of the model', wholeNumber)
    .option('--max-seconds <count>', 'stop after this long', wholeNumber)
    .option(...DETACH)
    .addHelpText(
      'after',
      '\nExit codes: 0 completed, 1 failed, 3 a question is open, 4 a change was refused, kept back or is unknown, 130 canceled.',
    )
    .action(async (reference: string, goal: string[], flags: RunFlags) => {
      const { context, skill: skills, maxTokens: max_tokens, maxSteps: max_steps, maxSeconds } = flags;
      const constraints = { max_tokens, max_steps, max_wall_ms: maxSeconds && maxSeconds * 1000 };
      const request = { goal: goal.join(' '), context, skills, constraints, secrets: secretsOf(flags) };
      await attend(reference, await cli.session(reference).agent.run(request), flags);
    });

  withSecrets(command('answer', "answer the agent's question, and follow the turn that starts"))
    .argument('<answer...>')
    .option(...DETACH)
    .action(async (reference: string, answer: string[], flags: MessageFlags) => {
      const session = cli.session(reference);
      const { turn_id } = await latestTurn(session, reference);
      const turn = await session.agent.answer(turn_id, answer.join(' '), { secrets: secretsOf(flags) });
      await attend(reference, turn, flags);
    });

  withSecrets(command('steer', 'add a message to the running turn'))
    .argument('<text...>')
    .action(async (reference: string, text: string[], flags: MessageFlags) => {
      const session = cli.session(reference);
      const { turn_id } = await latestTurn(session, reference);
      cli.print(await session.agent.steer(turn_id, text.join(' '), { secrets: secretsOf(flags) }), 'Sent.');
    });

  command('attach', 'show the latest turn from its start, and go on as run does').action(
    async (reference: string) => attend(reference, await latestTurn(cli.session(reference), reference)),
  );

  command('cancel', 'end the running turn, or close its question').action(async (reference: string) => {
    const session = cli.session(reference);
    const { turn_id } = await session.agent.cancel((await latestTurn(session, reference)).turn_id);
    const turn = await session.agent.wait(turn_id);
    cli.print(turn, `The turn is ${turn.state}.`);
  });

  command('turns', 'list the turns, oldest first')
    .option('--limit <count>', 'only the latest this many', Number)
    .option('--before <turn>', 'only turns older than this one')
    .action(async (reference: string, page: { limit?: number; before?: string }) => {
      const turns = await cli.session(reference).agent.turns(page);
      const rows = turns.map(({ started_at, state, result }) => [
        started_at,
        state,
        String(result?.usage.llm.total_tokens ?? ''),
        [...printable(result?.summary ?? '')].slice(0, 70).join(''),
      ]);
      cli.print(
        turns,
        rows.length ? table(['STARTED', 'STATE', 'TOKENS', 'SUMMARY'], rows) : noTurns(reference),
      );
    });

  command('reset', 'make the agent forget every turn').action(async (reference: string) => {
    cli.print(await cli.session(reference).agent.reset(), 'The agent has forgotten its turns.');
  });
}

const noTurns = (reference: string) => `No turns yet. Start one: conifer agent run ${reference} "GOAL"`;

async function latestTurn(session: SessionHandle, reference: string): Promise<Turn> {
  const { turn } = await session.agent.task();
  if (turn) return turn;
  throw new Error(noTurns(reference));
}

function withSecrets(command: Command): Command {
  return command
    .option(
      '--secret <NAME[@origin,…]>',
      'a secret, from the environment variable NAME; with origins, only for those; may be repeated',
      repeated,
    )
    .option(
      '--shell-secret <NAME[@origin,…]>',
      "the same, and also in the shell's $SESSION_SECRETS",
      repeated,
    );
}

function secretsOf({ secret = [], shellSecret = [] }: MessageFlags): Secrets {
  const entries = [...secret, ...shellSecret].map((flag) => {
    const [, name, origins] = /^(\w+)(?:@(.+))?$/.exec(flag) ?? [];
    // The flag is not repeated here, as it may hold a value.
    if (!name)
      throw new Error('A secret is not given as a flag. Write: NAME=value conifer agent … --secret NAME');
    return [
      name,
      { value: secretFrom(name), origins: origins?.split(','), shell: shellSecret.includes(flag) },
    ];
  });
  return Object.fromEntries(entries);
}
