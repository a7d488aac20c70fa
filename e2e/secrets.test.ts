import { afterAll, beforeAll, expect, test } from 'vitest';
import { LOCAL } from '../src/core/job.ts';
import { bash, SHOP, startDeputy } from './rig/deputy.ts';
import { git, writeFiles } from './rig/repository.ts';

const VALUE = 'Plain-Words-Only';
/** Written so that no command shows the token whole. */
const writeToken = (file, seed) => `printf 'ghp_%s%s\\n' ${seed}B3dE5gH7jK9mN1pQa B3dE5gH7jK9mN1pQaB > ${file}`;

let deputy;
beforeAll(async () => {
  const files = { ...SHOP, '.gitignore': '.env\n', '.worktreeinclude': '.env\n' };
  deputy = await startDeputy({ projects: { shop: { check: 'true' } } }, files);
  writeFiles(deputy.project, { '.env': `PORT=3000\nSHOP_TOKEN=${VALUE}\n` });
});
afterAll(() => deputy.close());

test('a stray copy of .env goes back to the agent, and is in no commit that lands', async () => {
  const base = git(deputy.project, 'rev-parse', 'main');
  const redo = `git reset -q --soft ${base} && git commit -qm 'Set the port'`;
  deputy.scene('a value of SHOP_TOKEN in .env', bash(`git rm -q old.txt && ${redo}`), { text: 'Removed.' });
  const id = await deputy.start('set the port', bash('cp .env old.txt; echo 4000 > port'));
  await deputy.call('approve', { id: (await deputy.approvalOf(id)).id });
  const job = await deputy.ended(id);
  expect(job).toMatchObject({ status: 'success', filesChanged: ['port'] });
  expect(job.work.secrets).toBeUndefined();
  expect((await deputy.cli(['merge', job.id])).exitCode).toBe(0);
  expect(git(deputy.project, 'log', '-p', 'main')).not.toContain(VALUE);
});

test('a token that one commit adds and the next removes blocks until a person allows that one', async () => {
  const { cli, project } = deputy;
  const before = git(project, 'rev-parse', 'main');
  deputy.scene('key.txt in commit', { text: 'It is a fixture.' });
  const commits = 'git add -A && git commit -qm Add && git mv key.txt done && : > done && git commit -qam Remove';
  const { id, work } = await deputy.ended(
    await deputy.start('use a key', bash(`${writeToken('key.txt', 'a')}; ${commits}`)),
  );
  const commit = git(project, 'rev-parse', `${work.head}~`);
  expect(work.secrets).toMatchObject([{ path: 'key.txt', commit, kind: 'token' }]);
  const card = (await cli(['show', id])).stdout;
  expect(card).toMatch(new RegExp(`key.txt.*${commit.slice(0, 7)}[^]*deputy allow-secrets ${id}`));
  expect(card).toContain('blocked by a secret');
  expect(card).not.toContain('deputy merge');

  const refusal = { exitCode: 1, stderr: expect.stringContaining(`key.txt in commit ${commit.slice(0, 7)}`) };
  expect(await cli(['merge', id, '--force'])).toMatchObject(refusal);
  await expect(deputy.call('secrets.allow', { job: id }, { ...LOCAL, via: 'model' })).rejects.toThrow('person');
  expect((await cli(['allow-secrets', id])).stdout).toContain(`deputy merge ${id}`);

  deputy.scene('one more', bash(writeToken('key.txt', 'z')));
  await deputy.call('reply', { job: id, text: 'one more' });
  const again = await deputy.ended(id);
  expect(again.work.secrets).toMatchObject([{ path: 'key.txt', commit: again.work.head }]);
  expect((await cli(['merge', id])).exitCode).toBe(1);
  expect(git(project, 'rev-parse', 'main')).toBe(before);
  await cli(['allow-secrets', id]);
  expect((await cli(['merge', id])).exitCode).toBe(0);
  expect(JSON.stringify(await deputy.events(id))).toMatch(/"secrets.allowed".*"by":"cli:local"/);
});
