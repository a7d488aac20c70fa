import { DeputyError } from '../../core/errors.ts';
import type { Remote } from '../../forge/remote.ts';
import type { Git } from '../../workspace/git.ts';
import { signBranch, signsCommits } from '../../workspace/sign.ts';
import { branchHead, ownerGit } from '../../workspace/workspace.ts';
import { headOf, startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { LandingNeeds } from './results.ts';
import { clearToPush } from './secrets.ts';

/** All that signing leaves as it was. */
const LIKENESS = '--format=%H %T %ae %ad %s';

/** What goes out for the commit that an agent pushed: itself, or its signed copy where the owner signs. */
export async function commitToPush(needs: LandingNeeds, job: Job, remote: Remote, noted: string): Promise<string> {
  const refusal = (why: string) => new DeputyError('conflict', `#${job.id} ${why}`);
  const git = ownerGit(needs.workspaces.of(job), startOf(job));
  const signs = await signsCommits(git, startOf(job));
  // Only the result can be read with Diff.
  const commit =
    (await git.resolve(`${noted}^{commit}`)) && (signs ? await signedCopy(needs, job, remote, noted) : noted);
  if (!commit || !(signs || (await git.isAncestor(commit, headOf(job))))) {
    throw refusal('would push a commit that is no part of its result, so nothing was sent. Reply "push again".');
  }
  const { head } = await clearToPush(needs, job, remote.name, { head: commit, title: `#${job.id}` });
  if (head === commit) return commit;
  throw refusal('rests on history that was rewritten, so nothing was sent. PR pushes its changes alone.');
}

async function signedCopy({ workspaces }: LandingNeeds, job: Job, remote: Remote, noted: string) {
  const [workspace, start] = [workspaces.of(job), startOf(job)];
  const git = ownerGit(workspace, start);
  const known = [start.beneath ?? start.commit, ...(await publishedCommits(git, remote))];
  const head = await workspaces.locked(job, async () =>
    signBranch(workspace, git, await branchHead(workspace, git), known),
  );
  if (await git.isAncestor(noted, head)) return noted;
  const log = (...range: string[]) => git.list(['log', '-z', '--no-show-signature', LIKENESS, ...range, '--']);
  const [[original = ''], copies] = await Promise.all([log('-1', noted), log(head, '--not', known[0] ?? '')]);
  return copies.find((copy) => copy.endsWith(original.slice(noted.length)))?.slice(0, noted.length);
}

/** The tips of the remote's branches that are here too. What the agent pulled from them must stay as it is. */
async function publishedCommits(git: Git, remote: Remote): Promise<string[]> {
  const tips = (await remote.refs()).flatMap((line) => /^(\w+) refs\/heads\//.exec(line)?.[1] ?? []);
  const found = await git.run(['cat-file', '--batch-check=%(objectname)'], { input: `${tips.join('\n')}\n` });
  return found.split('\n').filter((line) => /^\w+$/.test(line));
}
