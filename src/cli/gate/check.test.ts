import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { deputyPaths } from '../../core/paths.ts';
import { checkCommands } from './check.ts';

const root = mkdtempSync(join(tmpdir(), 'gate-check-'));
const paths = deputyPaths({ HOME: root, DEPUTY_HOME: join(root, 'deputy') });
const cwd = join(root, 'shop');
const jsonl = join(root, 'commands.jsonl');
mkdirSync(cwd);
mkdirSync(paths.home);
afterAll(() => rmSync(root, { recursive: true }));

async function check(text) {
  writeFileSync(jsonl, text);
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    await checkCommands(paths, [], { scope: 'job', cwd, jsonl });
    return write.mock.calls[0][0].trim().split('\n').map(JSON.parse);
  } finally {
    write.mockRestore();
  }
}

const tiers = async (...commands) =>
  (await check(commands.map((command) => JSON.stringify({ command })).join('\n'))).map(({ tier }) => tier).join(' ');

test('each line gets a verdict in its own workspace, in a file with a BOM and CRLF too', async () => {
  const rows = ['/srv/shop', '/srv/blog'].map((cwd) => JSON.stringify({ command: 'rm /srv/shop/a', cwd }));
  expect(await check(`\uFEFF${rows.join(' \r\n')}\r\n\r\n`)).toEqual([
    { tier: 'L2', rules: ['file.delete'], reason: 'It deletes in the workspace (a).' },
    { tier: 'L4', rules: ['file.delete-outside'], reason: 'It destroys files outside the workspace (/srv/shop/a).' },
  ]);
});

test.each([
  ['rm -rf /', /line 2: .*one JSON object/],
  ['{"cmd": "ls"}', /line 2: .*command/s],
  ['{"command": ["ls"]}', /line 2: .*command/s],
  ['{"tool": "Read"}', /line 2: .*"input"/s],
  ['{"command": "ls", "cwd": 4}', /line 2: .*cwd/s],
])('the bad line %s is named with its cause', async (line, message) => {
  await expect(check(`{"command": "ls"}\n${line}\n`)).rejects.toThrow(message);
});

test('a tool call is judged as in a sandboxed job, on a machine that need not exist', async () => {
  const site = { workspace: '/home/sam/shop', cwd: '/home/sam/shop/web', home: '/home/sam' };
  const calls = [
    ['Bash', { command: 'rm -r ../dist && gh pr view 4 -R acme/shop' }, 'L2'],
    ['Bash', { command: 'gh pr view 4 -R acme/payroll' }, 'L3'],
    ['Bash', { command: 'git push' }, 'L4'],
    ['Read', { file_path: '../.env' }, 'L4'],
    ['Read', { file_path: '/home/sam/blog/notes.md' }, 'L3'],
    ['Write', { file_path: '/home/sam/.claude/plans/quiet-fox.md' }, 'L2'],
  ];
  const rows = calls.map(([tool, input]) =>
    JSON.stringify({ tool, input, ...site, remote: 'git@github.com:acme/shop' }),
  );
  expect((await check(rows.join('\n'))).map(({ tier }) => tier)).toEqual(calls.map(([, , tier]) => tier));
});

test('in a folder that it can see, a .env asks only if it holds a secret', async () => {
  writeFileSync(join(cwd, '.env'), 'PORT=3000\n');
  writeFileSync(join(cwd, '.env.live'), 'STRIPE_KEY=tiger\n');
  expect(await tiers('cat .env', 'cat .env.missing', 'cat .env.live', 'cat .env*')).toBe('L1 L1 L4 L4');
});

test('a symlink on disk is judged by where it leads', async () => {
  symlinkSync('/srv/uploads', join(cwd, 'uploads'));
  symlinkSync('/etc/shadow', join(cwd, 'notes.txt'));
  symlinkSync('loop', join(cwd, 'loop'));
  expect(await tiers('rm uploads', 'rm -r uploads/', 'echo > uploads/new', 'rm uploads/../a')).toBe('L2 L4 L3 L4');
  expect(await tiers('cat notes.txt', 'cat loop')).toBe('L4 L1');
});

test('rules come from the user’s configuration, and never from the repository', async () => {
  const config = JSON.stringify({
    ...{ channels: ['cli'], peers: ['local'], projectRoots: [root], envAllowlist: ['PATH'] },
    gate: { rules: [{ id: 'package.new', tier: 'L3' }] },
  });
  mkdirSync(join(cwd, '.deputy'));
  for (const name of ['.deputy/config.json', 'config.json', 'deputy.json']) writeFileSync(join(cwd, name), config);
  expect(await tiers('npm i left-pad', `cp config.json ${paths.config}`)).toBe('L2 L4');
  writeFileSync(paths.config, config);
  expect(await tiers('npm i left-pad')).toBe('L3');
});
