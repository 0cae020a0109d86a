import { isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { ConiferError } from '../../contract/errors.ts';
import { slipIn } from '../../util/yaml-slips.ts';

export type Path = readonly PropertyKey[];

export interface Mistake {
  file: string;
  line: number;
  message: string;
}

const SHOWN = 10;
/** Finding a mistake's line searches its map. */
const MOST_EXPLAINED = 100;

export function invalidSkill(...mistakes: Mistake[]): ConiferError {
  const first = mistakes.toSorted((a, b) => a.line - b.line).slice(0, SHOWN);
  const lines = first.map(({ file, line, message }) => `${file}:${line}: ${message}`);
  return new ConiferError('invalid-skill', lines.join('\n'), {
    file: first[0]?.file,
    line: first[0]?.line,
    mistakes: first,
  });
}

/** A YAML text that can say on which line each of its values is. */
export class YamlSource {
  private readonly lines = new LineCounter();
  private readonly document;

  constructor(
    private readonly file: string,
    text: string,
    private readonly firstLine = 1,
  ) {
    // The parser's own search for a repeated key compares every pair of keys, which can take many seconds.
    const options = { prettyErrors: false, logLevel: 'error', uniqueKeys: false } as const;
    this.document = parseDocument(text, { lineCounter: this.lines, ...options });
    const [error] = this.document.errors;
    if (error) {
      const written = text.split('\n')[this.lines.linePos(error.pos[0]).line - 1];
      const message = slipIn(written) ?? `${error.message}.`;
      throw invalidSkill({ file, line: this.lineAt(error.pos[0]), message });
    }
    visit(this.document, {
      Map: (_, { items }) => {
        const seen = new Set<unknown>();
        for (const { key } of items) {
          if (!isScalar(key)) continue;
          const message = `Map keys must be unique, and "${key.value}" comes twice.`;
          if (seen.has(key.value))
            throw invalidSkill({ file, line: this.lineAt(key.range?.[0] ?? 0), message });
          seen.add(key.value);
        }
      },
      // 007 and 1.50 are a code and a price, which a number would turn into 7 and 1.5.
      Scalar(_, node) {
        if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
      },
    });
  }

  parse<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    const parsed = schema.safeParse(this.value(), { reportInput: true });
    if (parsed.success) return parsed.data;
    throw invalidSkill(
      ...parsed.error.issues.slice(0, MOST_EXPLAINED).flatMap((issue) => this.explain(issue)),
    );
  }

  mistake(path: Path, message: string): Mistake {
    return { file: this.file, line: this.lineOf(path), message };
  }

  private value(): unknown {
    try {
      // A key with nothing after it is as good as left out.
      return this.document.toJS({ reviver: (_, value) => value ?? undefined }) ?? {};
    } catch (error) {
      throw invalidSkill(this.mistake([], `${(error as Error).message}.`));
    }
  }

  private explain(issue: z.core.$ZodIssue): Mistake[] {
    const { path } = issue;
    if (issue.code === 'unrecognized_keys')
      return issue.keys
        .slice(0, SHOWN)
        .map((key) => this.mistake([...path, key], `"${key}" is not a key that belongs here.`));
    const key = path.findLast((part) => typeof part === 'string');
    if (issue.input === undefined) return [this.mistake(path, `"${key}" is missing.`)];
    const message =
      issue.code === 'invalid_key'
        ? issue.issues[0]?.message
        : issue.message.replace('Invalid discriminator value. Expected', 'Write one of');
    return [this.mistake(path, key ? `${key}: ${message}` : `${message}`)];
  }

  /** The line of the value at `path`, or of the nearest thing round it that exists. */
  private lineOf(path: Path): number {
    if (!path.length) return this.firstLine;
    const parent = this.document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
      : this.document.getIn(path, true);
    return isNode(node) && node.range ? this.lineAt(node.range[0]) : this.lineOf(path.slice(0, -1));
  }

  private lineAt(offset: number): number {
    return this.lines.linePos(offset).line + this.firstLine - 1;
  }
}
