// Each provider's whole answer as the server-sent events of its stream. Text and arguments come in two pieces.

const halves = (text) => {
  const characters = [...text];
  const middle = Math.floor(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')];
};

export function anthropicEvents({ content, stop_reason, usage, ...message }) {
  const blocks = content.flatMap((block, index) => {
    const [start, deltas] = {
      thinking: () => [
        { ...block, thinking: '', signature: '' },
        [
          { type: 'thinking_delta', thinking: block.thinking },
          { type: 'signature_delta', signature: block.signature },
        ],
      ],
      text: () => [{ ...block, text: '' }, halves(block.text).map((text) => ({ type: 'text_delta', text }))],
      tool_use: () => [
        { ...block, input: {} },
        halves(JSON.stringify(block.input)).map((json) => ({ type: 'input_json_delta', partial_json: json })),
      ],
    }[block.type]();
    return [
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  return [
    { type: 'message_start', message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
    ...blocks,
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
    { type: 'message_stop' },
  ];
}

export function chatEvents({ choices: [{ message, finish_reason }], usage, ...completion }) {
  const deltas = [
    { role: 'assistant' },
    ...halves(message.content ?? '').map((content) => ({ content })),
    ...message.tool_calls.flatMap(({ function: { name, arguments: input }, ...call }, index) => [
      { tool_calls: [{ ...call, index, function: { name, arguments: '' } }] },
      ...halves(input).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  const chunk = (choices, more = {}) => ({
    ...completion,
    object: 'chat.completion.chunk',
    choices,
    ...more,
  });
  return [
    ...deltas.map((delta) => chunk([{ index: 0, delta }])),
    chunk([{ index: 0, delta: {}, finish_reason }]),
    chunk([], { usage }),
  ];
}

export function responsesEvents(response) {
  const items = response.output.flatMap((item, output_index) => {
    const isText = item.type === 'message';
    const type = isText ? 'response.output_text.delta' : 'response.function_call_arguments.delta';
    const begun = isText ? { ...item, content: [] } : { ...item, arguments: '' };
    return [
      { type: 'response.output_item.added', output_index, item: begun },
      ...halves(isText ? item.content[0].text : item.arguments).map((delta) => ({
        type,
        item_id: item.id,
        output_index,
        delta,
      })),
      { type: 'response.output_item.done', output_index, item: { ...item, status: 'completed' } },
    ];
  });
  return [
    { type: 'response.created', response: { ...response, output: [] } },
    ...items,
    { type: response.incomplete_details ? 'response.incomplete' : 'response.completed', response },
  ];
}

export function geminiEvents({ candidates: [{ content, finishReason }], usageMetadata }) {
  const parts = content.parts.flatMap((part) =>
    part.text ? halves(part.text).map((text) => ({ text })) : part,
  );
  return [
    ...parts.map((part) => ({ candidates: [{ content: { role: 'model', parts: [part] } }] })),
    { candidates: [{ content: { role: 'model', parts: [{ text: '' }] }, finishReason }], usageMetadata },
    { usageMetadata },
  ];
}
