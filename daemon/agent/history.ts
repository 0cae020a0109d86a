import type { AssistantContent, ToolCallPart } from 'ai';
import type { AgentDatabase } from './database.ts';
import type { ImageFiles } from './image-files.ts';
import type { ToolResult } from './tools/tool.ts';

export type ToolCall = ToolCallPart & { input: Record<string, unknown> };
export type Part = Extract<AssistantContent[number], { type: 'text' | 'reasoning' }> | ToolCall;
export type Observation = Pick<ToolResult, 'text' | 'image' | 'failed'>;

export interface UserEntry {
  role: 'user';
  text: string;
  /** It states a goal. The entries after the last such one belong to the current work. */
  goal?: boolean;
  /** Entries before or after this goal were dropped to save context. */
  gap?: boolean;
  /** What the model wrote down of them. */
  summary?: string;
  /** What the page showed at the time. */
  seen: Observation[];
}

/** One answer of the model. It holds the result of each of its calls, so the two can't be parted. */
export interface AssistantEntry {
  role: 'assistant';
  parts: Part[];
  seen: Observation[];
}

export type Entry = UserEntry | AssistantEntry;

export const callsOf = (parts: Part[]): ToolCall[] => parts.filter((part) => part.type === 'tool-call');

export const textOf = (parts: Part[]): string =>
  parts
    .flatMap((part) => (part.type === 'text' ? part.text : []))
    .join('\n')
    .trim();

/** Marks thinking that is meant to be read and remembered, as a sentence before a call is. */
export const asNote = (part: Part): Part => ({
  ...part,
  providerOptions: { ...part.providerOptions, conifer: { note: true } },
});

/** The parts with each note as plain text. */
export const withNotesAsText = (parts: Part[]): Part[] =>
  parts.map((part) =>
    part.type === 'reasoning' && part.providerOptions?.conifer ? { type: 'text', text: part.text } : part,
  );

/** What the model remembers. Each change is stored at once, and leaves a history that a provider accepts. */
export class History {
  private list: Entry[];

  constructor(
    private readonly db: AgentDatabase,
    private readonly images: ImageFiles,
  ) {
    const rows = db.prepare<[], string>('SELECT entry FROM history ORDER BY place').pluck().all();
    this.list = rows.map((row) => images.parse<Entry>(row));
  }

  get entries(): readonly Entry[] {
    return this.list;
  }

  add(entry: Entry): void {
    this.put(this.list.length, entry);
    this.list.push(entry);
  }

  /** Sets the result of one call of the latest step. */
  setResult(step: AssistantEntry, call: number, { text, image, failed }: Observation): void {
    step.seen[call] = { text, image, failed };
    this.put(this.list.lastIndexOf(step), step);
  }

  /** Replaces everything. The model's reasoning goes, since providers bind it to all that came before it. */
  rewrite(entries: readonly Entry[]): void {
    const list = entries
      .map((entry) => (entry.role === 'user' ? entry : { ...entry, parts: withoutReasoning(entry.parts) }))
      .filter((entry) => entry.role === 'user' || entry.parts.length);
    this.db.transaction(() => {
      this.db.exec('DELETE FROM history');
      for (const [place, entry] of list.entries()) this.put(place, entry);
    })();
    this.list = list;
  }

  /** Records which model, prompt and tools precede the history. A change drops the model's reasoning. */
  setPromptHash(promptHash: string): void {
    this.db.transaction(() => {
      const update = this.db.prepare(
        'UPDATE task SET prompt_hash = @promptHash WHERE prompt_hash != @promptHash',
      );
      if (update.run({ promptHash }).changes) this.rewrite(this.list);
    })();
  }

  private put(place: number, entry: Entry): void {
    this.db.prepare('INSERT OR REPLACE INTO history VALUES (?, ?)').run(place, this.images.stringify(entry));
  }
}

function withoutReasoning(parts: Part[]): Part[] {
  return withNotesAsText(parts).flatMap((part) => {
    // OpenAI's item ids tie a part to the reasoning before it.
    const { openai, ...providerOptions } = part.providerOptions ?? {};
    const kept = openai?.phase ? { ...providerOptions, openai: { phase: openai.phase } } : providerOptions;
    return part.type === 'reasoning' ? [] : { ...part, providerOptions: kept };
  });
}
