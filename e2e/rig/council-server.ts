import { createServer, type ServerResponse } from 'node:http';
import { CRITERIA, type Ruling } from '../../src/core/council.ts';
import { listen, readBody, sendJson } from './loopback.ts';

export interface ChatRequest {
  model: string;
  messages: { role: string; content: string }[];
  [setting: string]: unknown;
}

/** A ruling with scores to match, a whole answer, or a function that returns one of those or responds itself. */
type Reply = Ruling | object;
export type SeatScript = Reply | ((request: ChatRequest, response: ServerResponse) => unknown);

export function answerOf(ruling: Ruling, score = ruling === 'PASS' ? 5 : 1): object {
  const scores = Object.fromEntries(CRITERIA.map((name) => [name, score]));
  return { reason: `Scripted ${ruling}.`, scores, ruling };
}

export function sendChat(response: ServerResponse, content: string, doneReason = 'stop'): void {
  sendJson(response, { message: { role: 'assistant', content }, done: true, done_reason: doneReason });
}

/** Ollama's chat API on loopback, with one script a model. Change `script` to change the votes. */
export async function startCouncilServer(script: Record<string, SeatScript>) {
  const requests: ChatRequest[] = [];
  const server = createServer(async (request, response) => {
    if (request.url === '/api/tags')
      return sendJson(response, { models: Object.keys(script).map((name) => ({ name })) });
    if (request.url !== '/api/chat') return void response.writeHead(404).end('404 page not found');
    const { fields } = await readBody<ChatRequest>(request);
    requests.push(fields);
    const seat = script[fields.model];
    if (!seat) return sendJson(response, { error: `model '${fields.model}' not found` }, 404);
    const reply = typeof seat === 'function' ? await seat(fields, response) : seat;
    if (reply) sendChat(response, JSON.stringify(typeof reply === 'string' ? answerOf(reply as Ruling) : reply));
  });
  const { port, close } = await listen(server);
  const seats = Object.keys(script).map((model) => ({ model, weight: 1 }));
  /** A value for `gate.council`. */
  const config = { endpoint: `http://127.0.0.1:${port}`, seats, parallel: false, timeoutSeconds: 60 };
  return { config, script, requests, close };
}
