import { expect, test } from 'vitest';
import { startCard } from './job.ts';
import { noticeCard } from './notice.ts';

test('a job with no project goes by its method on every card, and is promised no branch', () => {
  const job = { id: '7', project: { name: '-', none: true }, method: 'my-debate', language: 'en', budgetUsd: 5 };
  expect(noticeCard({ type: 'job.recovered' }, job, 'en').title).toBe('#7 my-debate');
  expect(startCard(job).title).toBe('#7 my-debate');
  expect(JSON.stringify(startCard(job))).not.toContain('branch');
});
