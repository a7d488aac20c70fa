import { chmodSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { createRedactor } from '../src/evidence/redact.ts';
import { JobTable } from '../src/runner/job/table.ts';
import { openStore } from '../src/store/store.ts';
import { startDeputy } from './rig/deputy.ts';

// Each folder under fixtures/ is the state that one released format wrote, with a key made for it. Never change one.

test('the first format opens whole, with the same evidence', async () => {
  const deputy = await startDeputy();
  const { state } = deputy.paths;
  cpSync(fileURLToPath(new URL('fixtures/format-1', import.meta.url)), state, { recursive: true });
  chmodSync(state, 0o700);
  chmodSync(join(state, 'vault.key'), 0o600);

  const { db, asks, vault } = await openStore(state, createRedactor([]));
  const waiting = await new JobTable(db).get('3');
  expect(waiting.requests.map(({ words }) => vault.open(words))).toEqual(['Wait for a person', 'And then this.']);
  expect(await asks.open('3')).toMatchObject([{ state: 'pending', approval: { action: 'touch ~/later' } }]);
  await db.close();

  try {
    // The engine takes the unfinished job up, and finds that its project is not on this machine.
    expect((await deputy.ended('3')).outcome.problem).toContain('There is no folder');
    expect((await deputy.call('jobs')).slice(1)).toMatchObject([
      { id: '2', task: '修复 登录', status: 'failed', language: 'zh' },
      {
        id: '1',
        status: 'success',
        filesChanged: ['add.js'],
        checks: { status: 'passed' },
        landing: { state: 'merged' },
      },
    ]);
    const roots = {
      1: 'sha256:287c1b0559a750f260d9c9db1a04f7cc9d59f633055a79f1f7e27f8a37475e74',
      2: 'sha256:5d04695f90069000fc6478f45187193afff7d80615278c18d81bf725a03f84fb',
    };
    for (const [job, rootHash] of Object.entries(roots)) {
      expect(await deputy.call('evidence.status', { job })).toMatchObject({ status: 'verified', rootHash });
    }
    expect((await deputy.cli(['logs', '1'])).stdout).toContain('L3 denied (person): touch ~/outside');
  } finally {
    await deputy.close();
  }
});
