import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createRedactor } from '../../src/evidence/redact.ts';
import { Inbox } from '../../src/gate/inbox.ts';
import { Jobs } from '../../src/runner/job/jobs.ts';
import { openStore } from '../../src/store/store.ts';

// Plain data for tests of the job model, which need no runner.

export const sender = (name = 'cli:local', chat = undefined) => ({ name, conversation: name, chat, language: 'en' });

export const request = (kind, text = kind, more = {}) => ({ kind, from: sender(), text, words: text, ...more });

export const task = (text = 'a task', more = {}) =>
  request('task', text, {
    method: { name: 'medium', reason: '' },
    agent: 'claude',
    budgetUsd: 5,
    sandboxed: true,
    ...more,
  });

export const newJob = (more = {}) => ({
  uuid: crypto.randomUUID(),
  project: { name: 'shop', path: '/code/shop' },
  takesTasks: false,
  machine: 'here',
  request: task(),
  ...more,
});

export const START = { kind: 'commit', commit: 'base', target: 'main', uncommitted: 0, notes: [] };

export const workOn = (head, ...paths) => ({
  head,
  commits: [],
  files: paths.map((path) => ({ path, added: 1, removed: 0 })),
  warnings: [],
});

/** A store in a scratch folder, with the writer of its jobs. It is removed when the test ends. */
export async function openJobs() {
  const home = mkdtempSync(join(tmpdir(), 'jobs-'));
  const store = await openStore(join(home, 'state'), createRedactor([]));
  onTestFinished(() => store.db.close().then(() => rmSync(home, { recursive: true })));
  const inbox = new Inbox(store, join(home, 'inbox'));
  return { home, store, inbox, jobs: new Jobs(store, inbox) };
}
