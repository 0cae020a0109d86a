import type { CdpSession } from '../../browser/cdp/connection.ts';
import { CdpError } from '../../browser/cdp/errors.ts';
import type { PageScript } from '../script-api.ts';
import { Gone, ignoreGone, World } from './isolated-world.ts';

/** A frame of a tab. Its documents come and go, and with them its world and its refs. */
export class Frame {
  url = '';
  readonly children = new Set<Frame>();
  /** Of this document's refs; empty until it has a world. */
  prefix = '';
  /** An earlier call is still unanswered, so readers pass it over. */
  stalled = false;
  discovered = false;
  private current?: Promise<World>;
  private ownerRef?: { ref: string; prefix: string };

  constructor(
    readonly id: string,
    public session: CdpSession,
    readonly parent: Frame | undefined,
    private readonly newPrefix: () => string,
  ) {}

  /** Forgets the document. */
  reset(session = this.session): void {
    this.session = session;
    this.current = undefined;
    this.prefix = '';
    this.discovered = false;
    this.stalled = false;
  }

  async inWorld<Result>(use: (world: World) => Promise<Result>): Promise<Result> {
    if (!this.current) {
      const created = World.create(this.session, this.id, this.newPrefix());
      created.then(
        ({ prefix }) => {
          if (this.current === created) this.prefix = prefix;
        },
        () => this.current === created && this.reset(),
      );
      this.current = created;
    }
    const used = this.current;
    try {
      const result = await use(await used);
      this.stalled = false;
      return result;
    } catch (error) {
      const lost = error instanceof CdpError && /find (context|object)/.test(error.message);
      if (lost && this.current === used) this.reset();
      throw error;
    }
  }

  /** Calls the page tools' own script. */
  ask<Name extends keyof PageScript>(
    name: Name,
    ...args: Parameters<PageScript[Name]>
  ): Promise<Awaited<ReturnType<PageScript[Name]>>> {
    return this.inWorld((world) =>
      world.call(
        name,
        args.map((value) => ({ value })),
      ),
    );
  }

  /** Calls an export of another bundled script, such as `dist/skills/injected/skills.entry.js`. */
  call<Result>(script: string, name: string, ...args: unknown[]): Promise<Result> {
    return this.inWorld((world) =>
      world.call(
        name,
        args.map((value) => ({ value })),
        script,
      ),
    );
  }

  /** Makes closed shadow roots and click listeners known to the scripts. Returns whether any were new. */
  async discover(): Promise<boolean> {
    const local = [...this.children].filter(({ session }) => session === this.session);
    const inner = await Promise.all(
      local.map((child) => child.inWorld(async (world) => [world]).catch(ignoreGone)),
    );
    this.discovered = true;
    return this.inWorld((world) =>
      world.discover(
        inner.flatMap((worlds) => worlds ?? []),
        true,
      ),
    );
  }

  /** Its visible text, for which it doesn't matter who listens for clicks. */
  async prose(): Promise<string> {
    await this.inWorld((world) => world.discover([], false));
    return this.ask('prose', null);
  }

  contextId(): Promise<number> {
    return this.inWorld(async (world) => world.contextId);
  }

  /** The ref of this frame's `<iframe>`, in the parent. */
  async owner(): Promise<string | undefined> {
    const { parent } = this;
    if (!parent) return undefined;
    if (this.ownerRef?.prefix === parent.prefix) return this.ownerRef.ref;
    this.ownerRef = await parent.inWorld(async (world) => {
      const { backendNodeId } = await parent.session.send('DOM.getFrameOwner', { frameId: this.id });
      const ref = await world.callWithNodes<string | undefined>('refOf', [backendNodeId]);
      if (!ref) throw new Gone();
      return { ref, prefix: world.prefix };
    });
    return this.ownerRef.ref;
  }
}
