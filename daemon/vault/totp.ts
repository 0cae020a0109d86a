import { Secret, TOTP, URI } from 'otpauth';
import { ConiferError } from '../contract/errors.ts';

/** RFC 4226 asks for 128 bits, but many sites give 80. */
const SHORTEST_SEED_BYTES = 10;

/** The library refuses an empty label or issuer and a seed in groups, though no code depends on them. */
function plainUri(text: string): string {
  const { host, searchParams } = new URL(text);
  const kept = [...searchParams]
    .filter(([name, value]) => /^(secret|algorithm|digits|period)$/i.test(name) && value)
    .map(([name, value]): [string, string] => [name, value.replace(/[\s-]/g, '')]);
  return `otpauth://${host}/account?${new URLSearchParams(kept)}`;
}

/** Reads a seed as sites show it: Base32 in any case, perhaps in groups, or the address in a QR code. */
export function parseSeed(written: string): TOTP {
  const text = written.trim();
  let generator: unknown;
  try {
    generator = /^otpauth:/i.test(text)
      ? URI.parse(plainUri(text))
      : new TOTP({ secret: Secret.fromBase32(text.replace(/[\s-]/g, '')) });
  } catch {
    // The library's message quotes a part of the seed.
  }
  if (generator instanceof TOTP && generator.secret.bytes.length >= SHORTEST_SEED_BYTES) return generator;
  throw new ConiferError(
    'invalid-field',
    'value: expected a TOTP seed (at least 16 letters and digits 2 to 7) or an otpauth://totp/ address, not a code.',
  );
}
