import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bash, startDeputy } from './rig/deputy.ts';
import { adoptByGitHub } from './rig/hosted-apis.ts';
import { commitFiles, git } from './rig/repository.ts';

const SETTINGS = { sandbox: { mode: 'off' }, projects: { shop: { check: '! ls broken && ! ls left right' } } };

let deputy;
beforeAll(async () => {
  deputy = await startDeputy(SETTINGS, { 'a.txt': 'a\n' });
});
afterAll(() => deputy.close());

const finished = async (task, command) => deputy.ended(await deputy.start(task, bash(command)));

test('when the base has moved, the merged result is checked first', async () => {
  const job = await finished('add the left', 'touch left');
  commitFiles(deputy.project, { right: '' });
  const { event } = await deputy.call('merge', { job: job.id });
  expect(event).toMatchObject({ type: 'job.merge-refused', cause: 'checks-failed' });
  expect(existsSync(join(deputy.project, 'left'))).toBe(false);

  git(deputy.project, 'mv', 'right', 'middle');
  git(deputy.project, 'commit', '-qm', 'Rename');
  expect((await deputy.call('merge', { job: job.id })).event.type).toBe('job.merged');
});

test('a conflict goes back to the agent, fails until the base is in, and then merges', async () => {
  const job = await finished('change a', 'echo job > a.txt');
  commitFiles(deputy.project, { 'a.txt': 'mine\n', '.vscode/settings.json': '{}' });
  const refusal = await deputy.cli(['merge', job.id]);
  expect(refusal.stderr).toMatch(new RegExp(`conflict.*a.txt.*deputy update ${job.id}`, 's'));

  await deputy.cli(['update', job.id]);
  const { outcome } = await deputy.ended(job.id);
  expect(outcome).toMatchObject({ status: 'failed', problem: expect.stringContaining('did not happen') });

  const base = git(deputy.project, 'rev-parse', 'main');
  deputy.scene(base, bash(`git merge ${base}; echo both > a.txt; git commit -qam Settle`));
  await deputy.cli(['update', job.id]);
  expect((await deputy.ended(job.id)).status).toBe('success');
  expect((await deputy.cli(['merge', job.id])).exitCode).toBe(0);
  expect(readFileSync(join(deputy.project, 'a.txt'), 'utf8')).toBe('both\n');
});

test('an old clone is removed, and its work stays and can be taken up again', async () => {
  const job = await finished('be forgotten', 'touch kept');
  deputy.configure({ ...SETTINGS, jobs: { keepClonesDays: 1e-9 } });
  await deputy.cli(['runner', 'stop']);
  await deputy.cli(['runner', 'start']);
  await deputy.eventually(() => expect(existsSync(deputy.cloneOf(job.branch))).toBe(false));
  deputy.configure(SETTINGS);
  deputy.scene('carry on', bash('cp kept copy'));
  await deputy.eventually(() => deputy.call('reply', { job: job.id, text: 'carry on' }));
  expect((await deputy.ended(job.id)).filesChanged).toEqual(['copy', 'kept']);
});

test("a pull request is pushed and opened by the real gh, only on a person's word", async () => {
  const { project, root, home } = deputy;
  const job = await finished('--open a `pr` @everyone', 'touch for-pr');
  expect((await deputy.cli(['pr', job.id])).stderr).toContain('no remote');

  const github = await adoptByGitHub(home, project, join(root, 'remote.git'));
  await deputy.call('pr', { job: job.id }, { channel: 'cli', peer: 'local', via: 'model' }).catch(() => {});
  expect(github.branches()).toEqual(['main']);
  expect((await deputy.cli(['pr', job.id])).stdout).toContain('https://github.com/acme/shop/pull/7');
  const branch = `deputy/${job.id}-update-for-pr`;
  expect(github.branches()).toEqual([branch, 'main']);
  const { rootHash } = await deputy.call('evidence.status', { job: job.id });
  const body = expect.stringMatching(`ls broken[^]*Deputy-Evidence: ${rootHash}`);
  expect(github.opened()).toMatchObject([{ title: 'Update for-pr', base: 'main', head: `acme:${branch}`, body }]);
  github.close();
});
