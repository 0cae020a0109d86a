// The process behind `conifer doctor` and `conifer image build`. It answers its parent with one message.

import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { pino } from 'pino';
import { checkModel } from './agent/model-check.ts';
import { examineHome } from './computer/home-doctor.ts';
import { Config } from './contract/config/index.ts';
import type { Finding, OfflineAnswer, OfflineJob, OfflineResults } from './contract/doctor.ts';
import { messageOf } from './contract/errors.ts';
import { checkRuns } from './runs/database.ts';
import { connectEngine, explain } from './runtime/docker/engine.ts';
import { buildImage, findImage, missingImage, ownImage } from './runtime/docker/image.ts';
import { createRuntime } from './runtime/index.ts';
import { loadConfig } from './store/config-file.ts';

type Job<Name> = Extract<OfflineJob, { job: Name }>;

async function doctor({
  home,
  config: file,
  runtime: chosen,
  model,
  ...asked
}: Job<'doctor'>): Promise<OfflineResults['doctor']> {
  const findings: Finding[] = [];
  let config = Config.parse({});
  try {
    config = loadConfig(home, file);
  } catch (error) {
    const remedy = 'Correct it. The checks below use the defaults.';
    findings.push({ check: 'config', status: 'fail', detail: messageOf(error), remedy });
  }
  const runtime = await createRuntime({
    home,
    installationId: `doctor-${randomUUID()}`,
    config: { ...config, runtime: chosen ?? config.runtime },
    log: pino({ enabled: false }),
  });
  findings.push(...(await runtime.check()));
  findings.push(
    ...(await asOwnerOf(home, () =>
      examineHome({
        home,
        keyFile: config.vault_key_file,
        checkMore: ({ runs }) => checkRuns(runs),
        ...asked,
      }),
    )),
  );
  if (model) findings.push(await checkModel(config.agent));
  return { runtime: runtime.name, ok: findings.every(({ status }) => status !== 'fail'), findings };
}

/** A file that root made in the service's home, even SQLite's own, would lock the service out. */
async function asOwnerOf<Result>(home: string, work: () => Promise<Result>): Promise<Result> {
  const owner = statSync(home, { throwIfNoEntry: false });
  if (!owner?.uid || process.geteuid?.() !== 0) return work();
  process.setegid?.(owner.gid);
  process.seteuid?.(owner.uid);
  return work().finally(() => process.seteuid?.(0));
}

async function image({
  home,
  config: file,
  base,
  fresh,
  ifMissing,
}: Job<'image'>): Promise<OfflineResults['image']> {
  const { docker } = loadConfig(home, file);
  const engine = await connectEngine(docker.socket);
  const onProgress = (text: string) => process.stderr.write(text);
  try {
    if (ifMissing) {
      const image = docker.image ?? ownImage();
      if (await findImage(engine, image)) return { image, built: false };
      if (docker.image) throw missingImage(image);
    }
    const image = await buildImage(engine, { base: base ?? docker.base_image, fresh, onProgress });
    return { image, built: true };
  } catch (error) {
    throw explain(error, engine.socket);
  }
}

process.once('disconnect', () => process.exit(1));
// As in the daemon: sandboxes must be able to read what is mounted.
process.umask(0o022);
const job: OfflineJob = JSON.parse(process.argv[2] ?? '');
const answer: OfflineAnswer<object> = await (job.job === 'doctor' ? doctor(job) : image(job)).then(
  (result) => ({ result }),
  (error) => ({ error: messageOf(error) }),
);
process.send?.(answer, () => process.exit());
