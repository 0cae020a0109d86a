import { randomUUID } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type Docker from 'dockerode';
import type { Exit, Program, ProgramSpec } from '../runtime.ts';
import { demultiplex, ended } from './container.ts';
import { envList } from './container-spec.ts';
import type { Engine } from './engine.ts';

/** The executable itself: its launcher script costs time and adds flags of its own. */
const CHROMIUM = '/usr/lib/chromium/chromium';

// Engines can't kill an exec. So the program gets a session of its own, whose id is noted in the file $0.
const supervised = (redirections: string) => `
  exec 9>&2 2>/dev/null
  env --default-signal setsid "$@" ${redirections} 2>&9 9>&- &
  echo $! >"$0"; wait $!; status=$?
  while pkill -KILL --session $!; do sleep 0.01; done
  rm "$0"; exit $status`;

/** A program of the desktop: an exec in its container. */
export class DesktopProgram implements Program {
  readonly output;
  readonly exited: Promise<Exit>;

  private constructor(
    private readonly engine: Engine,
    private readonly desktop: Docker.Container,
    private readonly exec: Docker.Exec,
    readonly input: Duplex,
    private readonly note: string,
  ) {
    const { output, stderr, done } = demultiplex(engine, input);
    this.output = output;
    this.exited = done.then(async () => ({ code: await this.exitCode(), stderr: stderr() }));
  }

  static async start(engine: Engine, desktop: Docker.Container, spec: ProgramSpec): Promise<DesktopProgram> {
    const [name, ...args] = spec.argv;
    const note = `/tmp/.program-${randomUUID()}`;
    const script = supervised(spec.debuggingPipe ? '3<&0 4>&1 </dev/null >/dev/null' : '<&0');
    const argv = ['bash', '-pc', script, note, name === 'chromium' ? CHROMIUM : name, ...args];
    const { exec, stream } = await execute(engine, desktop, argv, spec.env);
    return new DesktopProgram(engine, desktop, exec, stream, note);
  }

  /** The host's id of its first process. */
  async roots(): Promise<number[]> {
    const { Pid, Running } = await this.exec.inspect();
    return Running && Pid ? [Pid] : [];
  }

  async kill(): Promise<void> {
    const over = this.exited.then(() => true);
    this.output.resume();
    // One that is only starting has written no note yet.
    while (!this.input.destroyed) {
      try {
        const { stream } = await execute(this.engine, this.desktop, [
          'pkill',
          '-KILL',
          '--pidfile',
          this.note,
        ]);
        await ended(stream.resume());
      } catch {
        // Its container or the engine is gone, so the attachment is about to end too.
      }
      await Promise.race([over, delay(500)]);
    }
    await over;
  }

  private async exitCode(): Promise<number | null> {
    try {
      // The engine may end the stream a moment before it has noted the status.
      for (let attempt = 0; attempt < 100; attempt++) {
        const { Running, ExitCode } = await this.exec.inspect();
        if (!Running) return ExitCode;
        await delay(20);
      }
    } catch {
      // The exec went with its container.
    }
    return null;
  }
}

async function execute(
  { dialect }: Engine,
  desktop: Docker.Container,
  argv: string[],
  env?: ProgramSpec['env'],
) {
  const exec = await desktop.exec({
    Cmd: argv,
    Env: envList(env),
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    DetachKeys: dialect.detachKeys,
  });
  const options = { hijack: true, stdin: true, _body: { Detach: false, Tty: false } };
  const stream = await exec.start(options);
  // It breaks when the program or the engine ends, which `exited` reports.
  stream.on('error', () => {});
  return { exec, stream };
}
