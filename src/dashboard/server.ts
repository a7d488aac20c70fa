import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { timingSafeEqual } from 'hono/utils/buffer';
import type { Client } from '../client/client.ts';
import { runCommand } from '../client/commands.ts';
import { type Command, isVerb } from '../commands/command.ts';
import { DeputyError, messageOf } from '../core/errors.ts';
import { LOCAL, MAX_TASK_BYTES } from '../core/job.ts';
import { PAGE_OPERATIONS } from './operations.ts';

const LOOPBACK = '127.0.0.1';
const USER = { ...LOCAL, via: 'person' } as const;

/**
 * Serves the page on loopback, and returns its address. The token in it exists only in this process's memory. It is no
 * cookie, since a browser would send that to every other port of this machine too, an agent's dev server among them.
 */
export async function serveDashboard(client: Client): Promise<string> {
  const token = randomBytes(24).toString('base64url');
  const { html, policy } = page();
  let hosts: string[] = [];
  const app = new Hono();

  app.use(async (context, next) => {
    const { req: request } = context;
    context.header('Content-Security-Policy', policy);
    context.header('Referrer-Policy', 'no-referrer');
    context.header('X-Content-Type-Options', 'nosniff');
    context.header('Cache-Control', 'no-store');
    const [host = '', origin] = [request.header('Host'), request.header('Origin')];
    // Another name that resolves to loopback, or a page of another origin, is not ours.
    if (!hosts.includes(host) || (origin && origin !== `http://${host}`))
      return context.text('Wrong host or origin.', 403);
    const given =
      request.method === 'GET' ? request.query('token') : request.header('Authorization')?.replace(/^Bearer /, '');
    if (await timingSafeEqual(given ?? '', token)) return next();
    return context.text('This link is not valid, or no longer. Run `deputy dashboard` for a new one.', 401);
  });
  app.get('/', (context) => context.html(html));
  app.use(bodyLimit({ maxSize: 8 * MAX_TASK_BYTES }));
  app.post('/press', async (context) => {
    const command: Command = await context.req.json();
    if (!isVerb(command?.verb)) return context.notFound();
    const { cards } = await runCommand(command, client, USER);
    return context.json({ result: await cards('en') });
  });
  app.post('/api/:name', async (context) => {
    const name = PAGE_OPERATIONS.find((one) => one === context.req.param('name'));
    if (!name) return context.notFound();
    const result: unknown = await client.call(name, await context.req.json(), USER, { signal: context.req.raw.signal });
    return context.json({ result });
  });
  app.onError((error, context) => {
    if (error instanceof HTTPException) return error.getResponse();
    return context.text(messageOf(error), error instanceof DeputyError || error instanceof SyntaxError ? 400 : 500);
  });

  // The rest of the runner uses the real Request and Response.
  const server = serve({ fetch: app.fetch, hostname: LOOPBACK, port: 0, overrideGlobalObjects: false });
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  hosts = [`${LOOPBACK}:${port}`, `localhost:${port}`];
  return `http://${LOOPBACK}:${port}/?token=${token}`;
}

/** One document with its script and styles in it, and a policy under which nothing else can run or load. */
function page(): { html: string; policy: string } {
  const [script = '', style = ''] = ['page.js', 'page.css'].map((file) =>
    readFileSync(new URL(file, import.meta.url), 'utf8'),
  );
  const only = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;
  const sources = `script-src ${only(script)}; style-src ${only(style)}; connect-src 'self'; img-src data:`;
  return {
    policy: `default-src 'none'; ${sources}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
    html: [
      '<!doctype html><html lang="en"><meta charset="utf-8"><title>Deputy</title><link rel="icon" href="data:,">',
      '<meta name="viewport" content="width=device-width, initial-scale=1">',
      `<style>${style}</style><body><script type="module">${script}</script></body></html>`,
    ].join('\n'),
  };
}
