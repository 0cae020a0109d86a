import { Argument, Command } from 'commander';
import { chooseModel } from '../../daemon/agent/model-settings.ts';
import { table, wholeNumber } from '../../daemon/cli/cli.ts';
import { likelyHome } from '../../daemon/contract/home.ts';
import { loadConfig } from '../../daemon/store/config-file.ts';
import { startDaemon } from '../support/daemon.ts';
import { startSite } from '../support/site.ts';
import { attempt } from './attempt.ts';
import { tasks } from './tasks.ts';

new Command('scripts/eval')
  .description('Run checked tasks against the configured model. This spends tokens.')
  .addArgument(new Argument('[tasks...]', 'by default, all').choices(tasks.map(({ name }) => name)))
  .option(
    '--home <dir>',
    'take the model from the config of this home (default: $CONIFER_HOME or ~/.conifer)',
  )
  .option('--runs <count>', 'attempts at each task', wholeNumber, 1)
  .option('--json', 'print the report as JSON')
  .action(evaluate)
  .parseAsync()
  .catch((error) => {
    console.error(`eval: ${error.message}`);
    process.exitCode = 2;
  });

async function evaluate(names, { home, runs, json }) {
  const { agent } = loadConfig(home ?? likelyHome());
  const settings = chooseModel(agent, process.env);
  if (typeof settings === 'string') throw new Error(settings);
  const { provider, name, baseURL, apiKey } = settings;

  const site = await startSite();
  site.server.unref();
  const daemon = await startDaemon({
    config: {
      agent: { ...agent, provider, model: name, base_url: baseURL, api_key: apiKey, frames: false },
      network: { host_ports: [site.port] },
    },
  });
  // Its config holds the key, so its home must go however this ends.
  const interrupt = new Promise((_, reject) =>
    process.once('SIGINT', () => reject(new Error('Interrupted.'))),
  );
  const results = [];
  const work = async () => {
    const computer = await daemon.conifer.computers.create({ persistent: false });
    for (const task of tasks.filter((each) => !names.length || names.includes(each.name))) {
      for (let run = 0; run < runs; run++) {
        const result = await attempt(task, computer, site);
        console.error(
          `${task.name}: ${result.success ? 'passed' : `failed (${JSON.stringify(result.summary)})`}`,
        );
        results.push(result);
      }
    }
  };
  await Promise.race([work(), interrupt]).finally(() => daemon.close());
  site.close();

  const model = `${provider}/${name}`;
  const passed = results.filter(({ success }) => success).length;
  process.exitCode = passed === results.length ? 0 : 1;
  if (json) return console.log(JSON.stringify({ model, passed, results }));
  const columns = ['steps', 'tokens', 'cached_tokens', 'seconds'];
  const rows = results.map((result) => [
    result.task,
    result.success ? 'yes' : 'no',
    ...columns.map((key) => `${result[key]}`),
  ]);
  const totals = columns.map((key) => `${results.reduce((sum, result) => sum + result[key], 0)}`);
  const head = ['TASK', 'SUCCESS', 'STEPS', 'TOKENS', 'CACHED', 'SECONDS'];
  console.log(`${model}\n${table(head, [...rows, ['all', `${passed}/${results.length}`, ...totals]])}`);
}
