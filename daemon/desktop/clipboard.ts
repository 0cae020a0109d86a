import type { Property, XEvent } from 'x11';
import type { XConnection } from './x-connection.ts';

const OWNER_CHANGES = 1;
const NONE = 0;
const MAX_WORDS = 2 ** 20;

type SelectionEvent = Extract<XEvent, { name: 'SelectionNotify' }>;

/**
 * Keeps X's clipboard and primary selection empty while a person has control. Every window of the
 * Computer could read them, so what the person copies is taken at once and goes only to them.
 */
export class Clipboard {
  private readonly selections: number[];

  constructor(
    private readonly x: XConnection,
    private readonly window: number,
    /** Says, at each copy, who gets its text, if anybody. */
    private readonly recipient: () => ((text: string) => void) | undefined,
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
    const deliver = event.selection === this.x.atoms.CLIPBOARD ? this.recipient() : undefined;
    // Chromium gets the request for the text before it is told that it has lost the selection.
    if (deliver) this.read().then(deliver, () => {});
    this.x.client.SetSelectionOwner(NONE, event.selection);
  };

  private async read(): Promise<string> {
    const { client, atoms } = this.x;
    client.ConvertSelection(this.window, atoms.CLIPBOARD, atoms.UTF8_STRING, atoms.CLIPBOARD);
    await this.x.next(
      (event): event is SelectionEvent => event.name === 'SelectionNotify' && 'property' in event,
    );
    const { type, data } = await this.x.reply<Property>((done) =>
      client.GetProperty(1, this.window, atoms.CLIPBOARD, NONE, 0, MAX_WORDS, done),
    );
    // Another type means that it is no text, or too long to come in one piece.
    return type === atoms.UTF8_STRING ? data.toString() : '';
  }
}
