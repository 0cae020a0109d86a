import { once } from 'node:events';
import type { Finding } from '../../contract/doctor.ts';
import { messageOf } from '../../contract/errors.ts';
import { sandboxOwner } from '../account.ts';
import { describeAllowances } from '../allowance.ts';
import { startFailure } from '../failures.ts';
import type { Machine, MachineSpec, Runtime, RuntimeOptions } from '../runtime.ts';
import { tryMachine } from '../trial.ts';
import { chooseProfile, type DesktopProfile, describeProfile } from './apparmor.ts';
import { remove } from './container.ts';
import { COMPUTER_LABEL, ContainerSpec, INSTALLATION_LABEL } from './container-spec.ts';
import { connectEngine, type Engine, explain } from './engine.ts';
import { buildImage, findImage, type Image, missingImage, ownImage } from './image.ts';
import { DockerMachine } from './machine.ts';

/** Sandboxes as containers, on any engine that serves Docker's API on this host. */
export class DockerRuntime implements Runtime {
  readonly name = 'docker';
  readonly owner = sandboxOwner();
  private readonly image: string;
  private engine?: Engine;
  private profile?: DesktopProfile;
  private building?: Promise<unknown>;

  constructor(private readonly options: RuntimeOptions) {
    this.image = options.config.docker.image ?? ownImage();
  }

  async check(): Promise<Finding[]> {
    const { config } = this.options;
    let engine: Engine;
    try {
      engine = await this.connect();
    } catch (error) {
      return [{ check: 'engine', status: 'fail', ...problemAndRemedy(error) }];
    }
    const { name, hasCgroups } = engine.dialect;
    const found: Finding = { check: 'engine', status: 'ok', detail: `${name} at ${engine.socket}` };
    if (!(await findImage(engine, this.image))) {
      const detail = 'not built yet, so no container was tried; the first Computer will wait minutes for it';
      return [
        found,
        config.docker.image
          ? { check: 'image', status: 'fail', ...problemAndRemedy(missingImage(this.image)) }
          : { check: 'image', status: 'warn', detail, remedy: 'conifer image build' },
      ];
    }
    const limits: Finding = hasCgroups
      ? { check: 'limits', status: 'ok', detail: `${describeAllowances(config)}; the engine enforces that` }
      : {
          check: 'limits',
          status: 'warn',
          detail: `${describeAllowances(config)}. This engine has no cgroups, so only the memory of each of a shell's processes is limited, and the processes of a whole Computer`,
          remedy:
            "For the rest, run the engine in a systemd user session on cgroups version 2, or use the system's.",
        };
    const remedy = 'See "When a container does not start" in docs/runtimes.md, or use --runtime bubblewrap.';
    return [
      found,
      { check: 'image', status: 'ok', detail: this.image },
      await tryMachine(this, remedy),
      ...(this.profile ? [describeProfile(this.profile)] : []),
      limits,
    ];
  }

  async sweep(): Promise<void> {
    await this.removeLeftovers(await this.connect());
  }

  async start(spec: MachineSpec, signal: AbortSignal): Promise<Machine> {
    const { config, installationId, log } = this.options;
    const { owner } = this;
    const engine = await this.connect();
    try {
      const [image] = await Promise.all([
        this.ensureImage(engine, signal),
        this.removeLeftovers(engine, spec.id),
      ]);
      const containers = new ContainerSpec({
        spec,
        installationId,
        image,
        owner,
        config,
        dialect: engine.dialect,
      });
      const profile = await this.desktopProfile(engine, containers);
      return await DockerMachine.start({ engine, containers, profile, owner, log }, spec, signal);
    } catch (error) {
      // The profile may have been unloaded.
      this.profile = undefined;
      signal.throwIfAborted();
      throw startFailure(explain(error, engine.socket));
    }
  }

  private async connect(): Promise<Engine> {
    this.engine ??= await connectEngine(this.options.config.docker.socket);
    return this.engine;
  }

  private async desktopProfile(
    engine: Engine,
    containers: ContainerSpec,
  ): Promise<DesktopProfile | undefined> {
    if (!engine.dialect.hasAppArmor || this.profile === 'conifer-desktop') return this.profile;
    // A lesser choice is made again at each start, so that a profile loaded since then is used.
    this.profile = await chooseProfile(engine, (profile) => containers.probe(profile));
    if (this.profile === 'unconfined') this.options.log.warn(describeProfile(this.profile).detail);
    return this.profile;
  }

  private async ensureImage(engine: Engine, signal: AbortSignal): Promise<Image> {
    const { config, log } = this.options;
    const found = await findImage(engine, this.image);
    if (found) return found;
    if (config.docker.image) throw missingImage(this.image);
    if (!this.building) log.info({ image: this.image }, 'building the image, which takes some minutes');
    this.building ??= buildImage(engine, {
      base: config.docker.base_image,
      onProgress: (text) => log.debug(text.trimEnd()),
    }).finally(() => {
      this.building = undefined;
    });
    // Other Computers may be waiting for the same build.
    signal.throwIfAborted();
    await Promise.race([this.building, once(signal, 'abort')]);
    signal.throwIfAborted();
    const built = await findImage(engine, this.image);
    if (!built) throw new Error(`The engine built no image ${this.image}`);
    return built;
  }

  /** Removes this installation's containers, or only one Computer's. */
  private async removeLeftovers({ docker }: Engine, computer?: string): Promise<void> {
    const label = [`${INSTALLATION_LABEL}=${this.options.installationId}`];
    if (computer) label.push(`${COMPUTER_LABEL}=${computer}`);
    const left = await docker.listContainers({ all: true, filters: { label } });
    // Desktops go last, since the others use their network.
    for (const desktops of [false, true]) {
      const group = left.filter(({ Labels }) => (Labels['conifer.role'] === 'desktop') === desktops);
      await Promise.all(group.map(({ Id }) => remove(docker.getContainer(Id))));
    }
  }
}

/** An error's message says what went wrong in its first sentence, and what to do in the rest. */
function problemAndRemedy(error: unknown): Pick<Finding, 'detail' | 'remedy'> {
  const [detail = '', ...rest] = messageOf(error).split(/\. (?=[A-Z])/);
  return { detail, remedy: rest.join('. ') };
}
