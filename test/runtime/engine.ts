import { connectEngine } from '../../daemon/runtime/docker/engine.ts';
import { RUNTIME } from '../support/daemon.ts';

/** The engine's own client, where the Docker runtime is under test. */
export const engine = RUNTIME === 'docker' ? await connectEngine() : undefined;

export function containersOf(computerId) {
  return engine.docker.listContainers({ all: true, filters: { label: [`conifer.computer=${computerId}`] } });
}
