import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface SentFile {
  name: string;
  text: string;
}

/** Listens on a free loopback port. */
export async function listen(server: Server): Promise<{ port: number; close(): Promise<void> }> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** For a program that must be told its port. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A JSON or multipart request. */
export async function readBody<Fields>(request: IncomingMessage): Promise<{ fields: Fields; files: SentFile[] }> {
  const body = await buffer(request);
  const type = request.headers['content-type'] ?? '';
  if (!type.startsWith('multipart/')) return { fields: JSON.parse(body.toString() || '{}'), files: [] };
  const fields: Record<string, string> = {};
  const files: SentFile[] = [];
  for (const [key, value] of await new Response(body, { headers: { 'content-type': type } }).formData()) {
    if (typeof value === 'string') fields[key] = value;
    else files.push({ name: value.name, text: await value.text() });
  }
  return { fields: fields as Fields, files };
}

export function sendJson(response: ServerResponse, body: unknown, status = 200): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** What a bot has sent to a chat service's stand-in. */
export class Inbox<Message extends { text: string }> {
  readonly messages: Message[] = [];
  /** Why each request that the real service would have refused was refused. A test expects none. */
  readonly refused: string[] = [];
  readonly #seen = new Set<Message>();

  /** The oldest matching message that no earlier call has returned, waiting for it if need be. */
  async next(match: string | RegExp | ((message: Message) => unknown), timeout = 90_000): Promise<Message> {
    const matches = (message: Message): unknown => {
      if (typeof match === 'function') return match(message);
      return typeof match === 'string' ? message.text.includes(match) : match.test(message.text);
    };
    for (const deadline = Date.now() + timeout; ; await sleep(20)) {
      const unseen = this.messages.filter((message) => !this.#seen.has(message));
      const found = unseen.find(matches);
      if (found) {
        this.#seen.add(found);
        return found;
      }
      if (Date.now() > deadline) {
        const others = { unseen: unseen.map(({ text }) => text), refused: this.refused };
        throw new Error(`No message matches ${match}. ${JSON.stringify(others, null, 2)}`);
      }
    }
  }

  /** Makes `next` pass over everything so far. */
  skipAll(): void {
    for (const message of this.messages) this.#seen.add(message);
  }
}
