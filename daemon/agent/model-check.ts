import { z } from 'zod';
import type { AgentConfig } from '../contract/config/agent.ts';
import type { Finding } from '../contract/doctor.ts';
import { messageOf } from '../contract/errors.ts';
import { callsOf } from './history.ts';
import { Model, specOf } from './model.ts';
import type { ModelReply } from './model-request.ts';

const TIMEOUT_MS = 300_000;
const WORD = 'juniper';
const ECHO = specOf({ name: 'echo', description: 'Repeats a word.', input: z.object({ word: z.string() }) });

const failure = (detail: string, remedy?: string): Finding => ({
  check: 'model',
  status: 'warn',
  detail,
  remedy,
});

/** Asks the configured model for one tool call, and says what is wrong with the answer. */
export async function checkModel(config: AgentConfig): Promise<Finding> {
  const abort = new AbortController();
  const timer = setTimeout(
    () => abort.abort(new Error('The model gave no answer in five minutes.')),
    TIMEOUT_MS,
  );
  try {
    const model = Model.require(config);
    const reply = await model.complete({
      system: 'You answer by calling tools.',
      messages: [{ role: 'user', content: `Call echo with the word ${WORD}.` }],
      tools: [ECHO],
      signal: abort.signal,
      // A check tells of the first failure, where a turn would try again.
      onWait: (why) => {
        throw new Error(why);
      },
    });
    return judge(model.label, reply);
  } catch (error) {
    return failure(messageOf(error));
  } finally {
    clearTimeout(timer);
  }
}

function judge(label: string, { parts, finish }: ModelReply): Finding {
  const [call] = callsOf(parts);
  if (!call && finish === 'length')
    return failure(
      `${label} ran out of output before it called a tool.`,
      'Raise agent.max_output_tokens and agent.context_tokens.',
    );
  if (!call)
    return failure(
      `${label} answered in words, and called no tool.`,
      "Choose a model that is trained to call tools, and turn on its server's support for them.",
    );
  if (call.toolName !== ECHO.name || !JSON.stringify(call.input).toLowerCase().includes(WORD))
    return failure(`${label} did not call the tool as it was asked to.`, 'Choose a stronger model.');
  return { check: 'model', status: 'ok', detail: `${label} called a tool` };
}
