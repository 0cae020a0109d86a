// The part of the `x11` package that Conifer uses. The package ships no types.
declare module 'x11' {
  import type { EventEmitter } from 'node:events';
  import type { Duplex } from 'node:stream';

  /** Returning true marks an error as handled. */
  export type Callback<T> = (error: Error | null | undefined, result: T) => boolean;

  export interface Geometry {
    x: number;
    y: number;
    width: number;
    height: number;
  }

  export type XEvent =
    | ({ name: 'CreateNotify'; parent: number; wid: number; overrideRedirect: boolean } & Geometry)
    | ({ name: 'ConfigureRequest'; wid: number; mask: number } & Geometry)
    | ({ name: 'ConfigureNotify'; wid: number; wid1: number } & Geometry)
    | { name: 'MapRequest' | 'DestroyNotify'; wid: number }
    | { name: 'MapNotify'; event: number; wid: number; overrideRedirect: boolean }
    | { name: 'ClientMessage'; wid: number; message_type: number; data: number[] }
    | { name: 'SelectionNotify'; selection: number; owner?: number }
    | { name: 'CursorNotify' };

  export interface Attributes {
    backgroundPixel?: number;
    eventMask?: number;
  }

  export interface CursorImage {
    width: number;
    height: number;
    xhot: number;
    yhot: number;
    cursorImage: Buffer;
  }

  export interface Extensions {
    composite: { Redirect: { Manual: number }; RedirectSubwindows(window: number, update: number): void };
    xtest: Record<'KeyPress' | 'KeyRelease' | 'ButtonPress' | 'ButtonRelease' | 'MotionNotify', number> & {
      FakeInput(type: number, detail: number, time: number, window: number, x: number, y: number): void;
    };
    fixes: {
      SelectSelectionInput(window: number, selection: number, mask: number): void;
      SelectCursorInput(window: number, mask: number): void;
      GetCursorImage(callback: Callback<CursorImage>): void;
    };
  }

  export interface Client extends EventEmitter<{ event: [XEvent]; error: [Error] }> {
    atoms: Record<string, number>;
    require<Name extends keyof Extensions>(name: Name, callback: Callback<Extensions[Name]>): void;
    sync(callback: Callback<void>): void;
    AllocID(): number;
    CreateWindow(
      id: number,
      parent: number,
      x: number,
      y: number,
      width: number,
      height: number,
      border: number,
      depth: number,
      kind: number,
      visual: number,
      attributes: Attributes,
    ): void;
    ChangeWindowAttributes(id: number, attributes: Attributes): void;
    ConfigureWindow(id: number, values: Partial<Geometry> & { stackMode?: number }): void;
    DestroyWindow(id: number): void;
    MapWindow(id: number): void;
    UnmapWindow(id: number): void;
    ReparentWindow(id: number, parent: number, x: number, y: number): void;
    SetInputFocus(id: number, revertTo: number): void;
    InternAtom(onlyIfExists: boolean, name: string, callback: Callback<number>): void;
    ChangeProperty(
      mode: number,
      id: number,
      name: number,
      type: number,
      format: 8 | 32,
      data: string | number[],
    ): void;
    SendEvent(id: number, propagate: number, mask: number, event: object): void;
    SetSelectionOwner(owner: number, selection: number): void;
    GetKeyboardMapping(first: number, count: number, callback: Callback<number[][]>): void;
    ChangeKeyboardMapping(first: number, perKeycode: number, keysyms: number[]): void;
  }

  export interface Display {
    client: Client;
    screen: [{ root: number }];
    resource_base: number;
    resource_mask: number;
    min_keycode: number;
    max_keycode: number;
  }

  const x11: {
    createClient(
      options: { display: string; stream: Duplex; disableBigRequests: boolean; bufferRequests: boolean },
      callback: Callback<Display>,
    ): Client;
    eventMask: Record<'SubstructureRedirect' | 'SubstructureNotify' | 'StructureNotify', number>;
    InputOutput: number;
    InputOnly: number;
  };
  export default x11;
}
