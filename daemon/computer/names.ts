import { randomBytes, randomInt } from 'node:crypto';

const adjectives =
  'bold brave bright calm clever eager fair gentle keen kind lively merry nimble proud quiet swift';
const animals = 'badger crane elk finch fox hare heron lynx marten moose otter owl pika raven vole wren';

function pick(list: string): string | undefined {
  const words = list.split(' ');
  return words[randomInt(words.length)];
}

/** A name like `brave-otter-9f3a1c`. */
export function pickName(): string {
  return `${pick(adjectives)}-${pick(animals)}-${randomBytes(3).toString('hex')}`;
}
