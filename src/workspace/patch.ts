import type { StartingPoint } from '../core/work.ts';
import { comparisonBase } from './collect.ts';
import { ownerGit, type Workspace } from './workspace.ts';

/** The job's whole change, as `git apply` takes it. */
export async function readPatch(workspace: Workspace, start: StartingPoint, head: string): Promise<string> {
  const since = await comparisonBase(workspace, start, head);
  const args = ['-c', 'core.quotePath=false', 'diff-tree', '-r', '--patch', '--binary', '--find-renames', since, head];
  const patch = await ownerGit(workspace, start).run(args);
  return patch && `${patch}\n`;
}
