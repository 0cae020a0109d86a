// Free of Zod, so that the viewer can load it.

/** RFB names keys by X keysyms. These are the keys that are no character, mostly by their DOM names. */
export const Keysym = {
  Backspace: 0xff08,
  Tab: 0xff09,
  Enter: 0xff0d,
  Escape: 0xff1b,
  Home: 0xff50,
  ArrowLeft: 0xff51,
  ArrowUp: 0xff52,
  ArrowRight: 0xff53,
  ArrowDown: 0xff54,
  PageUp: 0xff55,
  PageDown: 0xff56,
  End: 0xff57,
  Insert: 0xff63,
  ModeChange: 0xff7e,
  NumLock: 0xff7f,
  F1: 0xffbe,
  Shift: 0xffe1,
  ShiftRight: 0xffe2,
  Control: 0xffe3,
  ControlRight: 0xffe4,
  CapsLock: 0xffe5,
  Alt: 0xffe9,
  AltGraph: 0xfe03,
  Delete: 0xffff,
} as const;

/** The keysym of one code point. */
export function keysymOf(character: string): number {
  const point = character.codePointAt(0) ?? 0;
  return point < 0x100 ? point : 0x01000000 + point;
}
