import { expect, test } from 'vitest';
import { transition } from './transition.ts';

const push = (commit, branch = 'fix') => ({ type: 'noted', act: { kind: 'push', commit, branch } });
const comment = (text) => ({
  type: 'noted',
  act: { kind: 'command', argv: ['gh', 'pr', 'comment', `--body=${text}`] },
});
const after = (...commands) => commands.reduce((job, command) => transition(job, command, 0).job, { id: '1' }).outward;

test('a repeated act is noted once, and a later push replaces the earlier under a new number', () => {
  const acts = after(push('a'), comment('Hi'), comment('Hi'), push('b'));
  expect(acts.map(({ number, act }) => [number, act.commit ?? act.kind])).toEqual([
    [3, 'b'],
    [2, 'command'],
  ]);
});

test('an act that was being sent when the runner died is not sent again', () => {
  const sending = { type: 'sending', number: 1 };
  expect(() => after(comment('Hi'), sending, sending)).toThrow(/sent already/);
});

test('more than a person could read is refused', () => {
  expect(() => after(...Array.from({ length: 21 }, (_, index) => comment(index)))).toThrow(/20 acts wait/);
  expect(() => after(comment('a'.repeat(60_000)))).toThrow(/over 60 KB/);
});
