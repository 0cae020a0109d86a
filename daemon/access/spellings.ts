// A pattern for each piece of this many characters keeps a long key within what V8 compiles.
const PIECE = 200;
const ENTITIES: Record<string, string> = { '"': 'quot', "'": 'apos', '&': 'amp', '<': 'lt', '>': 'gt' };

/**
 * Patterns that find a text raw, JSON-escaped, URL- or form-encoded (also twice, as in a redirect's
 * parameter) or HTML-escaped. Each character may be spelled its own way, since no two encoders agree on
 * which need it. Letter case and the length of white space are ignored, since pages change both.
 */
export function spellings(text: string): RegExp[] {
  const units = text.trim().match(/\s+|\\+|./gsu) ?? [];
  const count = Math.ceil(units.length / PIECE);
  const cut = (index: number) => Math.round((index * units.length) / count);
  return Array.from(
    { length: count },
    (_, index) =>
      new RegExp(
        units
          .slice(cut(index), cut(index + 1))
          .map(spell)
          .join(''),
        'giu',
      ),
  );
}

function spell(unit: string): string {
  if (/^[a-z\d]$/i.test(unit)) return unit;
  if (/^\s/.test(unit))
    return `(?:\\s|\\+|%2B|(?:\\\\{1,2}|%5C)t|${[...new Set(unit)].map(escapes).join('|')})+`;
  if (unit.startsWith('\\')) return `(?:\\\\|${escapes('\\')})+`;
  // JSON within JSON puts three backslashes before a quote.
  const slashes = unit === '"' || unit === '/' ? '(?:\\\\|%5C){0,3}' : '';
  return `${slashes}(?:${escapes(unit)}|\\u{${hex(unit.codePointAt(0) ?? 0, 1)}})`;
}

function escapes(character: string): string {
  const point = character.codePointAt(0) ?? 0;
  const percent = (byte: number) => `%(?:25)?${hex(byte, 2)}`;
  const units = character.split('').map((unit) => `\\\\u${hex(unit.charCodeAt(0), 4)}`);
  return [
    [...Buffer.from(character)].map(percent).join(''),
    // A page that names no character set sends its forms in Latin-1, and the rest as entities.
    point > 127 && (point < 256 ? percent(point) : `%26%23${point}%3B`),
    units.join(''),
    `&#0*${point};|&#x0*${hex(point, 1)};`,
    ENTITIES[character] && `&${ENTITIES[character]};`,
  ]
    .filter(Boolean)
    .join('|');
}

const hex = (value: number, width: number) => value.toString(16).padStart(width, '0');
