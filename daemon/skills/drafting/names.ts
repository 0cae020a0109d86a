import { SkillName } from '../../contract/skills.ts';

const wordsOf = (text: string) =>
  text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? [];

/** A variable's name from the first of these texts that can give one. */
export function freshName(
  texts: (string | undefined)[],
  fallback: string,
  taken: (name: string) => boolean,
): string {
  const usable = texts
    .filter((text) => text && !text.includes('{{'))
    .map((text) =>
      wordsOf(text ?? '')
        .slice(0, 3)
        .join('_'),
    );
  const base = usable.find((name) => /^[a-z]\w{0,40}$/.test(name)) ?? fallback;
  let name = base;
  for (let number = 2; taken(name); number++) name = `${base}_${number}`;
  return name;
}

const FILLER = new Set(['a', 'an', 'the', 'this', 'that', 'please', 'my']);

/** From the goal, or else from what `others` say: the site and the last button, for a goal in another script. */
export function skillNameFor(goal: string, others: string, taken: (name: string) => boolean): string {
  const base = nameFrom(goal) ?? nameFrom(others) ?? 'skill';
  let name = base;
  for (let number = 2; taken(name); number++) name = `${base}-${number}`;
  return name;
}

function nameFrom(goal: string): string | undefined {
  const words = wordsOf(goal).filter((word) => !FILLER.has(word));
  const end = words.findIndex((word, index) => index > 1 && /^(with|in|for|and|from|to|on|at)$/.test(word));
  const name = words.slice(0, end < 0 ? 5 : Math.min(end, 5)).join('-');
  return /[a-z]{2}/.test(name) ? SkillName.safeParse(name.slice(0, 56).replace(/-$/, '')).data : undefined;
}
