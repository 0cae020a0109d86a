import { createHash } from 'node:crypto';
import { rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';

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
