import { type Duplex, PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import type Docker from 'dockerode';
import { keepTail } from '../output.ts';
import type { Exit } from '../runtime.ts';
import { type Engine, hasStatus } from './engine.ts';

export interface Attached {
  readonly container: Docker.Container;
  readonly stream: Duplex;
}

/** dockerode's own `attach` sends its options as a body, which would reach the program as its first input. */
function attach({ docker, dialect }: Engine, { id }: Docker.Container): Promise<Duplex> {
  const request = {
    method: 'POST',
    path: `/containers/${id}/attach?`,
    options: { stream: true, stdin: true, stdout: true, stderr: true, detachKeys: dialect.detachKeys },
    file: Buffer.alloc(0),
    hijack: true,
    statusCodes: {},
  };
  return new Promise((resolve, reject) =>
    docker.modem.dial(request, (error, stream) => (error ? reject(error) : resolve(stream as Duplex))),
  );
}

/** Starts a container with its input and output attached, or leaves none behind. */
export async function startAttached(
  engine: Engine,
  { name, ...body }: Docker.ContainerCreateOptions,
): Promise<Attached> {
  // Unless told apart, dockerode sends all options twice: in the URL, which engines log, and as the body.
  const container = await engine.docker.createContainer({ _query: { name }, _body: body } as object);
  let stream: Duplex | undefined;
  try {
    stream = await attach(engine, container);
    // It breaks when the container or the engine ends, which `ended` reports.
    stream.on('error', () => {});
    await container.start();
    return { container, stream };
  } catch (error) {
    stream?.destroy();
    await remove(container).catch(() => {});
    throw error;
  }
}

/** Runs a container until its program ends, and removes it. */
export async function runToEnd(engine: Engine, options: Docker.ContainerCreateOptions): Promise<Exit> {
  const { container, stream } = await startAttached(engine, options);
  try {
    const { output, stderr } = demultiplex(engine, stream);
    await text(output);
    const { StatusCode }: { StatusCode: number } = await container.wait();
    return { code: StatusCode, stderr: stderr() };
  } finally {
    stream.destroy();
    await remove(container);
  }
}

/** Kills a container and resolves once it is gone. */
export async function remove(container: Docker.Container): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await container.remove({ force: true, v: true });
    } catch (error) {
      if (hasStatus(error, 404)) return;
      // The engine refuses while it is itself cleaning up after the container.
      if (!hasStatus(error, 409, 500) || attempt === 20) throw error;
      await delay(100);
    }
  }
}

/** Resolves when the engine has sent all of an attachment, or has died. */
export function ended(stream: Duplex): Promise<void> {
  return new Promise((resolve) => {
    if (stream.destroyed) return resolve();
    stream.once('end', () => stream.destroy()).once('close', () => resolve());
  });
}

/** Parts an attachment with no terminal into its output and the end of its stderr. */
export function demultiplex({ docker }: Engine, stream: Duplex) {
  const output = new PassThrough();
  const errors = new PassThrough();
  const stderr = keepTail(errors);
  docker.modem.demuxStream(stream, output, errors);
  // dockerode writes on, whether or not anyone reads.
  stream.on('data', () => output.writableNeedDrain && stream.pause());
  output.on('drain', () => stream.resume());
  const done = ended(stream).then(() => void output.end());
  return { output, stderr, done };
}
