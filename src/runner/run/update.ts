import { branchHead, offeredRef, ownerGit } from '../../workspace/workspace.ts';
import { startOf } from '../job/parts.ts';
import type { CloneNeeds } from './clone.ts';

/** A follow-up that names the base's newer commit has succeeded only if the branch holds it, whatever the agent says. */
export async function missedUpdate({ store, jobs, workspaces }: CloneNeeds, id: string): Promise<string | undefined> {
  const job = await jobs.get(id);
  const heard = job.requests.filter(({ number, heard }) => heard && number >= job.current);
  if (heard.length === 0) return undefined;
  const [workspace, start] = [workspaces.of(job), startOf(job)];
  const owner = ownerGit(workspace, start);
  const offered = await owner.resolve(offeredRef(workspace));
  if (!offered || !heard.some(({ words }) => store.vault.open(words).includes(offered))) return undefined;
  if (await owner.isAncestor(offered, await branchHead(workspace, owner))) return undefined;
  const base = start.target ?? 'its base';
  return `The update did not happen: the branch still lacks the newest commit of ${base}. Update it again.`;
}
