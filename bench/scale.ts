// The runner under load, with a light agent that speaks the real protocol. Linux only: memory is read from /proc.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPostgres } from '../e2e/rig/postgres.ts';
import { git } from '../e2e/rig/repository.ts';
import { createRedactor } from '../src/evidence/redact.ts';
import { Inbox } from '../src/gate/inbox.ts';
import { Jobs } from '../src/runner/job/jobs.ts';
import { taskOf } from '../src/runner/job/parts.ts';
import { newAskId } from '../src/store/asks.ts';
import { openStore } from '../src/store/store.ts';
import { startLightDeputy } from './rig/light-deputy.ts';
import { inTurn, median, ms, report, runParts, timed } from './rig/measure.ts';

const EVENTS_PER_JOB = 100;
const redact = createRedactor([]);

/** A Deputy whose history has this many events, in jobs like one that really ran. */
async function withHistory(count: number) {
  const deputy = await startLightDeputy();
  await deputy.follow(await deputy.order('A real one'));
  const store = await openStore(deputy.paths.state, redact);
  const inbox = new Inbox(store, join(deputy.root, 'inbox'));
  const jobs = new Jobs(store, inbox);
  const real = await jobs.get('1');
  const like = { project: real.project, machine: real.machine, takesTasks: false, request: taskOf(real) };
  const judged = { type: 'action.judged', tool: 'Bash', action: 'npm test', tier: 'L2', allowed: true, by: 'policy' };
  for (let made = 0; made < count; made += EVENTS_PER_JOB) {
    await store.db.atomically(async () => {
      const { id, run } = await jobs.create({ ...like, uuid: randomUUID() });
      await jobs.apply(id, { type: 'cutShort', run: run.number, outcome: { status: 'stopped' } });
      for (let at = 0; at < EVENTS_PER_JOB; at++) await store.events.append(id, judged);
    });
  }
  await deputy.cli(['runner', 'stop']);
  return {
    Listing: () => timed(() => deputy.call('jobs')),
    Appending: () => timed(() => store.events.append('2', judged)),
    async Deciding() {
      const id = newAskId();
      const approval = { id, job: '2', expiresAt: '2999-01-01T00:00:00Z' };
      await inbox.post({ kind: 'approval', id, stream: '2', digest: id, requester: '', state: 'pending', approval });
      return timed(() => deputy.call('deny', { id }));
    },
    close: () => Promise.all([store.db.close(), deputy.close()]),
  };
}

await runParts({
  async history() {
    const [large, small] = [await withHistory(100_000), await withHistory(10_000)];
    for (const what of ['Listing', 'Deciding', 'Appending']) {
      const [much, little] = await inTurn(301, large[what], small[what]);
      report(
        `${what} with 100,000 events, times with 10,000`,
        much / little,
        { most: 1.2 },
        `${ms(much)} / ${ms(little)}`,
      );
    }
    await Promise.all([large.close(), small.close()]);
  },

  async memory() {
    const deputy = await startLightDeputy();
    const { pid } = await deputy.call('runner.status');
    const megabytes = (field: string): number =>
      Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
    await sleep(5000);
    const fresh = megabytes('VmRSS');
    await deputy.follow(await deputy.order('Look', 'shop', 'claude'));
    await sleep(15_000);
    const idle = megabytes('VmRSS');
    report('Idle runner after a Claude job, MB resident', idle, { most: 120 }, `${fresh.toFixed(0)} MB before any job`);
    const time = await timed(async () => deputy.follow(await deputy.order('emit 200')));
    const peak = megabytes('VmHWM');
    report(
      'Peak while an agent emits 200 MB, times idle',
      peak / idle,
      { most: 2 },
      `${peak.toFixed(0)} MB, in ${ms(time)}`,
    );
    await deputy.close();
  },

  async queue() {
    const deputy = await startLightDeputy({ jobs: { maxConcurrent: 20 } });
    const victims = [await deputy.order('wait 600000'), await deputy.order('wait 600000')];
    const start = Date.now();
    const jobs = await Promise.all(Array.from({ length: 220 }, () => deputy.order('wait 5000')));
    const [statuses, stops, running] = [[], [], []];
    for (let status = { activeJobs: 1 }; status.activeJobs > 0; await sleep(500)) {
      statuses.push(await timed(async () => (status = await deputy.call('runner.status'))));
      running.push(status.activeJobs - status.queuedJobs);
      const job = statuses.length % 20 === 0 && victims.pop();
      if (job) stops.push(await timed(() => deputy.call('stop', { job })));
    }
    const done = (await deputy.call('jobs', { limit: 999 })).filter(
      ({ id, status }) => jobs.includes(id) && status === 'success',
    );
    const answers = `status took ${ms(median(statuses))} (slowest ${ms(Math.max(...statuses))}), stop ${stops.map(ms).join(' and ')}`;
    const detail = `${Math.max(...running)} at once, all done in ${ms(Date.now() - start)}; ${answers}`;
    report('Jobs lost of 220', jobs.length - done.length, { most: 0 }, detail);
    await deputy.close();
  },

  async fleet() {
    const postgres = await startPostgres();
    const settings = { database: await postgres.database(), jobs: { maxConcurrent: 1 } };
    const second = await startLightDeputy(settings);
    const url = join(second.root, 'team.git');
    git(second.root, 'clone', '-q', '--bare', second.project, url);
    const first = await startLightDeputy({ ...settings, projects: { team: { url } } });
    const third = await startLightDeputy(settings);
    const batch = async (count: number, task: string): Promise<unknown> =>
      Promise.all(Array.from({ length: count }, async () => first.follow(await first.order(task, 'team'))));

    await batch(1, 'wait 0');
    const one = await timed(() => batch(6, 'wait 10000'));
    await Promise.all([second, third].map((runner) => runner.call('runner.status')));
    await batch(3, 'wait 3000');
    const three = await timed(() => batch(6, 'wait 10000'));
    report(
      'Throughput of three runners, times one',
      one / three,
      { least: 2.7 },
      `6 jobs that wait 10 s: ${ms(one)} / ${ms(three)}`,
    );
    await Promise.all([first, second, third].map((runner) => runner.close()));
    await postgres.close();
  },
});
