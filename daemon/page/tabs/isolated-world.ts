import { readFileSync } from 'node:fs';
import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../../browser/cdp/connection.ts';
import { CdpError } from '../../browser/cdp/errors.ts';
import { WORLD } from '../../browser/world.ts';
import { ConiferError } from '../../contract/errors.ts';
import { packageFile } from '../../runtime/package-files.ts';
import type { PageScript } from '../script-api.ts';

const PAGE_SCRIPT = 'dist/page/injected/page.entry.js';
const INVOKE = 'function (name, ...args) { return (this.page ?? this)[name](...args) }';
const START = 'function (prefix) { return coniferLoaded.page.start(prefix) }';
const PRESSES = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup']);

type Argument = Protocol.Runtime.CallArgument;

const sources = new Map<string, string>();

function sourceOf(script: string): string {
  const source =
    sources.get(script) ??
    `function () {${readFileSync(packageFile(script), 'utf8')}; if (injected.page) globalThis.coniferLoaded = injected; return injected }`;
  sources.set(script, source);
  return source;
}

/** The document or element that a call was about has gone. */
export class Gone extends Error {}

function resultOf({
  result,
  exceptionDetails,
}: Protocol.Runtime.EvaluateResponse): Protocol.Runtime.RemoteObject {
  if (!exceptionDetails) return result;
  const description = exceptionDetails.exception?.description ?? exceptionDetails.text;
  throw description.startsWith('Error: stale-ref')
    ? new Gone()
    : new ConiferError(
        'computer-use-failed',
        `This page could not be read (${description.split('\n')[0]}). Try a screenshot and computer-use.`,
      );
}

function closedRootsIn(tree: Protocol.DOM.Node): number[] {
  const found: number[] = [];
  const pending = [tree];
  for (const node of pending) {
    if (node.shadowRootType === 'closed') found.push(node.backendNodeId);
    for (const child of [...(node.shadowRoots ?? []), ...(node.children ?? [])]) pending.push(child);
  }
  return found;
}

/** Our scripts in one document. Calls go by object id, which unlike a context id is never reused. */
export class World {
  origin = '';
  prefix = '';
  private readonly scripts = new Map<string, Promise<string>>();
  private readonly learned = new Set<number>();
  private closedRoots = 0;
  private documentId = '';
  private pagesDocumentId?: Promise<string>;
  private groups = 0;

  private constructor(
    private readonly session: CdpSession,
    readonly contextId: number,
  ) {}

  static async create(session: CdpSession, frameId: string, prefix: string): Promise<World> {
    const { executionContextId } = await session.send('Page.createIsolatedWorld', {
      frameId,
      worldName: WORLD,
    });
    const world = new World(session, executionContextId);
    // These are taken in order, so the last finds the script there.
    const [, document, started] = await Promise.all([
      world.load(PAGE_SCRIPT),
      world.run('function () { return document }'),
      world.run(START, { arguments: [{ value: prefix }], returnByValue: true }),
    ]);
    world.documentId = document.objectId ?? '';
    ({ origin: world.origin, prefix: world.prefix } = started.value as ReturnType<PageScript['start']>);
    return world;
  }

  async call<Result>(name: string, args: Argument[], script = PAGE_SCRIPT): Promise<Result> {
    return (await this.invoke(script, name, args, { returnByValue: true })).value;
  }

  /** Lends CDP's handle on an element. */
  withHandle<Result>(ref: string, use: (objectId: string) => Promise<Result>): Promise<Result> {
    return this.inGroup(async (objectGroup) => {
      const { objectId = '' } = await this.invoke(PAGE_SCRIPT, 'elementOf', [{ value: ref }], {
        objectGroup,
      });
      return use(objectId);
    });
  }

  /** Calls the page script with nodes that CDP found, less those that have gone since. */
  callWithNodes<Result>(name: string, backendNodeIds: number[]): Promise<Result> {
    return this.inGroup(async (objectGroup) => {
      const resolved = await Promise.allSettled(
        backendNodeIds.map((backendNodeId) =>
          this.session.send('DOM.resolveNode', {
            backendNodeId,
            executionContextId: this.contextId,
            objectGroup,
          }),
        ),
      );
      const nodes = resolved.flatMap((each) =>
        each.status === 'fulfilled' ? [{ objectId: each.value.object.objectId }] : [],
      );
      return this.call<Result>(name, nodes);
    });
  }

  /** Nodes that listen for clicks, in this document and in its frames that share its process. */
  async listening(): Promise<number[]> {
    this.pagesDocumentId ??= this.documentInPagesWorld();
    const { listeners } = await this.session.send('DOMDebugger.getEventListeners', {
      objectId: await this.pagesDocumentId,
      depth: -1,
      pierce: true,
    });
    return listeners.flatMap(({ type, backendNodeId }) =>
      backendNodeId && PRESSES.has(type) ? backendNodeId : [],
    );
  }

  /** Tells the page script what no script can find out: closed shadow roots, and who listens for clicks. */
  async discover(inner: World[], withListeners: boolean): Promise<boolean> {
    const objectId = this.documentId;
    const [{ outerHTML }, listening, ...inFrames] = await Promise.all([
      this.session.send('DOM.getOuterHTML', { objectId, includeShadowDOM: true }),
      withListeners ? this.listening() : [],
      ...inner.map((world) => world.listening().catch(ignoreGone)),
    ]);
    // A frame's node that was first touched from here would fail every `instanceof` in its own document.
    const foreign = new Set(inFrames.flat());
    const found = listening.filter((id) => !foreign.has(id));
    // Markup costs far less than the node tree, so the tree is fetched only if markup shows unknown roots.
    const closedRoots = outerHTML.split('<template shadowrootmode="closed"').length - 1;
    if (closedRoots && (!this.closedRoots || closedRoots !== (await this.call('closedRootCount', [])))) {
      const { node } = await this.session.send('DOM.describeNode', { objectId, depth: -1, pierce: true });
      for (const id of closedRootsIn(node)) found.push(id);
    }
    this.closedRoots = closedRoots;
    const fresh = [...new Set(found)].filter((id) => !this.learned.has(id));
    for (let start = 0; start < fresh.length; start += 1000)
      await this.callWithNodes('learn', fresh.slice(start, start + 1000));
    for (const id of fresh) this.learned.add(id);
    return fresh.length > 0;
  }

  /** Asked for listeners from this world, Chromium leaves nodes here with the page's own prototypes. */
  private async documentInPagesWorld(): Promise<string> {
    const { node } = await this.session.send('DOM.describeNode', { objectId: this.documentId, depth: 0 });
    const { object } = await this.session.send('DOM.resolveNode', { backendNodeId: node.backendNodeId });
    return object.objectId ?? '';
  }

  private async inGroup<Result>(use: (objectGroup: string) => Promise<Result>): Promise<Result> {
    const objectGroup = `${this.prefix}${++this.groups}`;
    try {
      return await use(objectGroup);
    } finally {
      this.session.post('Runtime.releaseObjectGroup', { objectGroup });
    }
  }

  /** Unlike an expression, a function is compiled only once for all the documents of a process. */
  private async run(
    functionDeclaration: string,
    options: Partial<Protocol.Runtime.CallFunctionOnRequest> = {},
  ) {
    const call = { functionDeclaration, executionContextId: this.contextId, ...options };
    return resultOf(await this.session.send('Runtime.callFunctionOn', call));
  }

  private load(script: string): Promise<string> {
    const loaded =
      this.scripts.get(script) ?? this.run(sourceOf(script)).then(({ objectId = '' }) => objectId);
    this.scripts.set(script, loaded);
    return loaded;
  }

  private async invoke(
    script: string,
    name: string,
    args: Argument[],
    options: { returnByValue?: boolean; objectGroup?: string },
  ): Promise<Protocol.Runtime.RemoteObject> {
    const reply = await this.session.send('Runtime.callFunctionOn', {
      objectId: await this.load(script),
      functionDeclaration: INVOKE,
      arguments: [{ value: name }, ...args],
      awaitPromise: true,
      ...options,
    });
    return resultOf(reply);
  }
}

/** Chromium has many wordings for a document that went away under a call, and refuses ours for little else. */
export function isGone(error: unknown): boolean {
  return error instanceof Gone || error instanceof CdpError;
}

export function ignoreGone(error: unknown): undefined {
  if (!isGone(error)) throw error;
}
