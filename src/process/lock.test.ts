import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../../e2e/rig/repository.ts';
import { tryLock, withLock } from './lock.ts';

test('work waits for another holder, then takes turns: urgent work next, the rest in order, past a failure', async () => {
  const file = join(scratchDir(), 'lock');
  const release = tryLock(file);
  const order = [];
  const take = (name, options) =>
    withLock(
      file,
      async () => {
        order.push(tryLock(file) ? 'not held' : name);
        if (name === 'second') throw new Error('It failed.');
      },
      options,
    );
  const all = Promise.allSettled([take('first'), take('second'), take('third'), take('urgent', { urgent: true })]);
  expect(order).toEqual([]);
  release();
  await all;
  await take('later');
  expect(order).toEqual(['first', 'urgent', 'second', 'third', 'later']);
});

test('a lock file that holds rubbish still locks', () => {
  const file = join(scratchDir(), 'runner.lock');
  writeFileSync(file, 'rubbish '.repeat(99));
  const release = tryLock(file);
  expect(tryLock(file)).toBeNull();
  release();
});
