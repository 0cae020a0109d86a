import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const pages = ['README.md', 'CHANGELOG.md', ...readdirSync('docs').map((name) => `docs/${name}`)];
const proseOf = (page) => readFileSync(page, 'utf8').replace(/```.*?```/gs, '');

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split('#');
  const file = path ? join(dirname(page), path) : page;
  return existsSync(file) && (!anchor || anchorsOf(file).includes(anchor));
}

test('a link to a missing page or heading is told apart', () => {
  const links = ['docs/cli.md#commands', 'docs/cli.md#nothing', 'docs/nothing.md'];
  expect(links.map((link) => leadsSomewhere('README.md', link))).toEqual([true, false, false]);
});

test.each(pages.filter((page) => page.endsWith('.md')))('every link of %s leads somewhere', (page) => {
  const links = [...proseOf(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
  expect(links.filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});
