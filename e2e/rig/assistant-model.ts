import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { listen, readBody } from './loopback.ts';

interface ChatMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | { text?: string }[] | null;
}

export interface ModelRequest {
  messages: ChatMessage[];
  tools?: { function: { name: string; description: string; parameters: unknown } }[];
}

export type AssistantTurn = string | { tool: string; input: Record<string, unknown> };

/** A turn that never comes. */
export const SILENCE = '<silence>';

/** OpenClaw follows the user's words with a block of its own, in the user's role. */
const HOST_BLOCK = '<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>';

const textOf = ({ content }: ChatMessage): string =>
  typeof content === 'string' ? content : (content ?? []).map(({ text }) => text).join('\n');

/**
 * The model behind OpenClaw's own assistant. When its script runs out it says "Tool said: " and the last tool's
 * result, or "Assistant here." if it called none.
 */
export async function startAssistantModel() {
  const requests: ModelRequest[] = [];
  const scenes: { match: string; turns: AssistantTurn[] }[] = [];

  function turnFor({ messages }: ModelRequest): AssistantTurn {
    const asked = messages.findLastIndex((one) => one.role === 'user' && !textOf(one).startsWith(HOST_BLOCK));
    const prompt = messages.slice(asked, asked + 1).map(textOf)[0] ?? '';
    const results = messages.slice(asked).filter(({ role }) => role === 'tool');
    const scripted = scenes.findLast(({ match }) => prompt.includes(match))?.turns[results.length];
    const last = results.at(-1);
    return scripted ?? (last ? `Tool said: ${textOf(last).slice(0, 3000)}` : 'Assistant here.');
  }

  const { port, close } = await listen(
    createServer(async (request, response) => {
      if (!request.url?.endsWith('/chat/completions')) return void response.writeHead(404).end();
      const { fields } = await readBody<ModelRequest>(request);
      requests.push(fields);
      const turn = turnFor(fields);
      if (turn !== SILENCE) response.writeHead(200, { 'content-type': 'text/event-stream' }).end(streamOf(turn));
    }),
  );

  return {
    requests,
    close,
    /** When the user's message contains `match`, the model takes these turns. The newest scene wins. */
    scene: (match: string, ...turns: AssistantTurn[]) => void scenes.push({ match, turns }),
    /** All that the model has been sent, as one text. */
    heard: () => requests.flatMap(({ messages }) => messages.map(textOf)).join('\n'),
    /** Its part of openclaw.json. */
    config: {
      models: {
        mode: 'replace',
        providers: {
          scripted: {
            baseUrl: `http://127.0.0.1:${port}/v1`,
            apiKey: 'dummy',
            api: 'openai-completions',
            models: [{ id: 'assistant', name: 'assistant', contextWindow: 1_000_000, maxTokens: 4096 }],
          },
        },
      },
      agents: { defaults: { model: { primary: 'scripted/assistant' } } },
    },
  };
}

function streamOf(turn: AssistantTurn): string {
  const chunk = (delta: object, finish_reason: string | null): string =>
    `data: ${JSON.stringify({ id: 'scripted', object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
  if (typeof turn === 'string') {
    return `${chunk({ role: 'assistant', content: turn }, null)}${chunk({}, 'stop')}data: [DONE]\n\n`;
  }
  const call = { name: turn.tool, arguments: JSON.stringify(turn.input) };
  const tool_calls = [{ index: 0, id: `call_${randomUUID().slice(0, 8)}`, type: 'function', function: call }];
  return `${chunk({ role: 'assistant', tool_calls }, null)}${chunk({}, 'tool_calls')}data: [DONE]\n\n`;
}
