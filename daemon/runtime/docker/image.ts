import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ConiferError } from '../../contract/errors.ts';
import { packageFile } from '../package-files.ts';
import { type Engine, hasStatus } from './engine.ts';

const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'];

export interface Image {
  name: string;
  labels: Record<string, string>;
}

/** A line of the engine's answer to a build. Docker's API 1.48 deprecated `error` and `progress`. */
interface BuildEvent {
  stream?: string;
  status?: string;
  progressDetail?: { current?: number };
  errorDetail?: { message?: string };
  error?: string;
}

export interface BuildOptions {
  base?: string;
  /** Pulls the base again and sets the engine's cache aside, which is how the image gets a newer Chromium. */
  fresh?: boolean;
  onProgress(text: string): void;
}

const recipe = () => readFileSync(packageFile('images/Dockerfile'), 'utf8');
const defaultBase = () => /^ARG BASE=(.+)$/m.exec(recipe())?.[1] ?? '';

/** Conifer's image is tagged for its recipe, so that a release with a new one builds it anew. */
export function ownImage(): string {
  return `conifer:${createHash('sha256').update(recipe()).digest('hex').slice(0, 12)}`;
}

export async function findImage({ docker }: Engine, name: string): Promise<Image | undefined> {
  try {
    const { Config } = await docker.getImage(name).inspect();
    return { name, labels: Config.Labels ?? {} };
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

export function missingImage(name: string): ConiferError {
  return new ConiferError(
    'runtime-unavailable',
    `The engine has no image ${name}, which docker.image in the config names. Build it FROM conifer:latest, or pull it.`,
  );
}

/** The engine passes these to a build's steps and keeps them out of the image. apt reads only the lower case. */
function proxyArguments(): Record<string, string> {
  const pairs = PROXY_VARIABLES.flatMap((name) => {
    const value = process.env[name] || process.env[name.toUpperCase()];
    return value ? [name, name.toUpperCase()].map((spelling) => [spelling, value]) : [];
  });
  return Object.fromEntries(pairs);
}

/** Builds Conifer's image and gives its name. It is also tagged `conifer:latest`, for others to build on. */
export async function buildImage(engine: Engine, options: BuildOptions): Promise<string> {
  const { base, fresh = false, onProgress } = options;
  const name = ownImage();
  let failure = await build(engine, options, fresh && !base?.startsWith('localhost/'));
  // A base that was made on this host is in no registry, and a host that has its base may reach none.
  if (fresh && failure?.pulling && (await findImage(engine, base ?? defaultBase()))) {
    onProgress(`The base image could not be pulled (${failure.message}). Building on this host's copy.\n`);
    failure = await build(engine, options, false);
  }
  if (failure) {
    throw new ConiferError(
      'runtime-unavailable',
      `The image did not build: ${failure.message}\nIf this host reaches no image registry, make a base with scripts/base-image and run "conifer image build --base NAME".`,
    );
  }
  await engine.docker.getImage(name).tag({ repo: 'conifer', tag: 'latest' });
  return name;
}

/** Resolves with the failure, if there is one, and whether it came before the first command ran. */
async function build({ docker }: Engine, { base, fresh, onProgress }: BuildOptions, pull: boolean) {
  const events = await docker.buildImage(
    { context: packageFile('images'), src: ['Dockerfile'] },
    {
      t: ownImage(),
      buildargs: { ...proxyArguments(), ...(base ? { BASE: base } : {}) },
      // The host's network has whatever route or proxy leads to the package mirror.
      networkmode: 'host',
      nocache: Boolean(fresh),
      ...(pull ? { pull } : {}),
      forcerm: true,
    },
  );
  let pulling = pull;
  for await (const line of createInterface({ input: events })) {
    const { stream, status, progressDetail, errorDetail, error }: BuildEvent = JSON.parse(line || '{}');
    const message = errorDetail?.message ?? error;
    if (message) return { message: message.trim(), pulling };
    if (stream && /^step .*: RUN /i.test(stream)) pulling = false;
    if (stream) onProgress(stream);
    else if (status && progressDetail?.current === undefined) onProgress(`${status}\n`);
  }
  return undefined;
}
