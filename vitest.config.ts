import { defineConfig } from 'vitest/config';

// `npm run test:all` sets SLOW. These files each start OpenClaw once more, for which CI has no time.
const SLOW_FILES = ['e2e/channels/**', 'e2e/host-gate.test.ts', 'e2e/skills.test.ts'];

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'e2e/**/*.test.ts'],
    exclude: ['**/node_modules/**', ...(process.env.SLOW ? [] : SLOW_FILES)],
    // Real agents, gateways and git run here. The limits only catch hangs; speed is the benchmarks' business.
    testTimeout: 180_000,
    hookTimeout: 400_000,
    maxWorkers: 2,
    globalSetup: 'e2e/rig/scratch.ts',
  },
});
