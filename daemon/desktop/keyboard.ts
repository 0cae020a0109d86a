import { Keysym, keysymOf } from '../contract/keysyms.ts';
import type { WindowManager } from './window-manager.ts';
import type { XConnection } from './x-connection.ts';

interface Key {
  keycode: number;
  /** The state of Shift that gives the keysym. Absent where Shift is the person's to choose. */
  shift?: boolean;
}

const isFunction = (keysym: number) => keysym >= 0xfe00 && keysym <= 0xffff;
const isModifier = (keysym: number) => keysym >= Keysym.Shift && keysym <= 0xffee;
const isLetter = (keysym: number) => /[a-z]/i.test(String.fromCharCode(keysym));
const isVendorSpecific = (keysym: number) => keysym >= 0x10000000;
const SHIFTS = [Keysym.Shift, Keysym.ShiftRight];
const CONTROLS = [Keysym.Control, Keysym.ControlRight];
const KEYBOARD_MAPPING = 1;
const KEYPAD = { first: 0xffaa, last: 0xffb9, toAscii: 0xff80 };
/** Keysyms already say which character is meant, so a lock or a level key could only falsify it. */
const IGNORED: number[] = [Keysym.CapsLock, Keysym.NumLock, Keysym.AltGraph, Keysym.ModeChange];
/** F13 to F24, which Chromium gives no meaning. */
const SPARE_FUNCTION_KEYS = Array.from({ length: 12 }, (_, index) => 191 + index);

/** Types keysyms on X's keyboard. It has a US layout; any other character borrows a spare key. */
export class Keyboard {
  private readonly layout = new Map<number, Key>();
  /** The keysym of each spare keycode, least recently used first. */
  private readonly spares = new Map<number, number>(SPARE_FUNCTION_KEYS.map((keycode) => [keycode, 0]));
  /** Spare keycodes whose press Chromium may not have read yet. */
  private readonly unread = new Set<number>();
  private readonly down = new Set<number>();
  private loading?: Promise<void>;

  constructor(
    private readonly x: XConnection,
    private readonly windows: WindowManager,
  ) {}

  /** Maps the keysym to a key if need be, so that `press` can be synchronous. */
  async prepare(keysym: number): Promise<void> {
    this.loading ??= this.load();
    await this.loading;
    if (this.find(keysym) || isVendorSpecific(keysym) || isFunction(keysym)) return;
    const keycode = [...this.spares.keys()].find((spare) => !this.down.has(spare));
    if (keycode === undefined) return;
    // Chromium looks a key up in the layout as it is when it reads the key, not as it was at the press.
    if (this.unread.has(keycode)) await this.windows.inputRead();
    this.spares.set(keycode, keysym);
    this.x.client.ChangeKeyboardMapping(keycode, 2, [keysym, keysym]);
    // Chromium hasn't asked X to tell it of such a change, but acts on the event when it gets one.
    const notice = { name: 'MappingNotify', request: KEYBOARD_MAPPING, firstKeyCode: keycode, count: 1 };
    this.x.client.SendEvent(this.windows.focused ?? this.windows.ownWindow, 0, 0, notice);
    // Its input method learns of it on another connection, which the key must not overtake.
    await this.windows.inputRead();
    this.unread.clear();
  }

  press(keysym: number): void {
    const key = this.find(keysym);
    if (!key) return;
    const { keycode, shift } = key;
    const borrowed = this.spares.get(keycode);
    if (borrowed !== undefined) {
      this.spares.delete(keycode);
      this.spares.set(keycode, borrowed);
      this.unread.add(keycode);
    }
    const flipped = shift === undefined ? [] : this.shiftsToFlip(shift, keysym);
    // X ignores a second press of a key that is down, which is how a viewer repeats it.
    if (this.down.has(keycode) && !isModifier(keysym)) this.send(keycode, false);
    for (const code of flipped) this.send(code, !this.down.has(code));
    this.send(keycode, true);
    for (const code of flipped) this.send(code, !this.down.has(code));
  }

  release(keysym: number): void {
    const key = this.find(keysym);
    if (key && this.down.has(key.keycode)) this.send(key.keycode, false);
  }

  get shift(): boolean {
    return this.keycodesOf(SHIFTS).some((keycode) => this.down.has(keycode));
  }

  get control(): boolean {
    return this.keycodesOf(CONTROLS).some((keycode) => this.down.has(keycode));
  }

  releaseAll(): void {
    for (const keycode of this.down) this.send(keycode, false);
  }

  private shiftsToFlip(wanted: boolean, keysym: number): number[] {
    // In a shortcut a capital may come of Caps Lock, and must not bring Shift with it.
    if (wanted === this.shift || (this.control && isLetter(keysym))) return [];
    const shifts = this.keycodesOf(SHIFTS);
    return wanted ? shifts.slice(0, 1) : shifts.filter((keycode) => this.down.has(keycode));
  }

  private keycodesOf(keysyms: number[]): number[] {
    return keysyms.flatMap((keysym) => this.layout.get(keysym)?.keycode ?? []);
  }

  private find(keysym: number): Key | undefined {
    if (IGNORED.includes(keysym) || isVendorSpecific(keysym) || keysym === 0) return undefined;
    if (keysym >= KEYPAD.first && keysym <= KEYPAD.last)
      return this.layout.get(keysymOf(String.fromCharCode(keysym - KEYPAD.toAscii)));
    for (const [keycode, borrowed] of this.spares) if (borrowed === keysym) return { keycode };
    return this.layout.get(keysym);
  }

  private send(keycode: number, down: boolean): void {
    const { xtest } = this.x.extensions;
    if (down) this.down.add(keycode);
    else this.down.delete(keycode);
    xtest.FakeInput(down ? xtest.KeyPress : xtest.KeyRelease, keycode, 0, 0, 0, 0);
  }

  private async load(): Promise<void> {
    const { min_keycode: first, max_keycode: last } = this.x.display;
    const rows = await this.x.reply<number[][]>((done) =>
      this.x.client.GetKeyboardMapping(first, last - first + 1, done),
    );
    for (const [index, [plain = 0, shifted = 0]] of rows.entries()) {
      const keycode = first + index;
      if (this.spares.has(keycode)) continue;
      const keys: [number, Key][] =
        isFunction(plain) || !shifted
          ? [[plain, { keycode }]]
          : [
              [plain, { keycode, shift: false }],
              [shifted, { keycode, shift: true }],
            ];
      // Beyond ASCII, a key of the layout would carry the code of some media key.
      for (const [keysym, key] of keys)
        if ((keysym < 0x7f || isFunction(keysym)) && !this.layout.has(keysym)) this.layout.set(keysym, key);
    }
  }
}
