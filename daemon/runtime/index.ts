import { BubblewrapRuntime } from './bubblewrap/runtime.ts';
import { DockerRuntime } from './docker/runtime.ts';
import type { Runtime, RuntimeOptions } from './runtime.ts';

/** The runtime that the config names. */
export async function createRuntime(options: RuntimeOptions): Promise<Runtime> {
  return options.config.runtime === 'docker' ? new DockerRuntime(options) : new BubblewrapRuntime(options);
}
