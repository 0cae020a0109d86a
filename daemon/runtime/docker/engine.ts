import { existsSync } from 'node:fs';
import type Docker from 'dockerode';
import { ConiferError, hasCode, messageOf } from '../../contract/errors.ts';
import { type Dialect, dialectOf, type EngineInfo } from './dialect.ts';

const ANSWER_TIMEOUT_MS = 30_000;

export interface Engine {
  readonly docker: Docker;
  readonly socket: string;
  readonly dialect: Dialect;
}

const unavailable = (message: string) => new ConiferError('runtime-unavailable', message);

function findSocket(): string {
  const { DOCKER_HOST: host, XDG_RUNTIME_DIR: run = `/run/user/${process.geteuid?.()}` } = process.env;
  if (host?.startsWith('unix://')) return host.slice('unix://'.length);
  if (host) {
    throw unavailable(
      `DOCKER_HOST is ${host}, but the engine must run on this host, where the Computers' files are. Set docker.socket in the config to its unix socket.`,
    );
  }
  const usual = '/var/run/docker.sock';
  // Rootless Docker comes last, since finding it only serves to say why it can't be used.
  const places = [usual, `${run}/podman/podman.sock`, `${run}/docker.sock`];
  return places.find((path) => existsSync(path)) ?? usual;
}

/** Asks the engine what it is. Throws, with the remedy, if it doesn't answer or can't serve. */
export async function connectEngine(socket = findSocket()): Promise<Engine> {
  // It loads gRPC and SSH clients, which the other runtime shouldn't pay for.
  const { default: Docker } = await import('dockerode');
  // The host and protocol set aside what dockerode would take from DOCKER_HOST.
  const options = { socketPath: socket, host: undefined, protocol: 'http' as const };
  const probe = new Docker({ ...options, timeout: ANSWER_TIMEOUT_MS });
  try {
    const [version, info] = await Promise.all([probe.version(), probe.info() as Promise<EngineInfo>]);
    return { docker: new Docker(options), socket, dialect: dialectOf(version, info, socket) };
  } catch (error) {
    const explained = explain(error, socket);
    if (explained instanceof ConiferError) throw explained;
    throw unavailable(
      `${socket} does not answer as a container engine (${messageOf(error)}). Check docker.socket in the config.`,
    );
  }
}

/** Turns a failure to reach the engine into a message with its remedy. Other errors stay as they are. */
export function explain(error: unknown, socket: string): unknown {
  const start = '"sudo systemctl start docker", or for Podman "systemctl --user start podman.socket"';
  if (hasCode(error, 'ENOENT')) {
    return unavailable(
      `There is no container engine at ${socket}. Install Docker Engine or Podman and run ${start}; or set docker.socket in the config; or use --runtime bubblewrap.`,
    );
  }
  if (hasCode(error, 'EACCES')) {
    return unavailable(
      `This user may not open ${socket}. Run "sudo usermod -aG docker $USER" and log in again, or use rootless Podman.`,
    );
  }
  if (hasCode(error, 'ECONNREFUSED', 'ECONNRESET', 'EPIPE')) {
    return unavailable(`The container engine at ${socket} has stopped answering. Run ${start}.`);
  }
  return error;
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof Error && 'statusCode' in error && statuses.includes(Number(error.statusCode));
}
