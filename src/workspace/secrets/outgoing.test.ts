import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles, git, scratchDir } from '../../../e2e/rig/repository.ts';
import { newProject, openWorkspace } from '../../../e2e/rig/workspace.ts';
import { offerTarget, prepareMerge } from '../merge.ts';
import { outgoingTo } from './outgoing.ts';

/** A job that began while main, here and on the remote, held `leak.txt`. */
async function jobOnLeak() {
  const project = newProject();
  const remote = join(scratchDir(), 'remote.git');
  commitFiles(project, { 'leak.txt': 'oops\n' }, 'Leak');
  git(project, 'clone', '-q', '--bare', project, remote);
  git(project, 'remote', 'add', 'origin', remote);
  git(project, 'fetch', '-q', 'origin');
  const job = await openWorkspace(project);
  commitFiles(job.clone, { 'work.txt': 'work\n' }, 'Work');
  const outgoing = async () =>
    outgoingTo('origin', job.workspace, job.start, { head: (await job.collect()).head, title: 'The job' });
  const holds = (commit) => [
    git(project, 'log', '--format=%s', commit).split('\n'),
    git(project, 'ls-tree', '--name-only', commit).split('\n'),
  ];
  return { ...job, project, remote, outgoing, holds };
}

const PURGED = [
  ['The job', 'Start'],
  ['a.txt', 'b.txt', 'work.txt'],
];

test("after a purge only the job's changes go out, and replace what Deputy pushed before", async () => {
  const { project, workspace, outgoing, holds } = await jobOnLeak();
  const push = ({ head }) => git(project, 'push', '-qf', 'origin', `${head}:refs/heads/${workspace.branch}`);
  const first = await outgoing();
  expect(holds(first.head)[0]).toEqual(['Work', 'Leak', 'Start']);
  push(first);

  git(project, 'reset', '-q', '--hard', 'HEAD~');
  git(project, 'push', '-qf', 'origin', 'main');
  const second = await outgoing();
  expect(holds(second.head)).toEqual(PURGED);
  expect(second.replaces).toBe(first.head);

  // A colleague's commit on the pull request is never replaced.
  push({ head: git(project, 'commit-tree', '-m', 'Theirs', '-p', second.head, `${second.head}^{tree}`) });
  expect((await outgoing()).replaces).toBeUndefined();
});

test('a purge on the remote stops the push, fetched or not, until the checkout has followed it', async () => {
  const { project, remote, outgoing, holds } = await jobOnLeak();
  git(remote, 'update-ref', 'refs/heads/main', 'main~');
  await expect(outgoing()).rejects.toThrow('main was rewritten on origin');
  git(project, 'fetch', '-q', 'origin');
  await expect(outgoing()).rejects.toThrow('main was rewritten on origin');
  git(project, 'reset', '-q', '--hard', 'origin/main');
  expect(holds((await outgoing()).head)).toEqual(PURGED);
});

test('a purged commit that an update had brought in is neither pushed nor merged back', async () => {
  const { project, workspace, start, clone, outgoing, holds, merge } = await jobOnLeak();
  commitFiles(project, { 'later.txt': 'oops\n' }, 'Later leak');
  git(clone, 'merge', '-q', '-m', 'Update', await offerTarget(workspace, start));
  git(project, 'reset', '-q', '--hard', 'HEAD~');
  const files = ['a.txt', 'b.txt', 'leak.txt', 'work.txt'];
  expect(holds((await outgoing()).head)).toEqual([['The job', 'Leak', 'Start'], files]);
  expect(await offerTarget(workspace, start)).toMatchObject({ refused: 'other' });
  await merge();
  expect(holds('main')).toEqual([['Merge it', 'Leak', 'Start'], files]);
});

test("a purge of every branch, the job's too, leaves a job that can be pushed and merged", async () => {
  const { project, workspace, start, collect, holds } = await jobOnLeak();
  const checked = (await collect()).head;
  git(project, 'rebase', '-q', '--onto', 'main~', 'main', workspace.branch);
  git(project, 'switch', '-qC', 'main', 'main~');
  git(project, 'push', '-qf', 'origin', 'main');
  git(project, 'reflog', 'expire', '--expire=now', '--all');
  git(project, 'gc', '-q', '--prune=now');
  const head = git(project, 'rev-parse', workspace.branch);
  expect(holds((await outgoingTo('origin', workspace, start, { head, title: '' })).head)[0]).toEqual(['Work', 'Start']);
  const prepared = await prepareMerge(workspace, start, 'Merge it', checked);
  expect([prepared.baseMoved, holds(prepared.commit)[1]]).toEqual([true, PURGED[1]]);
});
