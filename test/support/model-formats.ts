// Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini's contents, read into one shape.
import { anthropicEvents, chatEvents, geminiEvents, responsesEvents } from './model-streams.ts';

export interface Heard {
  system: string;
  tools: { name: string; description: string; schema: Record<string, unknown> }[];
  messages: {
    role: 'user' | 'assistant' | 'tool';
    text: string;
    /** In base64. */
    images: string[];
    calls: { id: string; name: string; input: unknown }[];
    callId?: string;
    /** Of its thinking. */
    signature?: string;
  }[];
}

const OUTPUT_TOKENS = 20;
const CACHED_TOKENS = 100;

const partsOf = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

function message(role, content, more = {}) {
  const parts = partsOf(content);
  const images = parts
    .map((part) => part.source?.data ?? part.image_url?.url ?? part.image_url)
    .filter(Boolean)
    .map((data) => data.replace(/^data:.*?,/, ''));
  return { role, text: parts.flatMap((part) => part.text ?? []).join('\n'), images, calls: [], ...more };
}

const anthropic = {
  key: (headers) => headers['x-api-key'],
  error: (status, message) => ({
    type: 'error',
    error: { type: { 401: 'authentication_error', 429: 'rate_limit_error' }[status] ?? 'api_error', message },
  }),
  tooLong: (tokens, limit) => `prompt is too long: ${tokens} tokens > ${limit} maximum`,
  read(body): Heard {
    if (!body.max_tokens) throw new Error('max_tokens is required');
    if (JSON.stringify(body).split('"cache_control":').length > 5)
      throw new Error('At most 4 blocks may have cache_control');
    const messages = body.messages.flatMap(({ role, content }) => {
      const parts = partsOf(content);
      if (!parts.length || parts.some((part) => part.type === 'text' && !part.text.trim()))
        throw new Error('Messages and text blocks must not be empty');
      if (role === 'user')
        return parts.map((part) =>
          part.type === 'tool_result'
            ? message('tool', part.content, { callId: part.tool_use_id })
            : message('user', [part]),
        );
      const calls = parts
        .filter((part) => part.type === 'tool_use')
        .map(({ id, name, input }) => ({ id, name, input }));
      return message(role, parts, { calls, signature: parts[0].signature });
    });
    const tools = (body.tools ?? []).map((tool) => ({ ...tool, schema: tool.input_schema }));
    return { system: message('system', body.system).text, tools, messages };
  },
  write: ({ id, text, thinking = 'Let me think.', calls, cutOff, finish, tokens, signature }) => ({
    type: 'message',
    id: `msg_${id}`,
    role: 'assistant',
    model: 'scripted',
    content: [
      { type: 'thinking', thinking, signature },
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map((call) => ({ type: 'tool_use', ...call })),
    ],
    stop_reason: finish ?? (cutOff ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn'),
    usage: {
      input_tokens: tokens - CACHED_TOKENS,
      cache_read_input_tokens: CACHED_TOKENS,
      output_tokens: OUTPUT_TOKENS,
    },
  }),
};

const openai = {
  key: (headers) => headers.authorization?.replace('Bearer ', ''),
  error: (_status, message) => ({
    error: { message, type: 'invalid_request_error', param: null, code: null },
  }),
  tooLong: (tokens, limit) =>
    `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${tokens} tokens.`,
};

const isSystem = ({ role }) => role === 'system' || role === 'developer';
const systemOf = (items) =>
  items
    .filter(isSystem)
    .map(({ content }) => message('system', content).text)
    .join('\n');

const chat = {
  ...openai,
  read(body): Heard {
    const messages = body.messages
      .filter((each) => !isSystem(each))
      .map(({ role, content, tool_calls = [], tool_call_id }) => {
        if (role === 'tool' && typeof content !== 'string') throw new Error('A tool message holds text only');
        const calls = tool_calls.map(({ id, function: { name, arguments: input } }) => ({
          id,
          name,
          input: JSON.parse(input),
        }));
        return message(role, content, { calls, callId: tool_call_id });
      });
    const tools = (body.tools ?? []).map(({ function: tool }) => ({ ...tool, schema: tool.parameters }));
    return { system: systemOf(body.messages), tools, messages };
  },
  write: ({ id, text, calls, cutOff, finish, tokens }) => ({
    id: `chatcmpl-${id}`,
    object: 'chat.completion',
    created: 1,
    model: 'scripted',
    choices: [
      {
        index: 0,
        finish_reason: finish ?? (cutOff ? 'length' : calls.length ? 'tool_calls' : 'stop'),
        message: {
          role: 'assistant',
          content: text ?? null,
          tool_calls: calls.map(({ id, name, input }) => ({
            id,
            type: 'function',
            function: { name, arguments: JSON.stringify(input) },
          })),
        },
      },
    ],
    usage: {
      prompt_tokens: tokens,
      completion_tokens: OUTPUT_TOKENS,
      total_tokens: tokens + OUTPUT_TOKENS,
      prompt_tokens_details: { cached_tokens: CACHED_TOKENS },
    },
  }),
};

const responses = {
  ...openai,
  read(body): Heard {
    const messages = [];
    for (const item of body.input.filter((each) => !isSystem(each))) {
      if (item.type === 'item_reference') throw new Error(`Item ${item.id} not found: nothing is stored`);
      if (item.type === 'function_call') {
        if (messages.at(-1)?.role !== 'assistant') messages.push(message('assistant', []));
        messages.at(-1).calls.push({ id: item.call_id, name: item.name, input: JSON.parse(item.arguments) });
      } else if (item.type === 'function_call_output')
        messages.push(message('tool', item.output, { callId: item.call_id }));
      else messages.push(message(item.role, item.content));
    }
    const tools = (body.tools ?? []).map((tool) => ({ ...tool, schema: tool.parameters }));
    return { system: systemOf(body.input), tools, messages };
  },
  write: ({ id, text, calls, cutOff, tokens }) => ({
    id: `resp_${id}`,
    object: 'response',
    created_at: 1,
    model: 'scripted',
    incomplete_details: cutOff ? { reason: 'max_output_tokens' } : null,
    output: [
      ...(text
        ? [
            {
              type: 'message',
              id: `msg_${id}`,
              role: 'assistant',
              content: [{ type: 'output_text', text, annotations: [] }],
            },
          ]
        : []),
      ...calls.map(({ id, name, input }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(input),
      })),
    ],
    usage: {
      input_tokens: tokens,
      input_tokens_details: { cached_tokens: CACHED_TOKENS },
      output_tokens: OUTPUT_TOKENS,
    },
  }),
};

const THOUGHT_SIGNATURE = 'c2NyaXB0ZWQ=';

const gemini = {
  key: (headers) => headers['x-goog-api-key'],
  error: (code, message) => ({ error: { code, message, status: 'INVALID_ARGUMENT' } }),
  tooLong: (tokens, limit) =>
    `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${limit}).`,
  read(body): Heard {
    // A result belongs to the call in the same place.
    let [called, answered] = [0, 0];
    const messages = body.contents.flatMap(({ role, parts }) => {
      if (role === 'user')
        return parts.map(({ functionResponse: result, inlineData, text }) =>
          result
            ? message('tool', result.response.content, { callId: `call_${answered++}` })
            : message('user', [{ text, source: inlineData }]),
        );
      const calling = parts.filter(({ functionCall }) => functionCall);
      if (calling.length && calling[0].thoughtSignature !== THOUGHT_SIGNATURE)
        throw new Error('Function call is missing a thought_signature');
      const calls = calling.map(({ functionCall: { name, args } }) => ({
        id: `call_${called++}`,
        name,
        input: args,
      }));
      return message('assistant', parts, { calls });
    });
    const tools = (body.tools?.[0].functionDeclarations ?? []).map((tool) => ({
      ...tool,
      schema: tool.parametersJsonSchema ?? tool.parameters ?? { type: 'object' },
    }));
    return { system: message('system', body.systemInstruction?.parts).text, tools, messages };
  },
  write({ text, calls, cutOff, finish, tokens }) {
    const parts = calls.map(({ name, input }, index) => ({
      functionCall: { name, args: input },
      thoughtSignature: index ? undefined : THOUGHT_SIGNATURE,
    }));
    return {
      candidates: [
        {
          content: { role: 'model', parts: text ? [{ text }, ...parts] : parts },
          finishReason: finish ?? (cutOff ? 'MAX_TOKENS' : 'STOP'),
        },
      ],
      usageMetadata: {
        promptTokenCount: tokens,
        cachedContentTokenCount: CACHED_TOKENS,
        candidatesTokenCount: OUTPUT_TOKENS,
      },
    };
  },
};

export const formats = {
  '/v1/messages': { ...anthropic, events: anthropicEvents },
  '/v1/chat/completions': { ...chat, events: chatEvents },
  '/v1/responses': { ...responses, events: responsesEvents },
  '/v1/models/scripted:streamGenerateContent?alt=sse': { ...gemini, events: geminiEvents },
};
