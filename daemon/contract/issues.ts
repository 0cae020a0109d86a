import type { z } from 'zod';

/** `['network', 'host_ports', 0]` as `network.host_ports[0]`. */
export function fieldName(path: readonly PropertyKey[]): string {
  return path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    .join('')
    .replace(/^\./, '');
}

/** What is wrong with a value, in one sentence that names each field. */
export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length ? `${fieldName(path)}: ${message}` : message))
    .join('; ');
}
