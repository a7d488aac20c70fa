import { expect, onTestFinished, test, vi } from 'vitest';
import { followedJob } from '../../../../e2e/rig/followed.ts';
import { openJobs, request, workOn } from '../../../../e2e/rig/job-model.ts';
import { DeputyError } from '../../../core/errors.ts';
import { willPush } from '../../job/proposal.ts';
import { Watch } from './watch.ts';

const MINUTE = 60_000;
const NEWS = { failed: ['lint'], failsOnBase: [], comments: 0, remarks: [], conflicts: false, commits: false };

async function watching() {
  const { store, jobs } = await openJobs();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const host = { changes: new Map(), tip: 'base', isDown: false };
  const looks = [];
  const forge = {
    changes: async () => (host.isDown ? Promise.reject(new DeputyError('unavailable', 'Down.')) : host.changes),
    tipOf: async () => host.tip,
  };
  const watchAs = (machine) =>
    new Watch({
      ...{ store: { ...store, machine }, jobs, pollMs: () => MINUTE, hostingFor: async () => ({ forge }) },
      async look({ id, run, proposal: { looked } }, _, { baseTip, onlyBase }) {
        const stamp = host.changes.get(7);
        looks.push(onlyBase ? `${id} base` : id);
        const at = looked && looked.stamp === stamp ? looked.at : new Date().toISOString();
        await jobs.apply(id, { type: 'looked', look: { stamp, baseTip, at, run: run.number }, base: 'main' });
      },
    });
  /** Returns what was looked at meanwhile. */
  async function pass(watch, minutes) {
    for (let minute = 0; minute < minutes; minute++) {
      vi.advanceTimersByTime(MINUTE);
      await watch.round();
    }
    return looks.splice(0);
  }
  const told = async (id, type) => (await store.events.latest(id, [type], 10)).length;
  return { store, jobs, host, watchAs, pass, told };
}

test('a quiet pull request is read ever more rarely, and within five minutes of a change', async () => {
  const { jobs, host, watchAs, pass } = await watching();
  await followedJob(jobs, 7);
  const watch = watchAs('here');
  expect((await pass(watch, 10)).length).toBeGreaterThan(5);
  vi.advanceTimersByTime(3000 * MINUTE);
  expect(await pass(watch, 60)).toEqual(['1']);
  host.tip = 'newer';
  expect(await pass(watch, 5)).toEqual(['1 base']);
  host.changes.set(7, 'commented');
  expect(await pass(watchAs('here'), 1)).toEqual(['1']);
});

test('an outage is reported once for all pull requests, also across a restart, and the next one again', async () => {
  const { jobs, host, watchAs, pass, told } = await watching();
  const ids = [await followedJob(jobs, 7), await followedJob(jobs, 8)];
  const reports = async () =>
    (await told(ids[0], 'job.pull-request-problem')) + (await told(ids[1], 'job.pull-request-problem'));
  for (const [isDown, expected] of [
    [true, 1],
    [true, 1],
    [false, 1],
    [true, 2],
  ]) {
    host.isDown = isDown;
    await pass(watchAs('here'), 10);
    expect(await reports()).toBe(expected);
  }
});

test("in a fleet, one runner watches each, and takes over a lost one's that it can reach", async () => {
  const { store, jobs, watchAs, pass } = await watching();
  const project = { name: 'shop', path: 'git@example.com:acme/shop', url: 'git@example.com:acme/shop' };
  await followedJob(jobs, 7, { machine: 'lost', project });
  await followedJob(jobs, 8, { machine: 'lost' });
  Object.defineProperty(store.db, 'shared', { value: true });
  const seenAt = new Date(Date.now() + 10 * MINUTE).toISOString();
  for (const machine of ['first', 'second']) await store.runners.set(machine, { machine, seenAt });
  expect([await pass(watchAs('second'), 1), await pass(watchAs('first'), 1)]).toEqual([[], ['1']]);
});

test('news is acted on once, and only checked work with no new doubt is pushed unasked', async () => {
  const { jobs, told } = await watching();
  const id = await followedJob(jobs, 7);
  await jobs.apply(id, { type: 'keepGreen', on: true, by: 'me' });
  const heard = { type: 'heard', keys: ['ci abc lint'], news: NEWS, request: request('follow-up') };
  await Promise.all([jobs.apply(id, heard), jobs.apply(id, heard)]);
  expect(await told(id, 'job.followup')).toBe(1);

  const run = (await jobs.get(id)).run.number;
  await jobs.apply(id, { type: 'claim', run, machine: 'here' });
  expect(willPush(await jobs.apply(id, { type: 'saved', work: workOn('def', 'a.js') }))).toBe(false);
  const job = await jobs.apply(id, { type: 'finish', run });
  const having = (more) => willPush({ ...job, workspace: { ...job.workspace, ...more } });
  const warnings = [{ kind: 'ci-changed', paths: ['ci.yml'] }];
  expect([
    having({}),
    having({ checks: { status: 'failed' } }),
    having({ work: { ...job.workspace.work, warnings } }),
  ]).toEqual([true, false, false]);
  expect(willPush(await jobs.apply(id, { type: 'heard', keys: ['held'], news: { ...NEWS, held: 'rounds' } }))).toBe(
    false,
  );

  const merged = await jobs.apply(id, { type: 'settled', state: 'merged', commit: 'M' });
  expect(merged).toMatchObject({ landing: null, workspace: { start: { commit: 'abc' }, work: { head: 'def' } } });
  expect(await jobs.list({ followed: 1 })).toEqual([]);
});
