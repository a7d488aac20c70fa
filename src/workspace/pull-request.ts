import { execa } from 'execa';
import { DeputyError } from '../core/errors.ts';
import { tail } from '../core/text.ts';
import type { StartingPoint } from '../core/work.ts';
import { pushWithLfs } from './lfs.ts';
import type { Outgoing } from './secrets/outgoing.ts';
import { branchRef, ownerGit, type Workspace } from './workspace.ts';

const GH_TIMEOUT_MS = 120_000;
const PULL_REQUEST_URL = /https?:\/\/\S+\/pull\/\d+/;

/** Pushes the job's branch, as the owner, and opens its pull request or finds the open one. Returns its address. */
export async function openPullRequest(
  workspace: Workspace,
  start: StartingPoint,
  { title, body }: { title: string; body: string },
  outgoingTo: (remote: string) => Promise<Outgoing>,
): Promise<string> {
  const git = ownerGit(workspace, start);
  const remotes = (await git.run(['remote'])).split('\n').filter(Boolean);
  const preferred = [await git.find(['config', 'remote.pushDefault']), 'origin', ...remotes];
  const remote = preferred.find((name) => name && remotes.includes(name));
  if (!remote) {
    throw new DeputyError(
      'conflict',
      `${workspace.project.name} has no remote. Add one with \`git remote add\`, or merge.`,
    );
  }
  const gh = execa({
    cwd: workspace.project.path,
    reject: false,
    timeout: GH_TIMEOUT_MS,
    env: { GH_PROMPT_DISABLED: '1' },
  });
  if ((await gh('gh', ['--version'])).failed) {
    throw new DeputyError('unavailable', 'Pull requests need `gh`: https://cli.github.com. Nothing was pushed.');
  }

  const ref = branchRef(workspace);
  const { head, replaces } = await outgoingTo(remote);
  const pushed = await pushWithLfs(git, remote, head, ref, replaces ? [`--force-with-lease=${ref}:${replaces}`] : []);
  if (pushed.exitCode !== 0)
    throw new DeputyError('unavailable', `The push to ${remote} failed: ${tail(pushed.stderr, 600)}`);

  const base = start.target ? [`--base=${start.target}`] : [];
  const args = ['pr', 'create', `--head=${workspace.branch}`, ...base, `--title=${title}`, '--body-file=-'];
  const { stdout, stderr, failed } = await gh('gh', args, { input: body });
  const url = PULL_REQUEST_URL.exec(failed && /already exists/.test(stderr) ? stderr : stdout)?.[0];
  if (url) return url;
  throw new DeputyError(
    'unavailable',
    `The branch is on ${remote}, but gh opened no pull request: ${tail(stderr, 600)}`,
  );
}
