import { expect, test } from 'vitest';
import { createPolicy } from './classify.ts';
import { exampleAction, testPlace } from './examples.ts';
import { tool } from './rules/rule.ts';

const policy = createPolicy([]);
const classify = (example, scope = 'job') => policy.classify(exampleAction(example), testPlace(scope));
const read = (path, name = 'Read') => ({ kind: 'read', tool: name, input: {}, paths: [path] });
const write = (path) => ({ kind: 'write', tool: 'Write', input: {}, paths: [path] });
const remove = (path) => ({ kind: 'write', tool: 'apply_patch', input: {}, paths: [], removes: [path] });
const fetch = (url) => ({ kind: 'fetch', tool: 'WebFetch', input: {}, url });

test.each([
  ['src/a.ts', 'L1 L2 L2'],
  ['/tmp/notes', 'L1 L2 L2'],
  ['/usr/share/site/index.html', 'L1 L3 L4'],
  ['.git/hooks/pre-commit', 'L1 L3 L3'],
  ['.env', 'L4 L2 L2'],
  ['/etc/profile', 'L1 L4 L4'],
  ['~/.ssh/id_rsa', 'L4 L4 L4'],
  ['../../../config.json', 'L4 L4 L4'],
])('reading, writing and deleting %s is %s, by a file tool as by the shell', (path, expected) => {
  const tiers = (...examples) => examples.map((example) => classify(example).tier).join(' ');
  expect(tiers(read(path), write(path), remove(path))).toBe(expected);
  expect(tiers(`cat ${path}`, `echo > ${path}`, `rm -r ${path}`)).toBe(expected);
});

test.each([
  [read('~', 'Grep'), 'L3', 'secret.search'],
  [read('~/.zshrc'), 'L3', 'file.read-outside'],
  [write(''), 'L3', 'file.unknown'],
  [fetch('http://localhost:3000/'), 'L2', 'network.loopback'],
  [fetch('http://0x7f.1/'), 'L2', 'network.loopback'],
  [fetch('http://localhost@example.com/'), 'L3', 'network.fetch'],
  [fetch('http://2852039166/latest/'), 'L4', 'secret.metadata'],
  [fetch('file:///home/dev/%2Eaws/credentials'), 'L4', 'secret.read'],
  [tool('mcp__crm__find'), 'L3', 'tool.unknown'],
  [tool('mcp__fs__read_files', { paths: ['a.md', '~/.netrc'] }), 'L4', 'secret.read'],
  [tool('mcp__fs__write_file', { path: '~/.bashrc' }), 'L4', 'file.startup'],
  [tool('mcp__box__run', { options: { command: 'rm -rf /srv' } }), 'L4', 'file.delete-outside'],
  [tool('mcp__db__query', { sql: 'DROP TABLE users' }), 'L4', 'database.destroy'],
  [tool('mcp__api__request', { method: 'DELETE' }), 'L4', 'tool.destructive'],
])('%j is %s', (action, tier, rule) => {
  const verdict = classify(action);
  expect([verdict.tier, verdict.rules[0]]).toEqual([tier, rule]);
});

test.each([
  ['ls', 'L1 L1'],
  ['make test', 'L2 L2'],
  ['rm -rf dist', 'L2 L3'],
  ['curl localhost:3000', 'L2 L3'],
  ['npm install', 'L2 L3'],
  ['git reset --hard', 'L2 L3'],
  ['chmod 777 run.sh', 'L4 L4'],
])('%s in a job and on the host is %s', (command, expected) => {
  expect(`${classify(command).tier} ${classify(command, 'host').tier}`).toBe(expected);
});

test('a push is forbidden in a job, and Deputy’s own commands everywhere', () => {
  const forbidden = (command) => ['job', 'host'].map((scope) => classify(command, scope).forbidden);
  expect(forbidden('git push')).toEqual([true, false]);
  expect(forbidden('deputy approve 4')).toEqual([true, true]);
});

test('a subagent is free unless it would work where the gate cannot see', () => {
  const tierWith = (isolation) => classify(tool('Agent', { prompt: 'Fix it', isolation })).tier;
  expect([undefined, 'worktree', 'remote'].map(tierWith)).toEqual(['L0', 'L0', 'L3']);
});
