import { messageOf } from '../contract/errors.ts';

/** An error without its advice to programs, such as a command to run or a request to correct. */
export function inPlainWords(error: unknown): string {
  return messageOf(error)
    .replace(/ (Correct the request('s \w+)?\.|Run: conifer (?!doctor).*)$/, '')
    .replace(
      /^([a-z_.\d]+): expected /,
      (_, field: string) => `For the ${field.replace(/^url$/, 'address').replace(/[_.]/g, ' ')}, give `,
    );
}
