import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { expect, test } from 'vitest';
import { listen } from '../../e2e/rig/loopback.ts';
import { answerBrowsers } from './browsers.ts';

test('a browser is never asked for a login: it gets through to an allowed host, and is refused another', async () => {
  const server = createServer().on('connect', ({ headers }, socket) => {
    socket.end(`HTTP/1.1 ${headers['proxy-authorization'] ? 200 : 407} X\r\n\r\n`);
  });
  answerBrowsers(server, 'token', (host, port) => host === 'cdn.example' && port === 443);
  const { port, close } = await listen(server);
  async function statusOf(path, agent) {
    const sent = request({ host: '127.0.0.1', port, method: 'CONNECT', path, headers: { 'user-agent': agent } });
    const [response, socket] = await once(sent.end(), 'connect');
    socket.destroy();
    return response.statusCode;
  }
  expect(await statusOf('cdn.example:443', 'Mozilla/5.0')).toBe(200);
  expect(await statusOf('other.example:443', 'Mozilla/5.0')).toBe(403);
  expect(await statusOf('cdn.example:443', 'git/2')).toBe(407);
  await close();
});
