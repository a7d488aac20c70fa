import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Client } from '../src/client/client.ts';
import { bash, FIX, HANG, MAIN, startDeputy } from './rig/deputy.ts';
import { installGsd } from './rig/gsd.ts';
import { startPostgres } from './rig/postgres.ts';
import { buildRelease } from './rig/released.ts';
import { git } from './rig/repository.ts';

// The released program really runs here, and today's takes over its jobs in the middle.

const ME = { channel: 'cli', peer: 'local', via: 'person' };

let released;
let postgres;
beforeAll(async () => {
  [released, postgres] = await Promise.all([buildRelease('7b3d581'), startPostgres()]);
});
afterAll(() => postgres.close());

async function startReleased(settings) {
  const old = await startDeputy({ projects: { shop: { check: 'true' } }, ...settings }, undefined, {}, released);
  onTestFinished(() => old.close());
  const today = new Client(old.paths, MAIN, old.env);
  const until = (job, expected) =>
    old.eventually(async () => expect(await old.call('show', { job })).toMatchObject(expected));
  const hasMade = (job, file) =>
    old.eventually(async () => {
      const { branch } = await old.call('show', { job });
      expect(existsSync(join(old.cloneOf(branch), file))).toBe(true);
    });
  async function upgrade() {
    await old.cli(['runner', 'stop']);
    // Whichever client calls first starts its own runner, and both then talk to that.
    await today.call('jobs', {}, ME);
  }
  return { ...old, until, hasMade, upgrade };
}

test('in a home of format 1, jobs that are merged, parked, waiting, running or queued go on', async () => {
  const deputy = await startReleased({ jobs: { maxConcurrent: 2 } });
  const merged = await deputy.start('fix add', FIX, { text: 'Fixed.' });
  await deputy.ended(merged);
  await deputy.call('merge', { job: merged });
  const before = JSON.stringify([
    await deputy.call('show', { job: merged }),
    await deputy.call('evidence.status', { job: merged }),
  ]);

  const waiting = await deputy.start('ask first', bash('echo once >> log'), bash('touch ~/allowed'), {
    text: 'Through.',
  });
  const approval = await deputy.approvalOf(waiting);
  await deputy.call('reply', { job: waiting, text: 'and the docs' });
  const parked = await deputy.start('hit the limit', { status: 429 });
  await deputy.until(parked, { status: 'waiting' });
  const running = await deputy.start('take long', bash('touch early'), HANG);
  await deputy.hasMade(running, 'early');
  const queued = await deputy.start('stand in line', bash('touch late'));

  deputy.scene('take long', bash('touch early'), { text: 'At last.' });
  deputy.scene('Your work was interrupted', { text: 'At last.' });
  deputy.scene('and the docs', bash('touch ~/allowed'), bash('touch docs'));
  deputy.scene('hit the limit', bash('touch back'));
  await deputy.upgrade();

  const after = [await deputy.call('show', { job: merged }), await deputy.call('evidence.status', { job: merged })];
  expect(after).toMatchObject(JSON.parse(before));
  expect(await deputy.call('approvals')).toEqual([approval]);
  await deputy.call('approve', { id: approval.id });
  await deputy.until(waiting, { status: 'success', filesChanged: ['docs', 'log'] });
  expect(git(deputy.project, 'show', `${(await deputy.ended(waiting)).branch}:log`)).toBe('once');
  expect(existsSync(join(deputy.home, 'allowed'))).toBe(true);
  await deputy.until(running, { status: 'success', filesChanged: ['early'], outcome: { report: 'At last.' } });
  await deputy.until(queued, { status: 'success', filesChanged: ['late'] });
  await deputy.until(parked, { status: 'success', filesChanged: ['back'] });
  for (const job of [waiting, running, parked]) {
    expect((await deputy.call('evidence.status', { job })).status).toBe('verified');
  }
  await deputy.call('undo', { job: merged });
  expect(git(deputy.project, 'show', 'main:add.js')).toContain('a - b');
});

test('in a Postgres database of format 1, a GSD session goes on from its checkpoint, and then takes its queue', async () => {
  const deputy = await startReleased({ database: await postgres.database() });
  await installGsd(deputy.home, 'get-shit-done-cc');
  const checkpoint = '║  CHECKPOINT: Verification Required  ║\n\n→ YOUR ACTION: Type "looks right" or describe issues';
  deputy.scene('gsd-execute-phase</command-name>', FIX, { text: checkpoint });
  deputy.scene('looks right', { text: 'Verified.' });
  deputy.scene('gsd-progress</command-name>', { text: 'One phase of three.' });
  const send = async (task) => (await deputy.call('start', { task, project: deputy.project })).job.id;
  const job = await send('/gsd:execute-phase 2');
  await send('/gsd:progress');
  await deputy.until(job, { status: 'waiting', queue: { current: 1, waiting: 1 } });

  await deputy.upgrade();

  await deputy.call('answer', { id: (await deputy.call('overview')).questions[0].id, text: '1' });
  await deputy.until(job, { status: 'success', filesChanged: ['add.js'], queue: { current: 2, waiting: 0 } });
  const events = await deputy.events(job);
  const reports = events.filter(({ type }) => type === 'job.ended').map((end) => end.job.outcome.report);
  expect(reports).toEqual(['Verified.', 'One phase of three.']);
  expect(events.filter(({ type }) => type === 'agent.ended')).toHaveLength(3);
  expect((await deputy.call('evidence.status', { job })).status).toBe('verified');
});
