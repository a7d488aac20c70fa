import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bash, FIX, startDeputy } from './rig/deputy.ts';
import { git } from './rig/repository.ts';

test('a backup made while a job runs brings back a home that is gone, and a lost key is a quick refusal', async () => {
  const deputy = await startDeputy({ projects: { shop: { check: 'true' } } });
  onTestFinished(deputy.close);
  const { cli, paths, root } = deputy;
  const file = join(root, 'deputy.tar.gz');
  const done = await deputy.ended(await deputy.start('fix add', FIX));
  const { rootHash } = await deputy.call('evidence.status', { job: done.id });
  const running = await deputy.start('two steps', bash('touch ~/asked'), bash('touch after'));
  await deputy.approvalOf(running);
  expect((await cli(['backup', file])).stdout).toContain(`Wrote ${file}`);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  await cli(['runner', 'stop']);
  expect(statSync(join(paths.state, 'deputy.db-wal'), { throwIfNoEntry: false })?.size ?? 0).toBe(0);
  const evidence = readFileSync(join(paths.state, 'evidence/job-1.json'));
  rmSync(paths.home, { recursive: true });
  expect((await cli(['backup', '--restore', file])).stdout).toContain('Restored');
  expect(readFileSync(join(paths.state, 'evidence/job-1.json'))).toEqual(evidence);
  expect(await deputy.call('evidence.status', { job: done.id })).toMatchObject({ status: 'verified', rootHash });
  await deputy.call('approve', { id: (await deputy.approvalOf(running)).id });
  expect(await deputy.ended(running)).toMatchObject({ status: 'success', filesChanged: ['after'] });

  await cli(['runner', 'stop']);
  const key = join(paths.state, 'vault.key');
  rmSync(key);
  expect(await cli(['reply', done.id, 'more'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`${key} is missing`),
  });
  expect(existsSync(key)).toBe(false);
  expect((await cli(['repair'])).stdout).toContain('makes a new key');
  expect((await cli(['merge', done.id])).exitCode).toBe(0);
  expect(git(deputy.project, 'show', 'main:add.js')).toContain('a + b');
  await deputy.call('reply', { job: running, text: 'more' });
  expect((await deputy.ended(running)).outcome.problem).toContain('vault.key');
});
