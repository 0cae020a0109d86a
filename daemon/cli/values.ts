// Values as people write them on a command line.
import { secretFrom } from './cli.ts';

export function valuesOf(pairs: string[]): Record<string, string> {
  const entries = pairs.map((pair, index) => {
    const [, name, value] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
    if (name) return [name, value];
    throw new Error(
      `Value ${index + 1} is not NAME=VALUE. Put quotes round one with spaces: title="Printer jams".`,
    );
  });
  const twice = entries.find(([name], at) => entries.findIndex(([other]) => other === name) < at);
  if (twice) throw new Error(`${twice[0]} is given twice. Write a list with commas: ${twice[0]}=one,two.`);
  return Object.fromEntries(entries);
}

export const SECRET_OPTION = [
  '--secret <NAME>',
  'a secret, from the environment variable NAME; may be repeated',
] as const;

export function secretsOf(names: string[] = []): Record<string, string> {
  if (names.some((name) => !/^\w+$/.test(name)))
    throw new Error('A secret is not given as a flag. Write: NAME=value conifer skill run … --secret NAME');
  return Object.fromEntries(names.map((name) => [name, secretFrom(name)]));
}
