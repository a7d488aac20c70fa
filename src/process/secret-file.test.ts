import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { holdsSecret } from './secret-file.ts';

const folder = mkdtempSync(join(tmpdir(), 'secret-file-'));
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ['', false],
  ['\uFEFF# The dev server\r\nPORT=3000\r\nexport NODE_ENV="development"\r\n', false],
  ['API_KEY=\nSTRIPE_KEY=your-key-here\nTOKEN=<token>', false],
  ['DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop', false],
  ['DATABASE_URL=postgres://shop:tiger@localhost:5432/shop', true],
  ['QUEUE=amqp://shop:tiger@mq.example.com', true],
  ['db_password=tiger', true],
  ['PORT=3000\n# OLD_KEY=tiger', true],
  ['MAPS=k3J9x0Qw7Lm2Zp5R', true],
  ['{"type": "service_account"}', true],
  ['-----BEGIN PRIVATE KEY-----', true],
])('%j holds a secret: %s', (text, expected) => {
  writeFileSync(join(folder, '.env'), text);
  expect([holdsSecret(join(folder, '.env')), holdsSecret(join(folder, '.env*'))]).toEqual([expected, expected]);
});

test('a missing file holds none, and a folder may', () => {
  expect([holdsSecret(join(folder, '.env.local')), holdsSecret(folder)]).toEqual([false, true]);
});
