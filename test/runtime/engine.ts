import { text } from 'node:stream/consumers';
import { startAttached } from '../../daemon/runtime/docker/container.ts';
import { connectEngine } from '../../daemon/runtime/docker/engine.ts';
import { RUNTIME } from '../support/daemon.ts';

/** The engine's own client, where the Docker runtime is under test. */
export const engine = RUNTIME === 'docker' ? await connectEngine() : undefined;

export function containersOf(computerId) {
  return engine.docker.listContainers({ all: true, filters: { label: [`conifer.computer=${computerId}`] } });
}

/** Runs a command with power over the network of a machine that has no shell open, and gives its output. */
export async function administer(machine, argv) {
  const [{ Id, Image }] = await containersOf(machine.id);
  const { container, stream } = await startAttached(engine, {
    Image,
    Entrypoint: argv,
    User: '0',
    Tty: true,
    HostConfig: {
      NetworkMode: `container:${Id}`,
      UsernsMode: engine.dialect.usernsMode(Id),
      CapAdd: ['NET_ADMIN'],
    },
  });
  return text(stream).finally(() => container.remove({ force: true }));
}
