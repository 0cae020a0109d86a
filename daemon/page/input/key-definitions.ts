// A US keyboard, as far as pages can tell.
import { ConiferError } from '../../contract/errors.ts';

export interface Key {
  key: string;
  code: string;
  keyCode: number;
  text?: string;
  /** Typing it takes Shift. */
  shifted?: boolean;
}

export const MODIFIER_BITS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
export type Modifier = keyof typeof MODIFIER_BITS;

const NAMED: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  CapsLock: 20,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

const ALIASES: Record<string, string> = {
  ctrl: 'Control',
  controlormeta: 'Control',
  cmd: 'Meta',
  command: 'Meta',
  super: 'Meta',
  option: 'Alt',
  return: 'Enter',
  esc: 'Escape',
  del: 'Delete',
  space: ' ',
  plus: '+',
  left: 'ArrowLeft',
  up: 'ArrowUp',
  right: 'ArrowRight',
  down: 'ArrowDown',
};

/** Each key that types: its plain and shifted characters, its code and its key code. */
const TYPING: [characters: string, code: string, keyCode: number][] = [
  ...[...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter, index): [string, string, number] => [
    letter.toLowerCase() + letter,
    `Key${letter}`,
    65 + index,
  ]),
  ...[...')!@#$%^&*('].map((sign, digit): [string, string, number] => [
    `${digit}${sign}`,
    `Digit${digit}`,
    48 + digit,
  ]),
  [' ', 'Space', 32],
  [';:', 'Semicolon', 186],
  ['=+', 'Equal', 187],
  [',<', 'Comma', 188],
  ['-_', 'Minus', 189],
  ['.>', 'Period', 190],
  ['/?', 'Slash', 191],
  ['`~', 'Backquote', 192],
  ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221],
  ['\'"', 'Quote', 222],
];

const spellings = new Map([
  ...Object.keys(NAMED).map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries(ALIASES),
]);

export function namedKey(key: string): Key {
  const code = key in MODIFIER_BITS ? `${key}Left` : key;
  return { key, code, keyCode: NAMED[key] ?? 0, text: key === 'Enter' ? '\r' : undefined };
}

export function keyFor(character: string, shift = false): Key {
  if (character === '\n') return namedKey('Enter');
  if (character === '\t') return namedKey('Tab');
  const [characters = character, code = '', keyCode = 0] =
    TYPING.find(([typed]) => typed.includes(character)) ?? [];
  const text = (shift && code && characters[1]) || character;
  return { key: text, code, keyCode, text, shifted: code !== '' && text === characters[1] };
}

/** Reads a chord such as `Control+Shift+a` or `ctrl++`. */
export function parseChord(chord: string): { modifiers: Modifier[]; key: Key } {
  const parts = chord
    .split(/\+(?!$)/)
    .map((part) => spellings.get(part.toLowerCase().replace('_', '')) ?? part);
  const last = parts.pop() ?? '';
  const modifiers = parts.filter((part): part is Modifier => Object.hasOwn(MODIFIER_BITS, part));
  if (modifiers.length === parts.length) {
    if (Object.hasOwn(NAMED, last)) return { modifiers, key: namedKey(last) };
    const shift = modifiers.includes('Shift');
    // Control+A is how people write Control+a.
    const character = modifiers.length && !shift ? last.toLowerCase() : last;
    if ([...last].length === 1) return { modifiers, key: keyFor(character, shift) };
  }
  throw new ConiferError(
    'invalid-field',
    `${JSON.stringify(chord)} is not a key. Give one character or a name such as Enter, Tab, Escape or ArrowDown, after any of Control+, Alt+, Shift+ and Meta+.`,
  );
}
