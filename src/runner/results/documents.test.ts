import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createRedactor } from '../../evidence/redact.ts';
import { openStore } from '../../store/store.ts';
import { readDocument, saveDocument } from './documents.ts';

test("in a fleet, a job's document is read on a machine that lacks the file", async () => {
  const home = mkdtempSync(join(tmpdir(), 'documents-'));
  const redact = createRedactor([]);
  const store = await openStore(join(home, 'state'), redact);
  onTestFinished(() => store.db.close().then(() => rmSync(home, { recursive: true })));
  const services = { paths: { home }, redact, store: { ...store, db: { shared: true } } };
  const job = await store.jobs.create({
    uuid: 'u',
    status: 'running',
    engineRun: null,
    requester: 'r',
    conversation: 'c',
  });
  await saveDocument(services, job, {
    name: 'security',
    files: { md: '# Audit', sarif: '{}' },
    facts: [],
    summary: '',
  });

  rmSync(join(home, 'results'), { recursive: true });

  const saved = await store.jobs.get(job.id);
  expect(await readDocument(services, saved)).toBe('# Audit');
  expect(await readDocument(services, saved, 'sarif')).toBe('{}');
});
