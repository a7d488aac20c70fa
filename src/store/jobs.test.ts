import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createRedactor } from '../evidence/redact.ts';
import { openStore } from './store.ts';

test('a job that passes to another person is listed as theirs, in their conversation', async () => {
  const state = mkdtempSync(join(tmpdir(), 'jobs-'));
  const { db, jobs } = await openStore(state, createRedactor([]));
  onTestFinished(() => db.close().then(() => rmSync(state, { recursive: true })));
  const { id } = await jobs.create({
    uuid: 'u',
    status: 'queued',
    engineRun: null,
    requester: 'signal:a',
    conversation: 'signal:a',
  });

  await jobs.update(id, () => ({ requester: 'signal:b', conversation: 'signal:group:1' }));

  expect(await jobs.list({ requester: 'signal:b', conversation: 'signal:group:1' })).toMatchObject([{ id }]);
  expect(await jobs.list({ requester: 'signal:a' })).toEqual([]);
});
