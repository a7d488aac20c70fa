import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Server as HttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { Client, StreamableHTTPClientTransport, type Tool } from '@modelcontextprotocol/client';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { messageOf } from '../core/errors.ts';
import type { McpLink, McpServer } from '../core/project.ts';
import { oneLine, tail } from '../core/text.ts';
import { spawnTethered } from '../process/tether.ts';

/** `npx` may have to download the server first. */
const START_MS = 60_000;
const CALL_MS = 30 * 60_000;

interface Launch {
  /** Never the clone: a server runs outside the sandbox, and `npx` would prefer what the agent had put there. */
  cwd: string;
  env: Record<string, string>;
  marker: string;
  signal: AbortSignal;
}

export interface OpenServers extends AsyncDisposable {
  links: McpLink[];
  /** Each that did not start, as "name (cause)". */
  down: string[];
}

/** Deputy is the client of each server, so that its command, variables and headers reach no agent. */
export async function openMcpServers(servers: Record<string, McpServer>, launch: Launch): Promise<OpenServers> {
  const stack = new AsyncDisposableStack();
  const down: string[] = [];
  const opening = Object.entries(servers).map(([name, server]) =>
    link(name, server, launch, stack).catch((error) => {
      down.push(`${name} (${oneLine(messageOf(error), 300)})`);
      return [];
    }),
  );
  return { links: (await Promise.all(opening)).flat(), down, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

async function link(name: string, server: McpServer, launch: Launch, stack: AsyncDisposableStack): Promise<McpLink> {
  const client = stack.adopt(new Client({ name: 'deputy', version: '1' }), (one) => one.close());
  const patience = { timeout: START_MS, signal: launch.signal };
  if (server.url) {
    const requestInit = { headers: server.headers };
    await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }), patience);
  } else {
    const env = { ...launch.env, ...server.env };
    const { child, exited, end } = spawnTethered(server.command ?? '', server.args, { ...launch, env });
    stack.defer(end);
    let said = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      said = tail(said + text, 250);
    });
    // The framing is the same in both directions. The client's own transport would start a process that can outlive us.
    const connected = client.connect(new StdioServerTransport(child.stdout, child.stdin), patience);
    await connected.catch(async (error) => {
      await Promise.all([end(), exited]);
      throw new Error(said || messageOf(error));
    });
  }
  const { tools } = await client.listTools(undefined, patience);
  return {
    name,
    tools,
    relay: await relay(name, client, tools, stack),
    async call(tool, input, signal) {
      const { isError, content } = await client.callTool(
        { name: tool, arguments: input },
        { signal, timeout: CALL_MS },
      );
      const text = content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
      return { ok: !isError, text };
    },
  };
}

async function relay(name: string, client: Client, tools: Tool[], stack: AsyncDisposableStack) {
  const token = randomUUID();
  const handler = createMcpHandler(() => {
    const options = { capabilities: { tools: {} }, instructions: client.getInstructions() };
    const server = new Server({ name, version: '1' }, options);
    server.setRequestHandler('tools/list', () => ({ tools }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
      client.callTool({ name: params.name, arguments: params.arguments }, { signal: mcpReq.signal, timeout: CALL_MS }),
    );
    return server;
  });
  const app = new Hono().use(bearerAuth({ token })).all('/', ({ req }) => handler.fetch(req.raw));
  const http = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false }) as HttpServer;
  stack.defer(() => {
    http.close().closeAllConnections();
    return handler.close();
  });
  await once(http, 'listening');
  return { url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/`, token };
}
