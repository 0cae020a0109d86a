import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const noise = (seed, length) => createHash('shake256', { outputLength: length }).update(`${seed}`).digest();

/** The ways in which a file is damaged. `older` is what it held earlier. */
export const DAMAGES = {
  empty: (file) => truncateSync(file),
  'cut short': (file, { seed }) =>
    truncateSync(file, Math.floor(statSync(file).size * (0.1 + (0.8 * noise(seed, 1)[0]) / 256))),
  'zero-filled': (file) => writeFileSync(file, Buffer.alloc(statSync(file).size)),
  garbage: (file, { seed }) => writeFileSync(file, noise(seed, statSync(file).size)),
  missing: (file) => rmSync(file),
  'an older backup': (file, { older }) => writeFileSync(file, older),
};

/** The files below `dir` that hold the text, as UTF-8 or UTF-16. */
export function filesHolding(dir, text) {
  return readdirSync(dir, { recursive: true }).filter((path) => {
    try {
      const bytes = lstatSync(join(dir, path)).isFile() && readFileSync(join(dir, path));
      return bytes && (bytes.includes(text) || bytes.includes(text, 0, 'utf16le'));
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
      return false;
    }
  });
}
