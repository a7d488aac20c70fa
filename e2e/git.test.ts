import { readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bash, startDeputy } from './rig/deputy.ts';
import { git, makeRepository } from './rig/repository.ts';
import { makeHome, shell } from './rig/shell.ts';

let deputy;
let owner;
beforeAll(async () => {
  deputy = await startDeputy({ projects: { shop: { check: 'seq 3 | cmp - old.bin' } } }, { '.gitignore': 'data/\n' });
  owner = (script) => shell(makeHome(deputy.home), deputy.project, script);
  owner(`git lfs install --local; git lfs track '*.bin'; git crypt init; echo '*.key filter=git-crypt' >> .gitattributes
    seq 3 > old.bin; echo old > old.key; git add -A; git commit -qm 'Set up'
    ssh-keygen -qt ed25519 -N '' -f ~/key; echo "owner@example.com $(cat ~/key.pub)" > ~/signers
    git config gpg.format ssh; git config user.signingKey ~/key; git config gpg.ssh.allowedSignersFile ~/signers
    git config commit.gpgSign true`);
});
afterAll(() => deputy.close());

test("a job, a person's fix-up and a reply all land: in LFS, encrypted and signed", async () => {
  const base = owner('git rev-parse main');
  const work = `echo idea > idea.txt; git stash -qu; mkdir data; echo cat > data/labels.csv
    seq 5 > new.bin; echo PLAINTEXT > new.key; git add -A; git commit -qm Work`;
  const { id, branch, status } = await deputy.ended(await deputy.start('add files', bash(work)));
  expect(status).toBe('success');
  expect((await deputy.cli(['show', id])).stdout).toMatch(/data\/labels\.csv.*stash-\w+\.patch.*state\/kept\/1/s);

  owner(`git switch -q ${branch}; echo mine > fix.txt; git add -A; git commit -qm Fix-up; git switch -q main`);
  deputy.scene('copy my fix', bash('cp fix.txt copy.txt'));
  await deputy.call('reply', { job: id, text: 'copy my fix' });
  expect((await deputy.ended(id)).filesChanged).toEqual(['copy.txt', 'fix.txt', 'new.bin', 'new.key']);
  expect(deputy.heard()).toContain('Someone else has committed');

  expect((await deputy.call('merge', { job: id })).event.type).toBe('job.merged');
  expect(owner('cat copy.txt new.key; git lfs ls-files -n; git status -s')).toBe('mine\nPLAINTEXT\nnew.bin\nold.bin');
  expect(owner(`git log --format=%G? ${base}..main | sort -u`)).toBe('G');
  expect(owner('git cat-file --batch-all-objects --batch')).not.toContain('PLAINTEXT');
  expect(readFileSync(join(deputy.paths.state, 'kept', id, 'data/labels.csv'), 'utf8')).toBe('cat\n');
});

test('a job that changed nothing leaves no branch, and a discard says when it left one', async () => {
  const project = makeRepository(join(deputy.projects, 'other'), { 'a.txt': 'a\n' });
  const { job } = await deputy.call('start', { task: 'only look', project });
  expect((await deputy.ended(job.id)).status).toBe('no-change');
  expect(git(project, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');

  deputy.scene('now write', bash('echo b > b.txt'));
  await deputy.call('reply', { job: job.id, text: 'now write' });
  expect((await deputy.ended(job.id)).filesChanged).toEqual(['b.txt']);
  renameSync(project, `${project}-moved`);
  expect((await deputy.cli(['discard', job.id])).stdout).toMatch(/branch was not deleted/);
});

test('a fix-up that conflicts with the turn under way goes to the agent', async () => {
  const project = makeRepository(join(deputy.projects, 'third'), { 'a.txt': 'a\n' });
  deputy.scene('race me', bash('echo job > a.txt; touch hold; while [ -e hold ]; do sleep 0.1; done'));
  const { job } = await deputy.call('start', { task: 'race me', project });
  const hold = join(deputy.cloneOf(job.branch), 'hold');
  await deputy.eventually(() => statSync(hold));
  const fixUp = `git switch -q ${job.branch}; echo mine > a.txt; git commit -qam Fix-up; git rev-parse HEAD; git switch -q main`;
  const commit = shell(deputy.home, project, fixUp);
  deputy.scene(commit, bash(`git commit -qam Mine; git merge ${commit}; echo both > a.txt; git commit -qam Settle`));
  rmSync(hold);
  expect((await deputy.ended(job.id)).status).toBe('success');
  expect(git(project, 'show', `${job.branch}:a.txt`)).toBe('both');
  expect(git(project, 'rev-list', job.branch)).toContain(commit);
});
