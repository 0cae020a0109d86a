import { Keysym, keysymOf } from '../../contract/keysyms.ts';

export interface KeysListener {
  key(keysym: number, down: boolean): void;
  paste(text: string): void;
  /** Whether a paste shortcut takes this device's clipboard. If not, it goes on as a key. */
  pastesLocally(): boolean;
  /** F6 or Ctrl+L: the way out for a person without a pointer. */
  leave(): void;
}

const APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const MODIFIERS = ['Shift', 'Control', 'Alt', 'AltGraph', 'Meta', 'CapsLock', 'NumLock'];
const COMPOSING = 229;
const CONTROL_CHARACTERS: Record<string, number> = { '\n': Keysym.Enter, '\t': Keysym.Tab };
const EDITS: Record<string, number> = {
  deleteContentBackward: Keysym.Backspace,
  deleteContentForward: Keysym.Delete,
  insertLineBreak: Keysym.Enter,
};

const isCharacter = (key: string) => [...key].length === 1;

/** Windows reports AltGr as Ctrl with Alt, and types with that pair too. */
function usesAltGraph(event: KeyboardEvent): boolean {
  if (event.key === 'AltGraph' || event.getModifierState('AltGraph')) return true;
  if (APPLE) return event.altKey && isCharacter(event.key);
  const isShortcut = /^([a-z\d]|(?!Alt$|Control$|Dead$)\w\w+)$/i.test(event.key);
  return event.ctrlKey && event.altKey && !isShortcut;
}

function keysymFor({ key, code }: KeyboardEvent, control: boolean): number | undefined {
  // On a Cyrillic or Greek layout, shortcuts go by the key's place.
  if (control && key > '\x7f' && /^Key[A-Z]$/.test(code)) return keysymOf(code.slice(3).toLowerCase());
  if (isCharacter(key)) return keysymOf(key);
  if (/^F([1-9]|1[0-2])$/.test(key)) return Keysym.F1 + Number(key.slice(1)) - 1;
  return Object.hasOwn(Keysym, key) ? Keysym[key as keyof typeof Keysym] : undefined;
}

/**
 * Reads the keyboard through a hidden text field, so that input methods, dead keys and phone keyboards
 * work as they do in any page. It sends characters, not key positions: the viewer's layout decides.
 */
export class Keys {
  /** By key code, or by a modifier's name. */
  private readonly down = new Map<string, number>();
  private afterDeadKey = false;

  constructor(
    private readonly field: HTMLTextAreaElement,
    private readonly listener: KeysListener,
  ) {
    field.addEventListener('keydown', (event) => this.press(event));
    field.addEventListener('keyup', (event) => {
      this.set(event.code, undefined);
      // What is left of AltGr as it comes up must not count as a press of Alt.
      this.followModifiers(event, usesAltGraph(event) || !(this.down.has('Control') || this.down.has('Alt')));
    });
    field.addEventListener('beforeinput', (event) => {
      const keysym = event.isComposing ? undefined : EDITS[event.inputType];
      if (keysym === undefined) return;
      event.preventDefault();
      this.tap(keysym);
    });
    field.addEventListener('input', (event) => (event as InputEvent).isComposing || this.typeField());
    field.addEventListener('compositionstart', () => field.classList.add('composing'));
    field.addEventListener('compositionend', () => this.typeField());
    field.addEventListener('paste', (event) => {
      event.preventDefault();
      if (listener.pastesLocally()) listener.paste(event.clipboardData?.getData('text/plain') ?? '');
    });
    field.addEventListener('blur', () => this.releaseAll());
  }

  followModifiers(
    { shiftKey, ctrlKey, altKey, metaKey }: KeyboardEvent | MouseEvent,
    altGraph = false,
  ): void {
    // On a Mac, Command and Option do to text what Ctrl does on Linux.
    const control = ctrlKey || (APPLE && (metaKey || altKey));
    this.set('Shift', shiftKey ? Keysym.Shift : undefined);
    this.set('Control', control && !altGraph ? Keysym.Control : undefined);
    this.set('Alt', altKey && !altGraph && !APPLE ? Keysym.Alt : undefined);
  }

  releaseAll(): void {
    for (const name of this.down.keys()) this.set(name, undefined);
  }

  private press(event: KeyboardEvent): void {
    if (event.isComposing || event.keyCode === COMPOSING) return;
    this.followModifiers(event, usesAltGraph(event));
    if (MODIFIERS.includes(event.key)) return;
    // What a dead key makes of the next one shows only in the field.
    const composes = this.afterDeadKey && isCharacter(event.key);
    this.afterDeadKey = event.key === 'Dead';
    const control = this.down.has('Control');
    const keysym = keysymFor(event, control);
    if (keysym === undefined || composes) return;

    const isShortcut = (letters: string) => control && [...letters].map(keysymOf).includes(keysym);
    const pastes = isShortcut('vV') || (event.shiftKey && event.key === 'Insert');
    if (pastes && this.listener.pastesLocally()) return;
    event.preventDefault();
    if (event.key === 'F6' || isShortcut('l')) this.listener.leave();
    // No release comes for a key of a phone, nor for one pressed with Command.
    else if (!event.code || event.metaKey) this.tap(keysym);
    else if (this.down.get(event.code) === keysym) this.listener.key(keysym, true);
    else this.set(event.code, keysym);
  }

  private typeField(): void {
    const text = this.field.value;
    this.field.value = '';
    this.field.classList.remove('composing');
    if (text) this.releaseAll();
    for (const character of text) this.tap(CONTROL_CHARACTERS[character] ?? keysymOf(character));
  }

  private tap(keysym: number): void {
    this.listener.key(keysym, true);
    this.listener.key(keysym, false);
  }

  private set(name: string, keysym: number | undefined): void {
    const before = this.down.get(name);
    if (before === keysym) return;
    this.down.delete(name);
    if (before !== undefined) this.listener.key(before, false);
    if (keysym === undefined) return;
    this.down.set(name, keysym);
    this.listener.key(keysym, true);
  }
}
