// Free of Zod, so that the console can load it.
import type { Damage } from './damage.ts';

export function describeDamage({ file, problem, outcome, kept_as }: Damage): string {
  return `${file} ${problem}. ${outcome}${kept_as ? ` The damaged file is kept as ${kept_as}.` : ''}`;
}
