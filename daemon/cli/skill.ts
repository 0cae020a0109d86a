import { readFileSync, writeFileSync } from 'node:fs';
import { Argument, type Command, InvalidArgumentError } from 'commander';
import type { Skill, SkillEdit } from '../contract/skills.ts';
import type { Pointing } from '../contract/teaching.ts';
import { addBatchStart } from './batch.ts';
import {
  type Cli,
  COMPUTER_ARGUMENT,
  computerCommands,
  printable,
  repeated,
  SESSION_ARGUMENT,
  splitSession,
  table,
  wholeNumber,
} from './cli.ts';
import { inWords, lines, outcomeOf } from './skill-words.ts';
import { SECRET_OPTION, secretsOf, valuesOf } from './values.ts';

const NAME = ['<name>', "the skill's name"] as const;
const EXAMPLE = ['[values...]', "the example's values as NAME=VALUE; each becomes a parameter"] as const;

interface RunFlags {
  secret?: string[];
  trial?: boolean | number;
  fromStep?: number;
  fromItem?: number;
  dryRun?: boolean;
  timeout?: number;
  repair: boolean;
  screenshot?: string;
}

interface EditFlags {
  steps?: string;
  edits?: SkillEdit[];
  drop?: string[];
  optional?: string[];
  commit?: string[];
}

function stepNumbers(text: string, earlier: string[] = []): string[] {
  if (/^[1-9]\d*(\.(else\.)?[1-9]\d*)*$/.test(text)) return [...earlier, text];
  throw new InvalidArgumentError('Give a number as "skill show" prints it, such as 3 or 3.1.');
}

function editList(json: string, earlier: SkillEdit[] = []): SkillEdit[] {
  try {
    return earlier.concat(JSON.parse(json));
  } catch {
    throw new InvalidArgumentError('Give JSON, such as [{"op": "drop_step", "step": 2}].');
  }
}

export function addCommands(cli: Cli): void {
  const skill = cli.program
    .command('skill')
    .description('teach a workflow once, review it, and run it without a model');
  addRun(cli, skill);
  addBatchStart(cli, skill);
  addSources(cli, skill);
  addReview(cli, skill);
}

function addRun(cli: Cli, skill: Command): void {
  skill
    .command('run')
    .description('replay a skill in a session')
    .argument(...SESSION_ARGUMENT)
    .argument(...NAME)
    .argument('[params...]', 'NAME=VALUE')
    .option(...SECRET_OPTION, repeated)
    .option('--trial [version]', 'try a version that is not active; by default the newest', wholeNumber)
    .option('--from-step <number>', 'begin at this step, on the page as it is', wholeNumber)
    .option('--from-item <number>', 'where that step loops, begin at this item', wholeNumber)
    .option('--dry-run', 'go as far as the save, check its request, and refuse it')
    .option('--timeout <seconds>', 'how long each step may wait', wholeNumber)
    .option('--no-repair', "after a stop, don't let the agent go on")
    .option('--screenshot <file>', 'after a stop, save the picture of the page here')
    .addHelpText('after', '\nExit codes: 0 completed, 1 stopped or refused.')
    .action(async (reference: string, name: string, pairs: string[], flags: RunFlags) => {
      const run = await cli.session(reference).skills.run(name, valuesOf(pairs), {
        secrets: secretsOf(flags.secret),
        trial: flags.trial !== undefined,
        version: typeof flags.trial === 'number' ? flags.trial : undefined,
        from_step: flags.fromStep,
        from_item: flags.fromItem,
        dry_run: flags.dryRun,
        timeout_ms: flags.timeout && flags.timeout * 1000,
        repair: flags.repair && undefined,
      });
      const outputs = Object.entries(run.outputs).map(([output, value]) => `${output}=${printable(value)}`);
      cli.print(run, outputs.join('\n'));
      if (flags.screenshot && run.stopped?.screenshot)
        writeFileSync(flags.screenshot, run.stopped.screenshot, 'base64');
      if (!cli.options.json) cli.note(outcomeOf(run, reference));
      if (run.stopped && run.stopped.reason !== 'dry_run') process.exitCode = 1;
    });
}

function addSources(cli: Cli, skill: Command): void {
  const command = (name: string, description: string) => skill.command(name).description(description);
  const onProgress = (text: string) => cli.note(text);
  const drafted = (reference: string, draft: Skill) => printDraft(cli, splitSession(reference)[0], draft);

  command('teach', 'make a draft from what a person did while they had control')
    .argument(...SESSION_ARGUMENT)
    .argument('<goal>', 'what they did, in a sentence')
    .argument(...EXAMPLE)
    .option('--name <name>', 'by default, made from the goal')
    .option('--handoff <id>', 'by default, the latest')
    .option('--optional <name>', 'a value that a run may leave blank', repeated)
    .option('--merge', 'take it as a second example of the skill --name')
    .option('--mend', "take it as the step at which the session's last run stopped")
    .action(
      async (
        reference: string,
        goal: string,
        pairs: string[],
        { handoff, ...flags }: { name?: string; handoff?: string; merge?: boolean; mend?: boolean },
      ) => {
        const request = { goal, params: valuesOf(pairs), ...flags, handoff_id: handoff };
        drafted(reference, await cli.session(reference).skills.teach(request, { onProgress }));
      },
    );

  command('point', 'while a person has control: say what the thing at a point of the window is')
    .argument(...SESSION_ARGUMENT)
    .addArgument(
      new Argument('<as>', 'a value or table to return, rows to work on, or a sign of success').choices([
        'value',
        'table',
        'rows',
        'sign',
        'end-rows',
        'undo',
      ]),
    )
    .argument('[x]', "in the window's pixels", wholeNumber)
    .argument('[y]', undefined, wholeNumber)
    .option('--name <name>', "the output's")
    .option('--where <condition>', 'COLUMN:TEST:VALUE, such as Title:has_word:urgent', repeated)
    .option('--take <which>', 'one row: only, first, highest or lowest')
    .option('--by <column>', 'the column that is highest or lowest')
    .option('--no-record', 'only describe it')
    .action(
      async (
        reference: string,
        as: string,
        x: number | undefined,
        y: number | undefined,
        { where = [], ...flags }: { where?: string[] },
      ) => {
        const { handoffs } = cli.session(reference);
        if (as === 'end-rows' || as === 'undo') {
          const teaching = await (as === 'undo' ? handoffs.undo() : handoffs.endRows());
          return cli.print(teaching, lines(teaching.steps));
        }
        if (y === undefined) throw new Error(`Say where it is: conifer skill point ${reference} ${as} X Y`);
        const conditions = where.map((each) => {
          const [column, test, ...value] = each.split(':');
          return { column: column || undefined, test, value: value.join(':') };
        });
        const pointed = await handoffs.point({ as, x, y, where: conditions, ...flags } as Pointing);
        const { text, list, problem } = pointed;
        if (problem) process.exitCode = 1;
        const columns = list?.columns.map(({ name, sample }) => `  ${name}: ${sample}`) ?? [];
        cli.print(
          pointed,
          lines([text, list && `${list.matches} of ${list.rows} rows on this page`, ...columns, problem]),
        );
      },
    );

  command('mend', 'after a stop at a button that has changed: look for the one that sends the same request')
    .argument(...SESSION_ARGUMENT)
    .action(async (reference: string) =>
      drafted(reference, await cli.session(reference).skills.proposeMend()),
    );

  command('learn', "make a draft from the agent's last turn")
    .argument(...SESSION_ARGUMENT)
    .argument(...EXAMPLE)
    .option('--name <name>', "by default, made from the turn's goal")
    .action(async (reference: string, pairs: string[], { name }: { name?: string }) => {
      drafted(
        reference,
        await cli.session(reference).skills.learn({ name, params: valuesOf(pairs) }, { onProgress }),
      );
    });

  command('record', "start to record a session's page-tool and MCP calls")
    .argument(...SESSION_ARGUMENT)
    .action(async (reference: string) => {
      const recording = await cli.session(reference).skills.startRecording();
      cli.print(
        recording,
        `Recording. When the work is done: conifer skill finish ${reference} NAME [KEY=VALUE…]`,
      );
    });

  command('finish', 'make a draft of the recording')
    .argument(...SESSION_ARGUMENT)
    .argument(...NAME)
    .argument(...EXAMPLE)
    .option('--description <text>', 'what it does and when to use it')
    .option('--merge', 'take it as a second example of that skill')
    .action(
      async (
        reference: string,
        name: string,
        pairs: string[],
        flags: { description?: string; merge?: boolean },
      ) => {
        drafted(
          reference,
          await cli.session(reference).skills.finishRecording({ name, ...flags, params: valuesOf(pairs) }),
        );
      },
    );

  command('refine', 'have the model rewrite a version as a new draft')
    .argument(...SESSION_ARGUMENT)
    .argument(...NAME)
    .argument('<version>', undefined, wholeNumber)
    .argument('<guidance...>', 'what to change')
    .action(async (reference: string, name: string, version: number, words: string[]) => {
      drafted(
        reference,
        await cli
          .session(reference)
          .skills.refine({ name, version, guidance: words.join(' ') }, { onProgress }),
      );
    });

  command('import', 'add a folder with a SKILL.md as a draft')
    .argument(...COMPUTER_ARGUMENT)
    .argument('<folder>')
    .action(async (computer: string, folder: string) => {
      const { readSkillFolder } = await import('./skill-folder.ts');
      printDraft(
        cli,
        computer,
        await cli
          .client()
          .computer(computer)
          .skills.import(await readSkillFolder(folder)),
      );
    });
}

function addReview(cli: Cli, skill: Command): void {
  const skillsOf = (computer: string) => cli.client().computer(computer).skills;
  const command = computerCommands(skill);
  const ofSkill = (name: string, description: string) => command(name, description).argument(...NAME);

  command('list', 'list every version of every skill')
    .alias('ls')
    .action(async (computer: string) => {
      const versions = await skillsOf(computer).versions();
      const rows = versions
        .toSorted((a, b) => a.name.localeCompare(b.name))
        .map(({ name, version, status, description }) => [
          name,
          `${version}`,
          status === 'pending' ? 'draft' : status,
          description.slice(0, 70),
        ]);
      cli.print(
        versions,
        rows.length
          ? table(['NAME', 'VERSION', 'STATUS', 'DESCRIPTION'], rows)
          : 'No skills yet. See: conifer skill --help',
      );
    });

  ofSkill('show', "show a version's parameters and steps")
    .argument('[version]', 'by default the active one, or else the newest', wholeNumber)
    .action(async (computer: string, name: string, version?: number) => {
      const found = await skillsOf(computer).get(name, version);
      cli.print(found, inWords(found));
    });

  ofSkill('diff', 'compare two versions; by default the active one with the newest')
    .argument('[from]', undefined, wholeNumber)
    .argument('[to]', undefined, wholeNumber)
    .action(async (computer: string, name: string, from?: number, to?: number) => {
      const result = await skillsOf(computer).diff(name, { from, to });
      cli.print(result, lines(result.diff.trimEnd().split('\n')));
    });

  ofSkill('edit', 'make a new draft from a version, with changes')
    .argument('<version>', undefined, wholeNumber)
    .option('--steps <file>', 'a steps.yaml in place of its own')
    .option('--edits <json>', 'a list of edits, as the API takes them', editList)
    .option('--drop <step>', 'leave this step out; may be repeated', stepNumbers)
    .option('--optional <step>', 'make this step optional; may be repeated', stepNumbers)
    .option('--commit <step>', "mark this step as changing the site's data; may be repeated", stepNumbers)
    .action(async (computer: string, name: string, version: number, flags: EditFlags) => {
      const { edits = [], drop = [], optional = [], commit = [] } = flags;
      for (const step of drop) edits.push({ op: 'drop_step', step });
      for (const step of optional) edits.push({ op: 'optional_step', step, on: true });
      for (const step of commit) edits.push({ op: 'commit', step, on: true });
      if (!flags.steps && !edits.length)
        throw new Error('Say what to change. See: conifer skill edit --help');
      const steps_yaml = flags.steps && readFileSync(flags.steps, 'utf8');
      printDraft(cli, computer, await skillsOf(computer).edit(name, version, { steps_yaml, edits }));
    });

  ofSkill('activate', 'make a version the one that runs and that agents see')
    .argument('<version>', undefined, wholeNumber)
    .action(async (computer: string, name: string, version: number) => {
      await skillsOf(computer).activate(name, version);
      cli.print({ name, active: version }, `Version ${version} of ${name} is active.`);
    });

  ofSkill('deactivate', 'withdraw a skill; its versions stay').action(
    async (computer: string, name: string) => {
      await skillsOf(computer).deactivate(name);
      cli.print({ name, active: null }, `No version of ${name} is active.`);
    },
  );

  ofSkill('delete', 'delete a version')
    .alias('rm')
    .argument('<version>', undefined, wholeNumber)
    .action(async (computer: string, name: string, version: number) => {
      await skillsOf(computer).delete(name, version);
      cli.print({ name, deleted: version }, `Deleted version ${version} of ${name}.`);
    });

  ofSkill('export', 'write a version to a new folder')
    .argument('[version]', 'by default the active one, or else the newest', wholeNumber)
    .option('-o, --output <folder>', "by default, the skill's name")
    .action(async (computer: string, name: string, given: number | undefined, { output = name }) => {
      const { writeSkillFolder } = await import('./skill-folder.ts');
      const { version } = await skillsOf(computer).get(name, given);
      await writeSkillFolder(output, await skillsOf(computer).export(name, version));
      cli.print({ name, version, folder: output }, `Wrote version ${version} of ${name} to ${output}.`);
    });
}

function printDraft(cli: Cli, computer: string, draft: Skill): void {
  cli.print(
    draft,
    `${inWords(draft)}\n\nIf it is right: conifer skill activate ${computer} ${draft.name} ${draft.version}`,
  );
}
