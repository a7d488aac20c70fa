import { expect, test } from 'vitest';
import { writeFiles } from '../../e2e/rig/repository.ts';
import { newProject, openWorkspace } from '../../e2e/rig/workspace.ts';
import { readPatch } from './patch.ts';

test('a patch past the limit is refused, with the command that shows it', async () => {
  const { workspace, start, clone, collect } = await openWorkspace(newProject());
  writeFiles(clone, { 'a.txt': 'a line of a log\n'.repeat(520_000) });
  const { head } = await collect();
  await expect(readPatch(workspace, start, head)).rejects.toThrow(/limit of 8 MB.*git --git-dir=.* diff \w+ \w+$/);
});
