import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Vitest's global set-up: one folder for all scratch files of a run. */
export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), 'dt-'));
  process.env.DEPUTY_TEST_SCRATCH = folder;
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
