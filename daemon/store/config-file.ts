import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { Config } from '../contract/config/index.ts';
import { messageOf } from '../contract/errors.ts';
import { fieldName } from '../contract/issues.ts';
import { slipIn } from '../util/yaml-slips.ts';

/** Reads `file`, or else the home's `conifer.yaml` if there is one. Every mistake is named with its line. */
export function loadConfig(home: string, file?: string): Config {
  const path = file ?? join(home, 'conifer.yaml');
  if (!file && !existsSync(path)) return Config.parse({});

  const lines = new LineCounter();
  const text = readConfig(path);
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false });
  const at = (offset: number, message: string) => {
    const { line } = lines.linePos(offset);
    return `${path}, line ${line}: ${slipIn(text.split('\n')[line - 1]) ?? message}`;
  };
  const [syntax] = document.errors;
  if (syntax) throw new Error(at(syntax.pos[0], syntax.message));

  // `*.example.com` without quotes is an alias to YAML.
  visit(document, {
    Alias(_key, alias) {
      if (!alias.resolve(document))
        throw new Error(at(alias.range?.[0] ?? 0, `put *${alias.source} in quotes`));
    },
  });

  const result = Config.safeParse(document.toJS() ?? {}, { reportInput: true });
  if (result.success) return result.data;
  const mistakes = result.error.issues.flatMap(explain);
  throw new Error(mistakes.map(([field, message]) => at(offsetOf(document, field), message)).join('\n'));
}

function readConfig(path: string): string {
  try {
    // The parser takes no lone CR for a line end, so a first comment would swallow such a file.
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)).replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new Error(`Can't read the config ${path} as UTF-8 text: ${messageOf(error)}`);
  }
}

function explain(issue: z.core.$ZodIssue): [field: PropertyKey[], message: string][] {
  if (issue.code !== 'unrecognized_keys') {
    const message = issue.input === null ? 'it has no value. Give one, or take the line out.' : issue.message;
    return [[issue.path, `${fieldName(issue.path) || 'the file'}: ${message}`]];
  }
  return issue.keys.map((key) => {
    const field = [...issue.path, key];
    const hint = /[A-Z-]/.test(key)
      ? 'Keys are in lower case, with underscores'
      : 'See config/conifer.example.yaml';
    return [field, `unknown key "${fieldName(field)}". ${hint}.`];
  });
}

/** Where a field is written, or else the nearest of its parents that is. */
function offsetOf(document: Document, field: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of field) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const written = pair?.key ?? node;
    if (isNode(written) && written.range) offset = written.range[0];
  }
  return offset;
}
