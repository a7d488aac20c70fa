import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { replaceFile, replaceFileSync } from './replace-file.ts';

test.each([replaceFile, replaceFileSync])('a file is replaced privately, and no draft is left: %#', async (replace) => {
  const top = mkdtempSync(join(tmpdir(), 'replace-'));
  onTestFinished(() => rmSync(top, { recursive: true }));
  const file = join(top, 'state', 'file');
  await replace(file, 'old');
  await replace(file, 'new');
  await expect(async () => replace(join(top, 'state'), 'a folder is in the way')).rejects.toThrow();

  expect(readFileSync(file, 'utf8')).toBe('new');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(top, { recursive: true }).sort()).toEqual(['state', 'state/file']);
});
