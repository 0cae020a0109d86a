// Free of Zod, so that every client can load it cheaply.

/** An address as people type it in an address bar, as a URL. Only a local host is taken to be plain HTTP. */
export function withScheme(typed: string): string {
  const address = typed.trim();
  if (!address || /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(address)) return address;
  const local = /^(localhost|host\.internal|[\d.]+)([:/?#]|$)/i.test(address);
  return `${local ? 'http' : 'https'}://${address}`;
}

export const HIDDEN_PASSWORD = ':***@';

/** Hides the password of every address in a text. */
export function maskPassword(text: string): string {
  return text.replace(/(?<=:\/\/[^\s/:]{0,256}):[^\s/"]{1,2048}@/g, HIDDEN_PASSWORD);
}
