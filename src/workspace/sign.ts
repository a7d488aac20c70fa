// Invariant: with `commit.gpgSign`, every commit that lands or is pushed is signed with the owner's key. That happens
// outside the sandbox, when a person asks, and changes no tree, so what was checked is what lands.
import type { StartingPoint } from '../core/work.ts';
import { moveBranch } from './branch.ts';
import { isOn, type OwnerGit } from './owner.ts';
import { rewriteCommits } from './rewrite.ts';
import type { Workspace } from './workspace.ts';

/** A plain folder's commits land nowhere. */
export async function signsCommits(owner: OwnerGit, { kind }: Pick<StartingPoint, 'kind'>): Promise<boolean> {
  return kind !== 'folder' && isOn((await owner.setup()).config.get('commit.gpgsign'));
}

/** Signs what `head` has and `known` lacks, and moves the job's branch there. Returns its new head. */
export async function signBranch(
  workspace: Workspace,
  owner: OwnerGit,
  head: string,
  known: string[],
): Promise<string> {
  const headers = await owner.list(['rev-list', '--header', head, '--not', ...known, '--']);
  const unsigned = headers.filter((header) => !/^gpgsig/m.test(header));
  const sign = new Set(unsigned.map((header) => header.slice(0, head.length)));
  const signed = await rewriteCommits(owner, head, known, { sign });
  await moveBranch(workspace, owner, head, signed);
  return signed;
}
