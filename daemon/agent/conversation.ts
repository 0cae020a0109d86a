import { createHash } from 'node:crypto';
import { fit, imagesIn, sizeOf, tokensIn, withoutImages } from './context.ts';
import type { Entry, History } from './history.ts';
import { toMessages } from './messages.ts';
import { type Model, ModelError, type ModelReply, type ModelRequest, type ToolSpec } from './model.ts';

/** Puts a history to the model, and keeps it within the model's context. */
export class Conversation {
  /** The tokens left for the history. A provider's refusal lowers it for the rest of the turn. */
  private room: number;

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

  async next(request: Pick<ModelRequest, 'signal' | 'onWait'>): Promise<ModelReply> {
    const { history, model } = this;
    const fitted = fit(history.entries, this.room);
    if (fitted) history.rewrite(fitted);
    for (;;) {
      try {
        const messages = toMessages(history.entries, model.settings.provider !== 'openai-compatible');
        return await model.complete({ ...this.prompt, ...request, messages });
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        history.rewrite(this.shrinkAfter(error));
      }
    }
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
