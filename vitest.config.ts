import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'e2e/*.test.ts'],
    // Real agents, gateways and git run here. The limits only catch hangs; speed is the benchmarks' business.
    testTimeout: 180_000,
    hookTimeout: 400_000,
    maxWorkers: 2,
    globalSetup: 'e2e/rig/scratch.ts',
  },
});
