import { createHash } from 'node:crypto';
import { fit, imagesIn, sizeOf, tokensIn, withoutImages } from './context.ts';
import type { Entry, History } from './history.ts';
import { toMessages } from './messages.ts';
import { type Model, ModelError, type ModelRequest } from './model.ts';
import type { ModelReply, ToolSpec } from './model-request.ts';
import { takesImagesInResults } from './providers.ts';
import { summarise, withSummary } from './summary.ts';

interface Asking extends Pick<ModelRequest, 'signal' | 'onWait'> {
  redact(text: string): string;
  /** Tokens that went into a summary. */
  spent(usage: ModelReply['usage']): void;
}

/** Puts a history to the model, and keeps it within the model's context. */
export class Conversation {
  /** The tokens left for the history. A provider's refusal lowers it for the rest of the turn. */
  private room: number;
  private answersResults = false;

  constructor(
    private readonly model: Model,
    private readonly history: History,
    private readonly prompt: { system: string; tools: ToolSpec[] },
  ) {
    const prefix = JSON.stringify(prompt);
    this.room = model.inputTokens - tokensIn(prefix);
    history.setPromptHash(
      createHash('sha256')
        .update(model.label + prefix)
        .digest('hex'),
    );
  }

  async next(asking: Asking): Promise<ModelReply> {
    const { history, model } = this;
    const { signal, onWait } = asking;
    const fitted = fit(history.entries, this.room);
    if (fitted) await this.replaceHistory(fitted, asking);
    for (;;) {
      const { answersResults } = this;
      try {
        const imagesInResults = takesImagesInResults(model.settings);
        const messages = toMessages(history.entries, { imagesInResults, answersResults });
        return await model.complete({ ...this.prompt, signal, onWait, messages });
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        if (error.kind === 'role-order' && !answersResults) this.answersResults = true;
        else await this.replaceHistory(this.shrinkAfter(error), asking);
      }
    }
  }

  /** What had to go for lack of room is summarised first. The latest step stays, and so needs none. */
  private async replaceHistory(entries: Entry[], { signal, onWait, redact, spent }: Asking): Promise<void> {
    const { history, model, room } = this;
    const latest = history.entries.findLastIndex((entry) => entry.role === 'assistant' || entry.goal);
    const older = history.entries.slice(0, Math.max(latest, 0));
    const losesWork = sizeOf(history.entries) > room && older.some(({ role }) => role === 'assistant');
    const summary = losesWork ? await summarise(model, older, room, { signal, onWait }) : undefined;
    if (summary) spent(summary.usage);
    const summarised = summary?.text ? withSummary(entries, redact(summary.text)) : entries;
    history.rewrite(sizeOf(summarised) <= room ? summarised : entries);
  }

  /** A history that the provider may accept. It throws if none can help. */
  private shrinkAfter(error: ModelError): Entry[] {
    const { entries } = this.history;
    if (error.kind === 'bad-image' && imagesIn(entries).length) return withoutImages(entries, 0);
    // Some servers return reasoning and then refuse it, while others require it back. A rewrite drops it.
    const hasReasoning = entries.some(
      (entry) => 'parts' in entry && entry.parts.some(({ type }) => type === 'reasoning'),
    );
    if (error.kind === 'reasoning' && hasReasoning) return [...entries];
    if (error.kind !== 'too-long') throw error;
    const size = sizeOf(entries);
    this.room = Math.min(this.room, size * 0.8);
    const smaller = fit(entries, this.room);
    if (smaller && sizeOf(smaller) < size) return smaller;
    throw new ModelError(`${error.message} Shorten the message, or use a model with a larger context.`);
  }
}
