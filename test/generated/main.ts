import { resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import pLimit from 'p-limit';
import { falseClaims, judgeSeed, judgeTraits, missedRows, openStage } from './index.ts';
import { tally } from './report.ts';
import { shrink } from './shrink.ts';
import { traitsOf, unusual } from './traits.ts';

function seedsOf(text) {
  if (!/^\d+(-\d+)?(,\d+(-\d+)?)*$/.test(text))
    throw new InvalidArgumentError('Write them as 1-250 or 3,7,20-29.');
  return text.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

function countOf(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It is a whole number from 1.');
  return Number(text);
}

const options = new Command('scripts/generated')
  .description(
    'Teaches generated applications, runs awkward rows, and holds each claim against their ledgers.',
  )
  .option('--seeds <list>', 'such as 1-250 or 3,7; each has eight runs', seedsOf, seedsOf('1-10'))
  .option('--traits <json>', 'one application with these traits, from test/generated/traits.ts', (text) =>
    JSON.parse(text),
  )
  .option('--jobs <count>', 'applications at once', countOf, 2)
  .option('--verbose', "also print each draft, and every run's result")
  .option('--shrink', 'find the plainest traits that still fail')
  .option('--list', "only print the seeds' traits")
  .option('--bin <path>', "another build's dist/cli.cjs", (path) => resolve(path))
  .parse()
  .opts();

const traitsLine = (traits) => `--traits '${JSON.stringify(unusual(traits))}'`;

function print(trial) {
  const lines = [...falseClaims(trial), ...missedRows(trial)];
  if (!lines.length && !options.verbose) return;
  console.log(`\n${trial.seed === undefined ? '' : `seed ${trial.seed}: `}${traitsLine(trial.traits)}`);
  if (options.verbose) {
    console.log([trial.draft?.steps_yaml, ...(trial.draft?.warnings ?? [])].join('\nWarning: '));
    for (const { row, result } of trial.verdicts) console.log(`  ${row.kind}: ${JSON.stringify(result)}`);
  }
  for (const line of lines) console.log(line);
}

if (options.list) {
  for (const seed of options.seeds) console.log(`seed ${seed}: ${traitsLine(traitsOf(seed))}`);
  process.exit();
}

const began = Date.now();
const seeds = options.traits ? [undefined] : options.seeds;
const sites = Math.max(options.jobs, Math.min(seeds.length * (options.shrink ? 30 : 1), 250));
const stage = await openStage({ bin: options.bin, sites });
const trials = [];
let interrupted = false;

async function finish(status) {
  console.log(`\n${tally(trials)}\nIt took ${Math.round((Date.now() - began) / 1000)} s.`);
  await stage.close();
  process.exit(status);
}
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => {
    if (!interrupted) void finish(2);
    interrupted = true;
  });

let broken = false;
async function tryOne(seed) {
  if (interrupted) return;
  try {
    const trial = await (seed === undefined ? judgeTraits(stage, options.traits) : judgeSeed(stage, seed));
    if (interrupted) return;
    trials.push(trial);
    print(trial);
    if (!options.shrink || !(falseClaims(trial).length || missedRows(trial).length)) return;
    const smallest = await shrink(stage, trial);
    console.log(`\n${seed === undefined ? 'It' : `Seed ${seed}`} shrinks to:`);
    print({ ...smallest, seed });
  } catch (error) {
    broken = true;
    if (!interrupted)
      console.log(`\n${seed === undefined ? 'It' : `Seed ${seed}`} could not be judged:`, error);
  }
}
const limit = pLimit(options.jobs);
await Promise.all(seeds.map((seed) => limit(tryOne, seed)));
if (!interrupted) await finish(trials.some((trial) => falseClaims(trial).length) ? 1 : broken ? 2 : 0);
