export interface Binding {
  ref: string;
  element: WeakRef<Element>;
  /** What the element said when it was shown under this ref. */
  identity: string;
}

function create() {
  const byRef = new Map<string, Binding>();
  return {
    /** Marks this document's refs. The daemon never gives one out twice. */
    prefix: '',
    document: undefined as Document | undefined,
    /** The document, once it is known to lack only pictures. */
    started: undefined as Document | undefined,
    count: 0,
    byRef,
    byElement: new WeakMap<Element, Binding>(),
    collected: new FinalizationRegistry<string>((ref) => byRef.delete(ref)),
    closedRoots: new WeakMap<Element, ShadowRoot>(),
    /** Elements that listen for clicks. */
    listening: new WeakSet<Node>(),
    lastFilled: undefined as WeakRef<HTMLElement> | undefined,
    secretFields: new WeakSet<Element>(),
    /** The `aria-checked` that a native box had at first, or `live` once the page has changed that. */
    ariaChecked: new WeakMap<Element, string>(),
  };
}

// Separately bundled scripts share the isolated world, so they share this through its global object.
const world = globalThis as { conifer?: ReturnType<typeof create> };
world.conifer ??= create();

export const registry = world.conifer;
