import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ConiferError } from '../../contract/errors.ts';
import { packageFile } from '../package-files.ts';
import { type Engine, hasStatus } from './engine.ts';

export interface BuildOptions {
  base?: string;
  /** Sets the engine's cache aside, which is how the image gets a newer Chromium. */
  fresh?: boolean;
  onProgress(text: string): void;
}

/** Conifer's image is tagged for its recipe, so that a release with a new one builds it anew. */
export function ownImage(): string {
  const recipe = readFileSync(packageFile('images/Dockerfile'));
  return `conifer:${createHash('sha256').update(recipe).digest('hex').slice(0, 12)}`;
}

export async function hasImage({ docker }: Engine, name: string): Promise<boolean> {
  try {
    await docker.getImage(name).inspect();
    return true;
  } catch (error) {
    if (hasStatus(error, 404)) return false;
    throw error;
  }
}

export function missingImage(name: string): ConiferError {
  return new ConiferError(
    'runtime-unavailable',
    `The engine has no image ${name}, which docker.image in the config names. Build it FROM conifer:latest, or pull it.`,
  );
}

/** Builds Conifer's image and gives its name. It is also tagged `conifer:latest`, for others to build on. */
export async function buildImage(
  { docker }: Engine,
  { base, fresh, onProgress }: BuildOptions,
): Promise<string> {
  const name = ownImage();
  const progress = await docker.buildImage(
    { context: packageFile('images'), src: ['Dockerfile'] },
    // The host's network has whatever route or proxy leads to the package mirror.
    {
      t: name,
      buildargs: base ? { BASE: base } : {},
      networkmode: 'host',
      nocache: Boolean(fresh),
      forcerm: true,
    },
  );
  for await (const line of createInterface({ input: progress })) {
    const event: { stream?: string; status?: string; progress?: string; error?: string } = JSON.parse(
      line || '{}',
    );
    if (event.error) {
      throw new ConiferError(
        'runtime-unavailable',
        `The image did not build: ${event.error.trim()}\nIf this host reaches no image registry, make a base with scripts/base-image and run "conifer image build --base NAME".`,
      );
    }
    if (event.stream) onProgress(event.stream);
    else if (event.status && !event.progress) onProgress(`${event.status}\n`);
  }
  await docker.getImage(name).tag({ repo: 'conifer', tag: 'latest' });
  return name;
}
