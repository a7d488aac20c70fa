import { mkdirSync } from 'node:fs';
import type { StartingPoint } from '../core/work.ts';
import { agentHead } from './agent-git.ts';
import { JobClone } from './job-clone.ts';
import type { Workspace } from './workspace.ts';

const checkpointRef = (number: number): string => `refs/checkpoints/${number}`;

/** Saves the clone's commits and files, ignored ones aside, where the agent cannot reach them. */
export async function takeCheckpoint(workspace: Workspace, start: StartingPoint, number: number): Promise<string> {
  mkdirSync(workspace.clone, { recursive: true });
  const jobClone = await JobClone.open(workspace, start);
  const parent = (await agentHead(jobClone.git)) ?? start.commit;
  const { tree } = await jobClone.snapshot(parent);
  const commit = await jobClone.git.commit(tree, [parent], `Checkpoint ${number}`);
  await jobClone.git.run(['update-ref', checkpointRef(number), commit]);
  return commit;
}

/** Call it right after taking a checkpoint: that one says which of today's files are to go. */
export async function restoreCheckpoint(workspace: Workspace, start: StartingPoint, number: number): Promise<void> {
  // A checkpoint holds changed files as they were, so nothing in it is to be decrypted.
  const { git } = await JobClone.open({ ...workspace, decrypt: false }, start);
  await git.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', checkpointRef(number)]);
}
