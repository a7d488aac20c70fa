import { defineConfig } from 'vitest/config';

// Tests run in the zone where it is now noon, so no day's budget, log or file name turns over beneath them.
const hoursPastNoon = new Date().getUTCHours() - 12;
const TZ = `Etc/GMT${hoursPastNoon < 0 ? '' : '+'}${hoursPastNoon}`;

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'e2e/**/*.test.ts'],
    // Real agents, gateways and git run here. The limits only catch hangs; speed is the benchmarks' business.
    testTimeout: 180_000,
    hookTimeout: 400_000,
    env: { TZ },
    maxWorkers: 2,
    globalSetup: 'e2e/rig/scratch.ts',
  },
});
