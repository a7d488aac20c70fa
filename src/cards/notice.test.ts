import { expect, test } from 'vitest';
import { startCard } from './job.ts';
import { noticeCard } from './notice.ts';

test('a job with no project goes by its method on every card, and is promised no branch', () => {
  const job = { id: '7', project: { name: '-', none: true }, method: 'my-debate', language: 'en', budgetUsd: 5 };
  expect(noticeCard({ type: 'job.recovered' }, job, 'en').title).toBe('#7 my-debate');
  expect(startCard(job).title).toBe('#7 my-debate');
  expect(JSON.stringify(startCard(job))).not.toContain('branch');
});

test.each([
  ['Codex failed: 529. Resume the job to try again.', 'Codex failed: 529.'],
  ['Claude Code ended in the middle of its turn (SIGKILL). Resume the job to go on.', 'its turn (SIGKILL).'],
  ['Claude Code shows no prompt. Resume the job to try again.\nIts screen', 'no prompt.'],
])('a card that says Deputy is retrying does not also say to resume: %s', (problem, cause) => {
  const card = JSON.stringify(noticeCard({ type: 'job.retrying', problem }, { id: '7', project: {} }, 'en'));
  expect(card).toContain(cause);
  expect(card).not.toContain('Resume the job');
});
