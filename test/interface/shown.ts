import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The words that a checkout's user docs set as code in their text, or import in an example. */
function wordsShownIn(root) {
  const files = readdirSync(join(root, 'docs'), { recursive: true })
    .filter((name) => /\.(md|mjs|html)$/.test(name) && name !== 'architecture.md')
    .map((name) => `docs/${name}`);
  const code = ['README.md', ...files].flatMap((file) => {
    const text = readFileSync(join(root, file), 'utf8');
    if (!file.endsWith('.md')) return text.match(/^\s*import .*/gm) ?? [];
    return (
      text.replace(/```.*?```/gs, (block) => `\`${block.match(/^import .*/gm)}\``).match(/`[^`\n]+`/g) ?? []
    );
  });
  return new Set(code.join(' ').match(/\w+/g));
}

/**
 * Leaves out the exported names that the docs don't show. All other parts are promised whole: the docs point to the API
 * reference, `--help`, the example config, and the SDK's and the tools' own descriptions.
 */
export function onlyShown(parts, root) {
  const words = wordsShownIn(root);
  return parts.map((part) =>
    part.name.startsWith('exports of ')
      ? { ...part, offers: part.offers.filter((offer) => words.has(offer.split(' ').at(-1))) }
      : part,
  );
}
