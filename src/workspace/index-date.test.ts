import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, makeRepository, scratchDir } from '../../e2e/rig/repository.ts';
import { postdateIndex, untilIndexDate } from './index-date.ts';

test("a large clone's index is newer than its files, and git still sees the first edit of the same size", async () => {
  const files = Array.from({ length: 1000 }, (_, at) => [`${'long-'.repeat(30)}${at}`, 'same']);
  const clone = makeRepository(scratchDir(), { ...Object.fromEntries(files), edited: 'a - b' });
  const secondOf = (path) => Math.floor(statSync(join(clone, path)).mtimeMs / 1000);
  postdateIndex(clone);
  expect(secondOf('.git/index')).toBeGreaterThan(secondOf('edited'));
  await untilIndexDate(clone);
  writeFileSync(join(clone, 'edited'), 'a + b');
  expect(git(clone, 'status', '--porcelain')).toBe('M edited');
});

test('an index that is gone, or dated years ahead, holds nothing up', async () => {
  const clone = makeRepository(scratchDir(), { file: 'text' });
  utimesSync(join(clone, '.git/index'), new Date('2100-01-01'), new Date('2100-01-01'));
  await expect(untilIndexDate(clone)).resolves.toBeUndefined();
  await expect(untilIndexDate(join(clone, 'file'))).resolves.toBeUndefined();
});
