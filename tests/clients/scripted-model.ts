import { text } from 'node:stream/consumers';
import { serve } from '../../tools/browser/serve';

const events = (response, list) =>
  response
    .writeHead(200, { 'content-type': 'text/event-stream' })
    .end(
      list.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join(''),
    );

/** Each provider's way to stream one tool call, or else some words. */
const REPLIES = {
  '/messages': (call, id, words) => [
    {
      type: 'message_start',
      message: {
        id,
        type: 'message',
        role: 'assistant',
        model: 'scripted',
        content: [],
        usage: { input_tokens: 1, output_tokens: 1 },
      },
    },
    {
      type: 'content_block_start',
      index: 0,
      content_block: call ? { type: 'tool_use', id, name: call.name, input: {} } : { type: 'text', text: '' },
    },
    {
      type: 'content_block_delta',
      index: 0,
      delta: call
        ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
        : { type: 'text_delta', text: words },
    },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ],
  '/responses': (call, id, words) => [
    { type: 'response.created', response: { id } },
    {
      type: 'response.output_item.done',
      item: call
        ? { type: 'function_call', call_id: id, name: call.name, arguments: JSON.stringify(call.input) }
        : { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: words }] },
    },
    { type: 'response.completed', response: { id } },
  ],
  ':streamGenerateContent': (call, _, words) => [
    {
      candidates: [
        {
          content: {
            role: 'model',
            parts: [call ? { functionCall: { name: call.name, args: call.input } } : { text: words }],
          },
          finishReason: 'STOP',
        },
      ],
    },
  ],
};

/** A model on loopback that makes these calls in turn, then answers, and records all that it is sent. */
export async function scriptedModel(calls, answerTo = () => 'Done.') {
  const sent = [];
  const left = [...calls];
  const server = await serve(async (request, response) => {
    const body = await text(request);
    const reply = Object.entries(REPLIES).find(([path]) => request.url.split('?')[0].endsWith(path))?.[1];
    if (!reply) return response.writeHead(404).end();
    sent.push(body);
    // Clients also ask for titles and summaries, with no tools.
    const call = left[0] && body.includes(`"${left[0].name}"`) ? left.shift() : undefined;
    events(response, reply(call, `call_${sent.length}`, answerTo(body)));
  });
  return { ...server, sent };
}
