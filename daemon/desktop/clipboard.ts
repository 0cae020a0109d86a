import type { XEvent } from 'x11';
import type { XConnection } from './x-connection.ts';

const OWNER_CHANGES = 1;
const NONE = 0;

/** Keeps X's clipboard and primary selection empty while a person has control, since every window could read them. */
export class Clipboard {
  private readonly selections: number[];

  constructor(
    private readonly x: XConnection,
    private readonly window: number,
    private readonly onCopy: () => Promise<void>,
  ) {
    this.selections = [x.atoms.CLIPBOARD, x.atoms.PRIMARY];
    this.watch(OWNER_CHANGES);
    x.client.on('event', this.onEvent);
  }

  close(): void {
    this.x.client.off('event', this.onEvent);
    this.watch(NONE);
  }

  private watch(mask: number): void {
    for (const selection of this.selections) {
      this.x.extensions.fixes.SelectSelectionInput(this.window, selection, mask);
      this.x.client.SetSelectionOwner(NONE, selection);
    }
  }

  private readonly onEvent = (event: XEvent): void => {
    // XFIXES gives its notice of a new owner the name of a core event, which has no owner.
    if (event.name !== 'SelectionNotify' || !event.owner) return;
    if (event.selection === this.x.atoms.CLIPBOARD) this.onCopy().catch(() => {});
    this.x.client.SetSelectionOwner(NONE, event.selection);
  };
}
