import { escapeRegExp, type Lookup, render } from '../format/template.ts';

/** Sites turn "Red Oak" into red-oak or Red_Oak, so only letters, digits and a URL's own structure count. */
function skeleton(text: string): string {
  const plain = text.replace(/(%[\da-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll('%', ''), 'hex').toString(),
  );
  return plain.toLowerCase().replace(/[^\p{L}\p{N}/?#=&]/gu, '');
}

/** A pattern without an origin is about the path. The query and the fragment count only if it has them. */
export function fitsPattern(address: string, pattern: string, lookup: Lookup): boolean {
  if (!URL.canParse(address)) return false;
  const { origin, pathname, search, hash } = new URL(address);
  const pieces = pattern
    .replace(/\/$/, '')
    .split('*')
    .map((piece) => render(piece, lookup));
  const whole = /^https?:/i.test(pieces[0] ?? '');
  const tail = (pattern.includes('?') ? search : '') + (pattern.includes('#') ? hash : '');
  const expression = pieces.map((piece) => escapeRegExp(skeleton(piece))).join('[^/]*');
  // An encoded slash is a part of a name, or one of the path that a value gave.
  const shape = new RegExp(`^${expression}/?$`, 'u');
  const written = (whole ? origin : '') + pathname + tail;
  return [written, written.replace(/%2f/gi, '')].some((each) => shape.test(skeleton(each)));
}

/** An application may add to the path what it has open. Everything lies below a path without words, so that must fit as it is. */
export function fitsOrIsBelow(address: string, pattern: string, lookup: Lookup): boolean {
  const url = URL.parse(address);
  if (!url || !/\p{L}/u.test(pattern)) return fitsPattern(address, pattern, lookup);
  const segments = url.pathname.split('/');
  const above = segments.slice(2).map((_, depth) => url.origin + segments.slice(0, depth + 2).join('/'));
  return [address, ...above].some((each) => fitsPattern(each, pattern, lookup));
}
