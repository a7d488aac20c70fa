import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

// Tests run in the zone where it is now noon, so no day's budget, log or file name turns over beneath them.
const hoursPastNoon = new Date().getUTCHours() - 12;
const TZ = `Etc/GMT${hoursPastNoon < 0 ? '' : '+'}${hoursPastNoon}`;

/** Vitest begins with the largest files. These take minutes whatever their size, and must not run alone at the end. */
const LONG = /\/(channels|telegram|faults)\.test\.ts$/;

class LongFirst extends BaseSequencer {
  override async sort(files: Parameters<BaseSequencer['sort']>[0]) {
    return (await super.sort(files)).toSorted((a, b) => Number(LONG.test(b.moduleId)) - Number(LONG.test(a.moduleId)));
  }
}

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'e2e/**/*.test.ts'],
    // Real agents, gateways and git run here. The limits only catch hangs; speed is the benchmarks' business.
    testTimeout: 180_000,
    hookTimeout: 400_000,
    env: { TZ },
    maxWorkers: 2,
    sequence: { sequencer: LongFirst },
    globalSetup: 'e2e/rig/scratch.ts',
  },
});
