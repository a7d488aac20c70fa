import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createMitmCA, disposeMitmCASync } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js';
import { mintLeafCert } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js';
import { expect, onTestFinished, test } from 'vitest';
import { sandboxAround } from '../../e2e/rig/sandbox.ts';

/** A company's proxy on loopback, behind which a stand-in answers for nodejs.org. */
async function standIn(root) {
  const ca = createMitmCA({});
  disposeMitmCASync(ca);
  const { certPem, keyPem } = mintLeafCert(ca, 'nodejs.org');
  const arrived = [];
  const site = createTlsServer({ cert: certPem, key: keyPem }, ({ method, url }, response) => {
    arrived.push(`${method} ${url}`);
    response.end('page\n');
  });
  const proxy = createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    site.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  writeFileSync(join(root, 'company.pem'), ca.certPem);
  const env = {
    HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    NODE_EXTRA_CA_CERTS: join(root, 'company.pem'),
  };
  return { arrived, env };
}

test('a public host is read with no question, and sending to it is one', async () => {
  const root = mkdtempSync(join(tmpdir(), 'public-'));
  for (const name of ['home', 'clone']) mkdirSync(join(root, name));
  const { arrived, env } = await standIn(root);
  const sandbox = sandboxAround(join(root, 'clone'), { PATH: process.env.PATH, HOME: join(root, 'home'), ...env });
  onTestFinished(() => sandbox.close());
  const asked = [];
  async function run(command, answer = false) {
    const stop = sandbox.answerHosts(async (host) => asked.push(host) > 0 && answer);
    return (await sandbox.run(command).finally(stop)).output;
  }

  const script = `node -e "fetch('https://nodejs.org/b').then((r) => r.text()).then(console.log)" 2>/dev/null`;
  const gitFetch = `curl -s -H 'Content-Type: application/x-git-upload-pack-request' -d 0000 https://nodejs.org/git-upload-pack`;
  expect(await run(`curl -sS https://nodejs.org/a; ${gitFetch}; ${script}`)).toBe('page\npage\npage\n\n');
  expect(asked).toEqual([]);

  for (const flags of ['-d secret', '-X GET -d secret', '-u eve:key']) {
    expect(await run(`curl -s ${flags} https://nodejs.org/c`)).toContain('was not allowed');
  }
  await run('curl -s https://docs.example.com/');
  expect(asked).toEqual(['nodejs.org', 'nodejs.org', 'nodejs.org', 'docs.example.com']);
  expect(arrived).toEqual(['GET /a', 'POST /git-upload-pack', 'GET /b']);

  // A program with its own list of certificates fails once. Then it is asked about, and reaches the host itself.
  const ownList = `curl -s --cacert ${env.NODE_EXTRA_CA_CERTS} https://nodejs.org/d`;
  expect(await run(`${ownList} || { sleep 1; ${ownList}; }`, true)).toBe('page\n');
  expect(asked).toHaveLength(5);
});
