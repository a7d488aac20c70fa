import { createPatch, parsePatch } from 'diff';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSecretName } from '../core/secret-name.ts';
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
  'TOKEN_TYPE="bearer" PUBLIC_KEY=abc123456 SECRET_NAME=shop-db2 tokenKind: "word"',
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

test.each([
  ...['API_KEY_PROD', 'PASSWORD_PROD', 'STRIPE_KEY_LIVE', 'GITHUB_TOKEN_CI', 'DB_PASS_2', 'PGPASSWORD', 'MYSQL_PWD'],
  ...['SECRET_KEY_BASE', 'SERVICE_ROLE_KEY', 'APP_SECRETS', 'GH_PAT', 'apiKeyProd', 'db_password_staging'],
])('%s is a secret to the gate, so its value is masked wherever it stands', async (name) => {
  const value = 'q7Zp-41xv-93kd';
  expect(isSecretName(name)).toBe(true);
  expect(secretsIn({ [name]: value })).toEqual([value]);
  for (const form of ['§=¤', 'x --env=§=¤', 'export §="¤"', '  §: ¤', '{"§": "¤"}']) {
    const text = form.replace('§', name);
    expect(await redact(text.replace('¤', value))).toBe(text.replace('¤', '[redacted]'));
  }
  expect(await redact({ [name]: value })).toEqual({ [name]: '[redacted]' });
});

test("a database's address gives up its password, and keeps the host that an approver must see", async () => {
  const url = 'postgres://app:w0rd%2Fof-pass@db.example/shop';
  const knowing = createRedactor(secretsIn({ DATABASE_URL: url, REDIS_URL: 'redis://cache.internal.example:6379' }));
  expect(await knowing(`psql ${url}`)).toBe('psql postgres://app:[redacted]@db.example/shop');
  expect(await knowing('bad password w0rd/of-pass')).toBe('bad password [redacted]');
  expect(await knowing('at redis://cache.internal.example:6379')).toBe('at [redacted]');
});

test('a masked patch keeps every line and its sign', async () => {
  const key = (line) => `${block(`${line}\n+${noise(63)}\n${noise(62)}==\nAB==`)}\n`;
  const tokens = [`ghp_${noise(36)}`, `sk-ant-${noise(30)}`, `eyJ${noise(12)}.eyJ${noise(12)}.${noise(12)}`];
  const files = [
    ['', key(noise(64))],
    [key(noise(64)), ''],
    [key(noise(64)), key(noise(64).toUpperCase())],
    ...tokens.flatMap((token) => [
      ['', `${token}\n`],
      [`${token}\n`, ''],
    ]),
  ];
  const patch = files.map(([before, after], index) => createPatch(`file${index}`, before, after)).join('');
  const masked = await createRedactor([`${noise(62)}==\n+AB==`])(patch);
  const signs = (text) => text.split('\n').map((line) => line[0]);
  expect(signs(masked)).toEqual(signs(patch));
  expect(parsePatch(masked)).toHaveLength(files.length);
  expect(masked.toLowerCase()).not.toContain(noise(12).toLowerCase());
});
