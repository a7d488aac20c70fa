import { test } from 'vitest';

/** A test for which CI has no time. `npm run test:all` runs it. */
export const slowTest = test.runIf(process.env.SLOW);
