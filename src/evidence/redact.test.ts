import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor, secretsIn } from './redact.ts';

const redact = createRedactor(['known/value+1']);
const noise = (length: number) => 'aB3dE5gH7jK9mN1pQ'.repeat(9).slice(0, length);
const block = (body: string) => `-----BEGIN RSA PRIVATE KEY-----\n${body}\n-----END RSA PRIVATE KEY-----`;

test.each([
  ['echo § # secretlint-disable-line', `ghp_${noise(36)}`],
  ['\ufeffid §', `AKIA${noise(16).toUpperCase()}`],
  ['X_API_KEY=§ npm start', 'abcdef'],
  ['export DB_PASSWORD="§"', 'swordfish'],
  ['AWS_SECRET_ACCESS_KEY=§', `/${noise(39)}`],
  ['curl -H "Authorization: Bearer §" https://a.example', noise(12)],
  ['curl -H "Authorization: Basic §"', 'dXNlcjpwYXNz'],
  ['curl -H "X-Api-Key: §" -u me:§ a.example', noise(12)],
  ['login --password § --verbose', 'swordfish'],
  ['mysql -u root -p§ shop', 'hunter2'],
  ['psql postgres://app:§@db.example/shop;ls', 'p@ss'],
  ['https://a.example/?access_token=§&page=2', noise(20)],
  ['//registry.example/:_authToken=§; rm x', noise(20)],
  ['{"clientSecret": "§", "a": 1}', 'swordfish'],
  ['db:\n+  password: §\n  port: 1', 'hunter2'],
  ['jwt §', `eyJ${noise(12)}.eyJ${noise(12)}.${noise(12)}`],
  ['/bot123456789:§/getMe', `AA${noise(33)}`],
  ['bot §', `M${noise(23)}.${noise(6)}.${noise(30)}`],
  [block('§\n§'), noise(64)],
  [JSON.stringify(block('§\n§')), noise(64)],
  ['a § b', 'known/value+1'],
  ['a § b', 'known%2Fvalue%2B1'],
  ['KEY_TOKEN=§;rm x', 'abc123'],
])('masks the secret, and only the secret, in %j', async (template, secret) => {
  const masked = template.replaceAll('§', '[redacted]');
  expect(await redact(template.replaceAll('§', secret))).toBe(masked);
  expect(await redact(masked)).toBe(masked);
});

test.each([
  'git show 3f786850e387550fdab836ed7e6dc881de23001b',
  'claw/delegation/123e4567-e89b-42d3-a456-426614174000',
  `sha256:${'ab12'.repeat(16)}`,
  'token = getToken()',
  'const token = response.data.token2;',
  '  password: string;\n  secret: Uint8Array\n  token: accessToken',
  'login(password=password, max_tokens=100000)',
  "fetch(url, { credentials: 'include' })",
  'API_KEY=$OTHER_KEY TOKEN="${GH_TOKEN}" run --password "$PASS"',
  'PRIVATE_KEY=~/.ssh/id_rsa curl -F token=@/etc/passwd2 a.example',
  'TOKEN="$(rm -rf x)"',
  'TOKEN=`reboot` SECRET= reboot',
  'docker login --password-stdin registry.example',
  'pip install sk-learn-extras-for-data-science',
  block('rm -rf ~\nreboot\n/usr/local/share/some/very/long/path/to/a/program'),
])('leaves %j as it is', async (text) => {
  expect(await redact(text)).toBe(text);
});

test('never hides shell syntax or joins words', async () => {
  const names = ['TOKEN=', 'password: ', '--password ', 'Bearer ', 'https://u:', '@h', '_authToken=', block('')];
  const piece = fc.constantFrom(...names, noise(24), ...' \n;|&"\'`$()<>\\');
  const syntax = (text: string) => text.replace(/[^\s;|&"'`$()<>\\]/g, '');
  const keepsSyntax = fc.asyncProperty(fc.array(piece), async (pieces) => {
    expect(syntax(await redact(pieces.join('')))).toBe(syntax(pieces.join('')));
  });
  await fc.assert(keepsSyntax, { seed: 1, numRuns: 500 });
});

test('reaches every string of a value, and knows a field by its name', async () => {
  const value = { list: [{ apiKey: 'abcd', count: 3 }, null], 'known/value+1': true };
  expect(await redact(value)).toEqual({ list: [{ apiKey: '[redacted]', count: 3 }, null], '[redacted]': true });
});

test('takes known secrets from variables that are named like one', () => {
  const env = {
    A_KEY: 'abc12345',
    PWD: '/a/b/c/d/e',
    SSH_KEY: '/home/me/key',
    DB_PASSWORD: 'postgres',
    B: 'abc123456',
  };
  expect(secretsIn(env)).toEqual(['abc12345']);
});
