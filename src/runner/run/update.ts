import { DeputyError } from '../../core/errors.ts';
import { branchHead, offeredRef, ownerGit } from '../../workspace/workspace.ts';
import { currentOf, startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { CloneNeeds } from './clone.ts';

/** A request that names the base's newer commit has succeeded only if the branch now holds it, whatever the agent says. */
export async function assertUpdated({ store, workspaces }: CloneNeeds, job: Job): Promise<void> {
  const workspace = workspaces.of(job);
  const start = startOf(job);
  const owner = ownerGit(workspace, start);
  const offered = await owner.resolve(offeredRef(workspace));
  if (!offered || !store.vault.open(currentOf(job).words).includes(offered)) return;
  if (await owner.isAncestor(offered, await branchHead(workspace, owner))) return;
  const problem = `The update did not happen: the branch still lacks ${start.target ?? 'the base'}'s newest commit.`;
  throw new DeputyError('conflict', `${problem} Update it again, or reply with what the agent should do.`);
}
