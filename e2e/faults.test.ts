import { afterAll, beforeAll, describe, test } from 'vitest';
import { startLane } from './faults/lane.ts';
import { planJobs } from './faults/plan.ts';
import { runTrial } from './faults/trial.ts';

// `npm run faults` sets FAULTS to the number of injections. Without it, this is the quick subset.
const { FAULTS, SEED = '1' } = process.env;

const job = (lane, ...pairs) => ({ lane, injections: pairs.map(([fault, point]) => ({ fault, point })) });
const QUICK = [
  job('bare', ['kill -9 of the runner', 'command'], ['kill -9 of the agent', 'approval'], ['a cut stream', 'repair']),
  job('sandbox', ['a 429', 'model'], ['a deleted workspace', 'question'], ['an upgrade', 'check']),
  job('disk', ['a full disk', 'model'], ['a disk that stays full', 'approval']),
];

const jobs = FAULTS ? planJobs(Number(FAULTS), Number(SEED)) : QUICK;

for (const [kind, ownJobs] of Object.entries(Object.groupBy(jobs, ({ lane }) => lane))) {
  describe(`faults, seed ${SEED}, lane ${kind}`, { concurrent: true }, () => {
    let lane;
    beforeAll(async () => {
      lane = await startLane(kind);
    });
    afterAll(() => lane?.close());
    for (const { injections } of ownJobs) {
      const title = injections.map(({ fault, point }) => `${fault} at ${point}`).join(', then ');
      test(title, { concurrent: false, timeout: 900_000 }, () =>
        runTrial(lane, injections).catch(async (error) => {
          // What a failed trial leaves behind would fail the rest.
          await lane.close();
          lane = await startLane(kind);
          throw error;
        }),
      );
    }
  });
}
