import type { Readable, Writable } from 'node:stream';
import type { Logger } from 'pino';
import type { Config } from '../contract/config/index.ts';
import type { NetworkConfig } from '../contract/config/runtime.ts';
import type { Finding } from '../contract/doctor.ts';

export interface RuntimeOptions {
  home: string;
  /** Marks what this home's daemon makes outside the home. */
  installationId: string;
  config: Config;
  log: Logger;
}

/** Makes sandboxes. Nothing above this folder knows which implementation it holds. */
export interface Runtime {
  readonly name: string;
  /** The host ids that sandboxes run as. What they must write has to belong to these. */
  readonly owner: Owner;
  /** What `conifer doctor` reports. */
  check(): Promise<Finding[]>;
  /** Removes what a crashed daemon of this home left, and nothing else. */
  sweep(): Promise<void>;
  /** Resolves once the network and its rules stand. */
  start(spec: MachineSpec, signal: AbortSignal): Promise<Machine>;
}

export interface Owner {
  uid: number;
  gid: number;
}

export interface Mount {
  /** A directory of the host, below the Computer's directory. */
  source: string;
  target: string;
  readOnly?: boolean;
}

export interface Network extends NetworkConfig {
  /** Closes all but `host_ports`, DNS included. */
  hostPortsOnly?: boolean;
}

export interface MachineSpec {
  id: string;
  hostname: string;
  /** The Computer's directory. Every mount's source lies below it; the runtime keeps its own files in `run/machine`. */
  dir: string;
  /** What the desktop's programs see. */
  mounts: Mount[];
  network: Network;
  /** Hears of a fault that the machine goes on to mend by itself. */
  onFault?(fault: Error): void;
}

/** One running Computer: a network, a desktop sandbox, and a sandbox for each shell. */
export interface Machine {
  readonly owner: Owner;
  /** Resolves, with the reason, if the machine breaks beyond repair. `close` doesn't trigger it. */
  readonly lost: Promise<Error>;
  /** Starts a program on the desktop. Its programs share their mounts and System V shared memory. */
  spawn(spec: ProgramSpec): Promise<Program>;
  /** Starts a program on a PTY in a sandbox of its own, which shares only the machine's network. */
  openTerminal(spec: TerminalSpec): Promise<Terminal>;
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** Host ids of all the machine's processes. */
  pids(): Promise<number[]>;
  /** Ends every process and resolves once they are gone. */
  close(): Promise<void>;
}

export interface ProgramSpec {
  /** `chromium` stands for whichever Chromium the runtime has. */
  argv: [string, ...string[]];
  env?: Record<string, string>;
  /** Puts `input` on descriptor 3 and `output` on descriptor 4, as Chromium's debugging pipe wants. */
  debuggingPipe?: boolean;
}

export interface Exit {
  code: number | null;
  stderr: string;
}

export interface Program {
  readonly input: Writable;
  readonly output: Readable;
  /** Resolves once the program and all its children are gone, with the end of what it wrote to stderr. */
  readonly exited: Promise<Exit>;
  /** Kills the program with its children, and waits for `exited`. */
  kill(): Promise<void>;
}

export interface TerminalSpec {
  argv: [string, ...string[]];
  /** Added to the runtime's own `PATH`; nothing comes from the daemon's environment. */
  env: Record<string, string>;
  cwd: string;
  mounts: Mount[];
  cols: number;
  rows: number;
}

export interface Terminal {
  /** The PTY's bytes. Pausing the stream holds the program back. */
  readonly output: Readable;
  /** Resolves once every process of the sandbox is gone. */
  readonly exited: Promise<void>;
  write(data: string | Buffer): void;
  resize(cols: number, rows: number): void;
  kill(): Promise<void>;
}
