import { expect, test } from 'vitest';
import { parseCommand } from './command.ts';
import { doubleCheckOf } from './double-check.ts';

test.each([
  ['get codex to double check then open a pr', '#12', 'codex'],
  ['Have Codex double-check it.', '#12', 'codex'],
  ['can you ask gemini to review #7 please', '#7', 'gemini'],
  ['double check it with codex', '#12', 'codex'],
  ['double-check #7', '#7', undefined],
  ['让 Codex 复查一下，然后开个 PR', '#12', 'codex'],
])('%j sends the job to review', (text, task, reviewer) => {
  expect(doubleCheckOf(text, '12')).toEqual({
    verb: 'start',
    task,
    method: 'review',
    options: { fix: true, reviewer },
  });
});

test.each(['double check that', 'get mom to double check it', 'ask claude to review my essay'])(
  '%j is left alone',
  (text) => {
    expect(doubleCheckOf(text, '12')).toBeUndefined();
  },
);

test("a chat command carries a method's options", () => {
  expect(parseCommand('--method debate --option rounds=3 --option mode=blinded tabs?', () => false)).toEqual({
    verb: 'start',
    task: 'tabs?',
    method: 'debate',
    options: { rounds: 3, mode: 'blinded' },
  });
});
