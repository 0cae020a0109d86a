import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import type { OfflineAnswer, OfflineJob, OfflineResults } from '../contract/doctor.ts';
import { defaultHome, likelyHome, SERVICE_CONFIG, SERVICE_HOME } from '../contract/home.ts';
import type { Cli } from './cli.ts';

export const CONFIG_OPTION = [
  '--config <file>',
  'the config (default: conifer.yaml in the home, if it is there)',
] as const;

const SERVICE_ENVIRONMENT = '/etc/conifer/environment';

/** Runs a job that needs no daemon, in a process of its own. Its progress goes to stderr. */
export async function runOffline<Name extends OfflineJob['job']>(
  cli: Cli,
  name: Name,
  options: Omit<Extract<OfflineJob, { job: Name }>, 'job' | 'home'>,
): Promise<OfflineResults[Name]> {
  const { fork } = await import('node:child_process');
  const job = {
    ...options,
    config: options.config ?? serviceConfig(cli),
    job: name,
    home: resolve(cli.options.home ?? defaultHome()),
  };
  // The service's model keys are in a file of its own.
  const needsKeys = 'model' in job && job.config === SERVICE_CONFIG && existsSync(SERVICE_ENVIRONMENT);
  const env = { ...process.env, ...(needsKeys && parseEnv(readFileSync(SERVICE_ENVIRONMENT, 'utf8'))) };
  const child = fork(join(__dirname, 'offline.js'), [JSON.stringify(job)], { env });
  return new Promise((done, fail) => {
    child.once('message', (answer: OfflineAnswer<OfflineResults[Name]>) =>
      'error' in answer ? fail(new Error(answer.error)) : done(answer.result),
    );
    child.once('error', fail);
    child.once('close', () =>
      fail(new Error('The installation is broken, as shown above. Install Conifer again.')),
    );
  });
}

/** `sudo conifer doctor` is about the daemon that `sudo conifer …` reaches. */
function serviceConfig({ options }: Cli): string | undefined {
  const meant = process.getuid?.() === 0 && resolve(options.home ?? likelyHome()) === SERVICE_HOME;
  return meant && existsSync(SERVICE_CONFIG) ? SERVICE_CONFIG : undefined;
}
