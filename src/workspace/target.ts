import { existsSync } from 'node:fs';
import type { MergeRefusal } from '../core/events.ts';
import type { StartingPoint } from '../core/work.ts';
import { gitPath } from './clone.ts';
import { scratchIndex, snapshotFolder } from './folder.ts';
import type { Git, GitResult } from './git.ts';
import { refreshMirror } from './mirror.ts';
import { ownerGit, type Workspace } from './workspace.ts';

export interface Refusal {
  refused: MergeRefusal;
  detail: string;
}

const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];
const LISTED_PATHS = 8;

export function targetName({ kind, target }: StartingPoint): string {
  return target ?? (kind === 'folder' ? 'the folder' : 'the detached HEAD');
}

export function listOf(paths: string[]): string {
  const more = paths.length - LISTED_PATHS;
  return paths.slice(0, LISTED_PATHS).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** The commit that a merge would go on top of now. */
export async function targetHead(workspace: Workspace, start: StartingPoint): Promise<string | Refusal> {
  if (start.kind === 'folder') return snapshotFolder(workspace);
  if (workspace.project.url) await refreshMirror(workspace);
  const git = ownerGit(workspace, start);
  const byHand = `Merge ${workspace.branch} where you want it.`;
  if (start.target === null && (await checkedOutBranch(git))) {
    return { refused: 'other', detail: `The job began on a detached HEAD, which the checkout has left. ${byHand}` };
  }
  const head = await git.resolve(start.target === null ? 'HEAD' : `refs/heads/${start.target}`);
  if (head) return head;
  if (start.kind === 'unborn') return git.run(['rev-list', '--max-parents=0', '-1', start.commit]);
  return { refused: 'other', detail: `The branch ${start.target} no longer exists. ${byHand}` };
}

/** Moves the target from `onto` to its descendant `commit`, files and all; or changes nothing and says why. */
export async function advanceTarget(
  workspace: Workspace,
  start: StartingPoint,
  onto: string,
  commit: string,
): Promise<Refusal | undefined> {
  const git = ownerGit(workspace, start);
  if ((await targetHead(workspace, start)) !== onto) {
    return { refused: 'other', detail: `${targetName(start)} changed meanwhile. Try again.` };
  }
  const ref = `refs/heads/${start.target}`;
  if (workspace.project.url) return refusalIn(await git.attempt(['push', '--quiet', 'origin', `${commit}:${ref}`]));
  if (start.target !== null && (await checkedOutBranch(git)) !== ref) {
    // Unlike `update-ref`, this refuses a branch that another worktree has checked out or is rebasing.
    const moved = await git.fetch(git.dir, `${commit}:${ref}`);
    const elsewhere = /checked out at '(.*)'/.exec(moved.stderr)?.[1];
    if (!elsewhere) return refusalIn(moved);
    const detail = `${start.target} is checked out in ${elsewhere}. Merge ${workspace.branch} there, or switch that away.`;
    return { refused: 'checked-out-elsewhere', detail };
  }

  for (const name of UNFINISHED) {
    if (!existsSync(await gitPath(git, name))) continue;
    return {
      refused: 'uncommitted',
      detail: 'A merge or rebase is under way in your checkout. Finish or abort it first.',
    };
  }
  if (!(await git.resolve('HEAD'))) return landFirstCommit(workspace, git, onto, commit);
  const carefully = ['--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures', '--no-squash'];
  return refusalIn(await git.attempt(['merge', '--quiet', '--ff-only', ...carefully, commit]));
}

/** Where nothing was ever committed, the snapshot that the job began from stands in for the index. */
async function landFirstCommit(
  workspace: Workspace,
  git: Git,
  onto: string,
  commit: string,
): Promise<Refusal | undefined> {
  const env = scratchIndex(workspace);
  await git.run(['read-tree', onto], { env });
  await git.attempt(['update-index', '-q', '--refresh'], { env });
  const refusal = refusalIn(await git.attempt(['read-tree', '-m', '-u', onto, commit], { env }));
  if (refusal) return refusal;
  await git.run(['update-ref', 'HEAD', commit]);
  await git.run(['reset', '--quiet']);
  return undefined;
}

function checkedOutBranch(git: Git): Promise<string | undefined> {
  return git.find(['symbolic-ref', '--quiet', 'HEAD']);
}

function refusalIn({ exitCode, stderr }: GitResult): Refusal | undefined {
  if (exitCode === 0) return undefined;
  if (!/would be (?:overwritten|removed)|would lose|not uptodate/.test(stderr)) {
    return { refused: 'other', detail: `git refused, and nothing was changed: ${stderr.trim()}` };
  }
  const paths = [...stderr.matchAll(/^\t(.+)$|(?:Entry|file) '(.+?)'/gm)].map(
    ([, listed, quoted]) => listed ?? quoted ?? '',
  );
  return {
    refused: 'uncommitted',
    detail: `You have uncommitted work in ${listOf(paths)}, which this also changes. Commit or stash it, then try again.`,
  };
}
