import { writeFileSync } from 'node:fs';
import { cpus, release, totalmem } from 'node:os';
import { Command, Option } from 'commander';
import { Bench } from './bench.ts';
import { chart, table } from './report.ts';

/** Each is a file here whose default export takes the Bench. */
const groups = [
  'sessions',
  'shell',
  'cdp',
  'page',
  'jobs',
  'live',
  'replay',
  'batch',
  'large-batch',
  'sizes',
  'files',
  'growth',
];

const program = new Command('scripts/bench')
  .description('Measures Conifer beside its baselines, interleaved in one run.')
  .argument('[groups...]', `any of: ${groups.join(', ')}`, groups)
  .addOption(new Option('--runtime <name>').choices(['bubblewrap', 'docker']).default('bubblewrap'))
  .option('--json', 'print JSON in place of the table')
  .option('--chart <file>', 'also write an SVG chart')
  .option('--quick', 'a third of the rounds')
  .parse();
const flags = program.opts();
const chosen: string[] = program.processedArgs[0];
const unknown = chosen.find((group) => !groups.includes(group));
if (unknown) program.error(`There is no group "${unknown}". Choose from: ${groups.join(', ')}`);

// The fixtures read this as they load.
process.env.CONIFER_TEST_RUNTIME = flags.runtime;
const bench = new Bench(flags.quick ? 1 / 3 : 1);
for (const group of chosen) {
  process.stderr.write(`${group}\n`);
  try {
    await (await import(`./${group}.ts`)).default(bench);
  } catch (error) {
    console.error(`${group} failed:`, error);
    process.exitCode = 1;
  }
}

const host = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Linux ${release()}, Node.js ${process.version}`;
const report = { runtime: flags.runtime, host, rows: bench.rows };
if (flags.chart) writeFileSync(flags.chart, chart(bench.rows));
const text = flags.json
  ? JSON.stringify(report, null, 2)
  : `${flags.runtime} on ${host}\n\n${table(bench.rows)}`;
process.stdout.write(`${text}\n`, () => process.exit());
