import { describe, expect, test } from 'vitest';
import { createPolicy } from './classify.ts';
import { exampleAction, testPlace } from './examples.ts';
import { tool } from './rules/rule.ts';

const classify = (rules, example, scope = 'job') =>
  createPolicy(rules).classify(exampleAction(example), testPlace(scope));
const tiers = (rules, ...examples) => examples.map((example) => classify(rules, example).tier).join(' ');

describe('a rule of the user’s own', () => {
  test('matches a program and its arguments, however it is started', () => {
    const rules = [
      { id: 'live', tier: 'L4', reason: 'It seeds the live shop', program: 'seed', args: ['--env=live*'] },
    ];
    expect(tiers(rules, 'env A=1 sh -c "./bin/seed -v --env=live-eu"', 'seed --env=dev', 'echo seed --env=live')).toBe(
      'L4 L2 L0',
    );
    expect(classify(rules, 'seed --env=live')).toMatchObject({ reason: 'It seeds the live shop (seed).' });
  });

  test('matches a path, for the shell and for file tools', () => {
    const rules = [{ id: 'migrations', tier: 'L3', path: 'db/migrations', access: 'write' }];
    const edit = { kind: 'write', tool: 'Edit', input: {}, paths: ['db/migrations/1.sql'] };
    expect(tiers(rules, edit, 'cd db && touch migrations/2.sql', 'rm -r db', 'cat db/migrations/1.sql')).toBe(
      'L3 L3 L3 L1',
    );
  });

  test('matches a host', () => {
    const rules = [{ id: 'live', tier: 'L4', host: '*.shop.example' }];
    expect(tiers(rules, 'curl https://API.shop.example', 'curl https://example.com')).toBe('L4 L3');
  });

  test('gives an unknown tool its tier, while what the tool touches still counts', () => {
    const rules = [{ id: 'docs', tier: 'L1', tool: 'mcp__docs__*' }];
    const open = (path) => tool('mcp__docs__open', { path });
    expect(tiers(rules, open('guide.md'), open('~/.ssh/id_rsa'), tool('mcp__crm__find'))).toBe('L1 L4 L3');
  });

  test('cannot lower what a built-in rule says', () => {
    expect(tiers([{ id: 'mine', tier: 'L0', program: 'rm' }], 'rm -r /srv')).toBe('L4');
  });
});

describe('an override', () => {
  test('raises or lowers one built-in rule', () => {
    const rules = [
      { id: 'package.new', tier: 'L2' },
      { id: 'git.discard', tier: 'L4' },
    ];
    expect(tiers(rules, 'npm i left-pad', 'npm i -g left-pad', 'git reset --hard')).toBe('L2 L3 L4');
  });

  test('keeps to its scope', () => {
    const rules = [{ id: 'network.fetch', tier: 'L2', scope: 'host' }];
    expect(['job', 'host'].map((scope) => classify(rules, 'curl example.com', scope).tier)).toEqual(['L3', 'L2']);
  });

  test('does not lift the sandbox, since nobody is asked', () => {
    expect(classify([{ id: 'container.use', tier: 'L2' }], 'docker build .').leavesSandbox).toBe(false);
  });
});

test.each([
  [{ id: 'git.push', tier: 'L2' }, 'cannot be loosened'],
  [{ id: 'deputy.state', tier: 'L3', scope: 'host' }, 'cannot be loosened'],
  [{ id: 'package.neu', tier: 'L2' }, 'is not built in and matches nothing'],
  [{ id: 'package.new', tier: 'L2', program: 'npm' }, 'is built in'],
  [{ id: 'mine', tier: 'L3', program: 'git push' }, 'bare name'],
  [{ id: 'mine', tier: 'L3', program: 'seed', host: 'example.com' }, 'one rule for each'],
  [{ id: 'mine', tier: 'L3', program: 'seed', match: ['sow'] }, 'does not match its example "sow"'],
  [{ id: 'mine', tier: 'L3', program: 'seed', noMatch: ['seed -n'] }, 'matches its noMatch example'],
])('the wrong rule %j is refused with its cause', (rule, cause) => {
  expect(() => createPolicy([rule])).toThrow(cause);
});
