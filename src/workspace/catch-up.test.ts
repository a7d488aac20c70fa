import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles, git, writeFiles } from '../../e2e/rig/repository.ts';
import { newProject, openWorkspace } from '../../e2e/rig/workspace.ts';
import { carryIgnored, catchUp } from './catch-up.ts';
import { collectWork } from './collect.ts';

const read = (...path) => readFileSync(join(...path), 'utf8');

test("unmerged work stays beside the owner's commits, a conflict changes nothing, and a squash leaves no work", async () => {
  const project = newProject();
  const { workspace, start, clone, collect } = await openWorkspace(project);
  commitFiles(clone, { 'a.txt': 'job\n' });
  await collect();
  git(project, 'mv', 'b.txt', 'c.txt');
  commitFiles(project, {});
  const next = await catchUp(workspace, start);
  expect(readdirSync(clone)).toEqual(['.git', 'a.txt', 'c.txt']);
  expect((await collectWork(workspace, next)).files).toMatchObject([{ path: 'a.txt' }]);

  commitFiles(project, { 'a.txt': 'owner\n' });
  expect(await catchUp(workspace, next)).toEqual({ conflict: git(project, 'rev-parse', 'HEAD') });
  expect(read(clone, 'a.txt')).toBe('job\n');

  commitFiles(project, { 'a.txt': 'job\n' });
  const squashed = await catchUp(workspace, next);
  expect(await collectWork(workspace, squashed)).toMatchObject({ files: [], commits: [] });
  git(project, 'switch', '-qc', 'feature');
  expect(await catchUp(workspace, squashed)).toMatchObject({ target: 'feature' });
});

test('a folder that only the owner ignores is carried in, stays out of the result, and takes only their newer files', async () => {
  const project = newProject();
  writeFiles(project, {
    '.git/info/exclude': '.planning/\n',
    '.planning/STATE.md': 'one',
    '.planning/NOTES.md': 'one',
  });
  const { workspace, start, clone, changed } = await openWorkspace(project);
  await carryIgnored(workspace, start, '.planning');
  writeFiles(clone, { '.planning/STATE.md': 'session' });
  writeFiles(project, { '.planning/NOTES.md': 'owner' });
  await carryIgnored(workspace, start, '.planning');
  expect([read(clone, '.planning/STATE.md'), read(clone, '.planning/NOTES.md')]).toEqual(['session', 'owner']);
  expect(await changed()).toEqual([]);
});
